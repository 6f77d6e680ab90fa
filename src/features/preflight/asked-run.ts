import type { Report } from '../../findings/finding.js';
import type { Waivers } from '../../findings/waivers.js';
import type { ExpectedRun } from '../../live/progress.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import type { Position } from '../../position/position.js';
import type { Start } from '../../position/start.js';
import type { Run } from '../../run/run.js';
import type { verifySchema } from '../../schemas/cluster.js';
import type { Result } from '../../schemas/common.js';

/** The run that a cluster is asked about. The report is the plan's, up to that run. */
export interface AskedRun extends ExpectedRun, Report {
  cluster: string;
  /** False where role defaults stand in for an inventory. */
  hasInventory: boolean;
  start: Start;
  position: Position;
  /** `kplan record` with the user's flags for this cluster. */
  recordCommand: string;
  later: Run[];
  /** Why the files may ask for another version than `after`. */
  doubt?: string;
  waivers: Waivers;
}

/** What every answer about a cluster starts with. */
export type Heading = Pick<Result<typeof verifySchema>, 'cluster' | 'start' | 'run' | 'observed'>;

export function headingOf({ cluster, start, run }: AskedRun, { takenAt, uid, serverVersion }: Snapshot): Heading {
  const { tag, kubeVersion, basis, tagOrigin, kubeVersionOrigin } = start;
  return {
    cluster,
    start: { tag, kubeVersion, basis, tagFrom: tagOrigin.description, kubeVersionFrom: kubeVersionOrigin.description },
    run: run ? { kind: run.kind, pending: run.pending, tag: run.tag, kubeVersion: run.kubeVersion } : null,
    observed: { takenAt, uid, serverVersion },
  };
}
