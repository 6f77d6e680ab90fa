import type { Definition } from '../../ansible/definition.js';
import type { Waiver } from '../../findings/waivers.js';
import type { Addon, Cluster, DurationEstimate, Freeze, Pin, Window } from '../cluster.js';

/** The kinds of rule that can hold a run back in a schedule. */
export const CONSTRAINTS = [
  'freezes',
  'releaseAge',
  'concurrency',
  'soak',
  'waves',
  'shared',
  'windows',
  'notice',
  'announced',
] as const;
export type Constraint = (typeof CONSTRAINTS)[number];

/** What kplan.yaml says, with no defaults filled in. Durations are minutes. */
export interface ScheduleConfig {
  timezone?: string;
  windows?: Window[];
  freezes?: Freeze[];
  soak?: number;
  concurrency?: number;
  minimumReleaseAge?: number;
  notice?: number;
}

export interface ConfiguredCluster {
  /** Its inventory is as written: a folder has not been resolved yet. */
  cluster: Cluster;
  line: number;
  pin?: Pin;
  /** Its `extraVars`, and every `-e` among its `ansibleArgs`. */
  extraVars: (string | Definition)[];
}

/** kplan.yaml. Paths are the file tree's. */
export interface Config {
  /** Undefined where there is none. */
  file?: string;
  clusters: ConfiguredCluster[];
  /** For the clusters that have none of their own. */
  pin?: Pin;
  waivers: (Waiver & { line?: number })[];
  schedule: ScheduleConfig;
  duration?: DurationEstimate;
  addons?: Addon[];
  os?: string;
}

export const NO_CONFIG: Config = { clusters: [], waivers: [], schedule: {} };
