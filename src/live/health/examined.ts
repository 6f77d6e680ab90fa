import type { NodeHosts } from '../../inventory/node-hosts.js';
import type { Settings } from '../../inventory/settings.js';
import type { Node, Snapshot } from '../snapshot/snapshot.js';

/** A cluster as it is now. */
export interface Examined {
  snapshot: Snapshot;
  nodeHosts: NodeHosts<Node>;
  /** What it should run now. */
  settings: Settings;
  /** A run stopped half way, and repeating it is the cure for what it left. */
  isHalfDone?: boolean;
  /** From before a run. What was wrong then is not the run's doing. */
  earlier?: Snapshot;
}
