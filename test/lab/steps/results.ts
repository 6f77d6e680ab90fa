import type { Release } from '../layout.js';

// The fields of kplan's JSON that the scenarios read. The lab knows kplan only as a user does, and imports none of it.

export interface Finding {
  code: string;
  severity: 'blocker' | 'warning' | 'info';
  message: string;
  waived?: boolean;
}

export interface Change {
  hosts: string[];
  path: string;
  change: 'added' | 'removed' | 'changed';
  diff: string;
  restarts: string[];
}

interface Command {
  cwd: string;
  argv: string[];
}

interface Judged {
  verdict: 'pass' | 'incomplete' | 'fail';
  findings: Finding[];
}

interface Run extends Release {
  findings: Finding[];
  edits: { code: string; reason: string }[];
}

export interface Results {
  path: Judged & { runs: Run[] };
  review: Judged & {
    clusters: {
      command: Command;
      commandBefore?: Command;
      settingChanges: { variable: string; files: string[]; restarts: string[] }[];
    }[];
  };
  diagnose: Omit<Judged, 'verdict'> & {
    outcome: string;
    failures: { task: string; hosts: string[] }[];
    hosts: { name: string; state: string }[];
    resume: { line: string }[];
  };
  runbook: Judged & { runs: (Run & { recovery: { id: string; commands: string[] }[] })[] };
  downloads: Judged & { runs: { files: { url: string; new: boolean }[]; images: { name: string; new: boolean }[] }[] };
  rehearse: Judged & { changes: Change[] };
  preflight: Judged & {
    certificates: { kind: string; ends: string; renewedBy: string }[];
    progress: string;
    nodes: { name: string; drain: string; blockingBudgets: string[] }[];
  };
  verify: Judged & { expected: Release; remainingNodes: string[]; nodes: { cordoned: string[] } | null };
}
