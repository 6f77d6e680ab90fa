import type { Knowledge } from '../../knowledge/knowledge.js';
import type { Waivers } from '../../findings/waivers.js';
import type { Transition } from '../../hazards/transition.js';
import type { Planning } from '../../plan/plan.js';
import type { ClusterView } from '../../repository/cluster.js';
import type { Invocation } from '../../run/playbook-folder.js';
import type { Run } from '../../run/run.js';
import type { Word } from './runbook.js';

/** How the playbook is to be run. */
export interface RunbookOptions {
  serial?: string;
  batchSize?: number;
  confirm?: boolean;
  /** Seconds. */
  pause?: number;
  osUpgrade?: boolean;
  /** Only the first run. */
  next?: boolean;
  /** What followed `--`. */
  ansibleArgs: readonly string[];
}

/** All that a runbook is made from. */
export interface RunbookRequest extends Planning {
  view: ClusterView;
  knowledge: Knowledge;
  options: RunbookOptions;
  invocation: Invocation;
  /** The repository's root, absolute. */
  root: string;
  inGit: boolean;
  recordFile: string;
  /** The flags by which a kplan command finds this cluster, and the user's waivers. */
  clusterFlags: readonly string[];
  /** The flags by which kplan and kubectl reach it. */
  connection: Word[];
  /** The other clusters on its pins. */
  neighbours: readonly string[];
  /** For each run, the other clusters that read a file which it edits. */
  readers: readonly (readonly string[])[];
  /** What ssh needs from the home folder in a container, from that folder. */
  sshFiles: readonly string[];
  waivers: Waivers;
}

/** One run's part of a request. */
export interface RunContext extends RunbookRequest, Transition {
  run: Run;
  /** The runbook's own folder and this run's in it, from the working folder. */
  folder: string;
  runFolder: string;
}
