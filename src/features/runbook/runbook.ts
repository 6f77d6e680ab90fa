import type { Finding, Report } from '../../findings/finding.js';
import type { Duration } from '../../plan/duration.js';
import type { Plan } from '../../plan/plan.js';
import type { Run } from '../../run/run.js';

/** What the operator's shell supplies. */
export type Variable =
  | 'KUBESPRAY_DIR'
  | 'INVENTORY'
  | 'KUBE_CONTEXT'
  | 'KUBESPRAY_IMAGE'
  | 'HOME'
  | 'SSH_AUTH_SOCK'
  | `KPLAN_SECRET_${number}`;

/** One argument: text, or a variable of the shell with text after it. With `option`, it is left out where that is not set. */
export type Word = string | { variable: Variable; suffix?: string; option?: string };

export interface Command {
  kind: 'command';
  argv: Word[];
  /** From the working folder, to which the next command returns. */
  cwd?: Word;
  /** The file that takes its standard output. */
  output?: string;
  onlyIf?: { path: Word; is: 'present' | 'missing' };
}

export type Action =
  | Command
  | { kind: 'file'; path: string; content: string }
  /** Sets these variables from a private file. */
  | { kind: 'secrets'; path: string; variables: Variable[] }
  /** Lines to paste on a node. */
  | { kind: 'text'; text: string }
  /** Makes a virtual environment with one of `pythons` (newest first; empty where unknown), and enters it. */
  | { kind: 'environment'; folder: string; pythons: string[] };

export interface Step {
  /** Unique in its run, and the same in every runbook that has the step, because progress is kept by it. */
  id: string;
  title: string;
  /** Plain sentences, with commands and names in backticks. */
  notes: string[];
  actions: Action[];
  /** A resume skips a step that is `once` and done. A script only shows one that is `by-hand`. */
  repeat: 'once' | 'always' | 'by-hand';
  /** The operator may do it another way, and tell the script to skip it. */
  skippable?: boolean;
  /** It changes the nodes, and cannot be rolled back. */
  irreversible?: boolean;
  /** The nodes that it drains together, in order. */
  batches?: string[][];
  ifItFails?: string;
}

export interface RunSteps {
  run: Run;
  /** Holds its progress and its first snapshot. */
  folder: string;
  duration: Duration;
  /** The run's own, and what the runbook adds. */
  findings: Finding[];
  /** Empty for a pending run that has all its edits. */
  prepare: Step[];
  execute: Step[];
  /** What can be repeated or undone, and how to restore etcd. All are by hand. */
  recovery: Step[];
  /** The other clusters that its edits reach. */
  reaches: string[];
}

/** Its findings are those of no run. Paths are from `cwd`. */
export interface Runbook extends Report {
  plan: Plan;
  /** Absolute. */
  cwd: string;
  /** For logs, progress and virtual environments. Git ignores it. */
  folder: string;
  /** Makes `folder`. */
  setUp: Action[];
  /** What points kubectl at the cluster. */
  connection: Word[];
  /** What points kplan at it. */
  clusterFlags: readonly string[];
  runs: RunSteps[];
  /** The real values of the arguments that the steps do not show. It must be written before they are run. */
  secretsFile?: { path: string; content: string };
}

export function command(argv: readonly Word[], more: Omit<Command, 'kind' | 'argv'> = {}): Command {
  return { kind: 'command', argv: [...argv], ...more };
}

export function inside(folder: Word, path: string): Word {
  if (typeof folder !== 'string') return { ...folder, suffix: `${folder.suffix ?? ''}/${path}` };
  return folder === '.' ? path : `${folder}/${path}`;
}

export function actionsOf({ runs }: Runbook): Action[] {
  return runs.flatMap(({ prepare, execute }) => [...prepare, ...execute]).flatMap((step) => step.actions);
}

export function variablesOf(runbook: Runbook): Set<Variable> {
  const words = actionsOf(runbook).flatMap((action) =>
    action.kind === 'command' ? [...action.argv, action.cwd ?? '', action.onlyIf?.path ?? ''] : [],
  );
  return new Set(words.flatMap((word) => (typeof word === 'string' ? [] : word.variable)));
}
