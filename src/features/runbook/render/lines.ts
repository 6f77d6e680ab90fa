import { isDeepStrictEqual } from 'node:util';
import { shellWord } from '../../../model/shell.js';
import { describeState } from '../../../model/state.js';
import { describeMinutes, plural } from '../../../model/words.js';
import type { Duration } from '../../../plan/duration.js';
import { describeRun } from '../../../render/plan-words.js';
import { isRestore } from '../recovery.js';
import type { Action, Command, RunSteps, Variable, Word } from '../runbook.js';

// The words and the shell lines that the formats share.

/** The variables that have no default, with what each must hold. */
export const NEEDED_VARIABLES: readonly [Variable, string][] = [
  ['INVENTORY', 'the whole path of the hosts file, which lies beside group_vars'],
  ['KUBE_CONTEXT', "kubectl's context for this cluster"],
  ['KUBESPRAY_IMAGE', 'the name of the Kubespray image, without its tag'],
];

export function quoted(word: Word): string {
  if (typeof word === 'string') return shellWord(word);
  const { variable, suffix = '', option } = word;
  if (option !== undefined) return `\${${variable}:+"${option}=$${variable}${suffix}"}`;
  return /^[\w./:-]*$/.test(suffix) ? `"$${variable}${suffix}"` : `"$${variable}"${shellWord(suffix)}`;
}

export function hereDocument(start: string, content: string): string {
  return `${start} <<'END_OF_FILE'\n${content}END_OF_FILE`;
}

function commandLine({ argv, cwd, output, onlyIf }: Command): string {
  const guard = onlyIf ? `test ${onlyIf.is === 'present' ? '! ' : ''}-e ${quoted(onlyIf.path)} || ` : '';
  const line = argv.map(quoted).join(' ') + (output === undefined ? '' : ` > ${quoted(output)}`);
  return guard + (cwd === undefined ? line : `(cd ${quoted(cwd)} && ${line})`);
}

/** As an operator types it. Only a file's content and a text span lines. */
export function shellLines(action: Action): string[] {
  if (action.kind === 'command') return [commandLine(action)];
  if (action.kind === 'file') return [hereDocument(`cat > ${quoted(action.path)}`, action.content)];
  if (action.kind === 'text') return [action.text];
  if (action.kind === 'secrets') return [`. ${quoted(action.path)}`];
  const { folder, pythons } = action;
  return [`python${pythons[0] ?? '3'} -m venv ${quoted(folder)}`, `. ${quoted(`${folder}/bin/activate`)}`];
}

export function describeSeconds(seconds: number): string {
  return describeMinutes(Math.max(Math.ceil(seconds / 60), 1));
}

export function describeEstimate({ seconds, basis }: Duration): string {
  return `Estimate: ${describeSeconds(seconds)}, from ${basis}.`;
}

export function runTitle({ run }: RunSteps, index: number, all: readonly RunSteps[]): string {
  return `Run ${index + 1} of ${all.length}: ${describeState(run.from)} to ${describeRun(run)}`;
}

/** The earlier run whose restore is the same as this run's, counted from 1. */
export function sameRestoreAs({ recovery }: RunSteps, index: number, all: readonly RunSteps[]): number | undefined {
  const first = all.findIndex((other) =>
    isDeepStrictEqual(other.recovery.filter(isRestore), recovery.filter(isRestore)),
  );
  return first < index ? first + 1 : undefined;
}

export function describeBatches(batches: readonly string[][]): string {
  return `${plural(batches.flat().length, 'node')} in ${plural(batches.length, 'batch', 'batches')}`;
}
