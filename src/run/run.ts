import type { LoadedState } from '../catalog/release.js';
import type { Edit } from '../edit/edit.js';
import { finding, type Finding, type Report } from '../findings/finding.js';
import type { ComponentChange } from '../inventory/components.js';
import { describeState, type State } from '../model/state.js';
import { describePlace, listWords } from '../model/words.js';
import type { Pin } from '../repository/cluster.js';
import type { PlaybookCommand } from './command.js';
import type { VulnerabilityChange } from './vulnerabilities.js';

/** One run of the upgrade playbook, as plain data. */
export interface Run extends LoadedState, Report {
  kind: 'upgrade' | 'settings';
  pending: boolean;
  from: State;
  command: PlaybookCommand;
  /** Arguments that a hazard needs for this run alone. They are part of `command`. */
  oneTimeArgs: string[];
  releaseNotes: string[];
  edits: Edit[];
  /** Those of its findings that stand for an edit which a person must make. */
  manualEdits: Finding[];
  /** The next run, where this one has edits that must be in place before that one starts. */
  preparesFor?: State;
  components: ComponentChange[];
  /** Undefined where their data cannot be read. */
  vulnerabilities?: VulnerabilityChange;
  /** Undefined without hosts. */
  drains?: number;
}

/** Such as "moving requirements.yml:4 to v2.29.1". Undefined once the repository is prepared for the run. */
export function missingEdits({ edits, manualEdits }: Pick<Run, 'edits' | 'manualEdits'>): string | undefined {
  const missing = [
    ...edits.map((edit) =>
      edit.kind === 'pin' ? `moving ${describePlace(edit)} to ${edit.to}` : `the edit of ${describePlace(edit)}`,
    ),
    ...manualEdits
      .filter(({ waived }) => !waived)
      .map((edit) => `the edit by hand of ${edit.variable ?? describePlace(edit)}`),
  ];
  return missing.length > 0 ? listWords([...new Set(missing)]) : undefined;
}

/** A run is judged as its edits will leave the inventory, so the playbook must not start before they are made. */
export function notPrepared(run: Run): Finding[] {
  const missing = missingEdits(run);
  if (missing === undefined) return [];
  const message = `The repository is not ready for ${describeState(run)}. It still needs ${missing}.`;
  return [
    finding('run-not-prepared', {
      message,
      remedy: 'Run `kplan apply` and the commands that it prints, or go to the branch that has them.',
    }),
  ];
}

export function movesPin({ edits }: Pick<Run, 'edits'>): boolean {
  return edits.some(({ kind }) => kind === 'pin');
}

/** The copies of Kubespray that its commands move, and that belong in its commit. */
export function movedCopies({ edits }: Run, pins: readonly Pin[]): string[] {
  return pins.flatMap(({ kind, file, folder = file }) =>
    kind === 'vendored' && edits.some((edit) => edit.kind === 'pin' && edit.file === file) ? folder : [],
  );
}
