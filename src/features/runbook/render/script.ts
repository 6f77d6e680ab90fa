import { describeState } from '../../../model/state.js';
import { listWords } from '../../../model/words.js';
import { findingText, shownFindings } from '../../../render/findings.js';
import { plain } from '../../../render/terminal.js';
import { diagnoseCommand } from '../kplan-commands.js';
import { isRestore } from '../recovery.js';
import { type Action, actionsOf, type Runbook, type RunSteps, type Step, variablesOf, type Word } from '../runbook.js';
import * as lines from './lines.js';

// The functions that these lines call are in data/runbook/functions.bash. Users' text is only ever a quoted word.

function call(words: readonly Word[]): string {
  return words.map(lines.quoted).join(' ');
}

/** A call whose texts are each on a line of their own. */
function callWithTexts(words: readonly Word[], texts: readonly string[], indent: string): string {
  return [call(words), ...texts.map((text) => lines.quoted(plain(text)))].join(` \\\n${indent}  `);
}

function actionLine(action: Action, options: readonly string[] = []): string {
  if (action.kind === 'file') return lines.hereDocument(call(['write_file', action.path]), action.content);
  if (action.kind === 'environment') return call(['enter_environment', action.folder, ...action.pythons]);
  if (action.kind === 'secrets') return call(['load_secrets', action.path, ...action.variables]);
  if (action.kind === 'text') return call(['say', ...action.text.split('\n')]);
  const { argv, cwd, output, onlyIf } = action;
  return call([
    'run',
    ...options,
    ...(onlyIf ? [`--if-${onlyIf.is}`, onlyIf.path] : []),
    ...(cwd === undefined ? [] : ['--in', cwd]),
    ...(output === undefined ? [] : ['--to', output]),
    ...argv,
  ]);
}

/** The playbook of a step that changes the nodes gets a log of its own, and a count of the nodes that are done. */
function allStepLines(steps: readonly Step[]): string[] {
  const count = ({ batches = [] }: Step): number => batches.flat().length;
  const isAlone = ({ id }: Step): boolean => id === 'os-update';
  const total = steps.filter((step) => !isAlone(step)).reduce((sum, step) => sum + count(step), 0);
  let done = 0;
  return steps.flatMap((step) => {
    const progress = isAlone(step) ? [0, count(step)] : [done, total];
    if (!isAlone(step)) done += count(step);
    return stepLines(step, step.irreversible ? ['--play', ...progress.map(String)] : []);
  });
}

function stepLines(step: Step, play: string[]): string[] {
  const { id, title, notes, actions, repeat, batches = [], skippable, ifItFails } = step;
  if (repeat === 'by-hand') {
    return [`  ${callWithTexts(['by_hand', plain(title)], [...notes, ...actions.flatMap(lines.shellLines)], '  ')}`];
  }
  const hint = ifItFails ?? (skippable ? `If you do this step another way, pass --skip ${id}.` : '');
  const texts = [hint, ...notes, ...batches.map((hosts, index) => `Batch ${index + 1}: ${hosts.join(', ')}`)];
  return [
    `  if ${callWithTexts(['begin_step', id, repeat, plain(title)], texts, '  ')}; then`.replace(/ \\\n +''/, " ''"),
    ...actions.map((action) => `    ${actionLine(action, action === actions.at(-1) ? play : [])}`),
    '    end_step',
    '  fi',
  ];
}

function runFunction(steps: RunSteps, index: number, all: readonly RunSteps[], verbose: boolean): string {
  const title = lines.runTitle(steps, index, all);
  const texts = [lines.describeEstimate(steps.duration), ...shownFindings(steps.findings, verbose).map(findingText)];
  return [
    `run_${index + 1}() {`,
    `  if ${call(['is_finished', steps.folder])}; then`,
    `    ${call(['say', `#### ${title}: finished before`])}`,
    '    return',
    '  fi',
    `  ${callWithTexts(['begin_run', steps.folder, title], texts, '  ')}`,
    `  diagnose=(${call(diagnoseCommand(steps))})`,
    ...allStepLines(steps.prepare),
    `  ${call(['end_prepare', plain(listWords(steps.reaches))])}`,
    ...allStepLines(steps.execute),
    '  end_run',
    '}',
  ].join('\n');
}

function recoveryLines(steps: RunSteps, index: number, all: readonly RunSteps[]): string[] {
  const earlier = lines.sameRestoreAs(steps, index, all);
  const shown = steps.recovery.filter((step) => earlier === undefined || !isRestore(step));
  return [
    call(['say', '', `#### ${lines.runTitle(steps, index, all)}`]),
    ...shown.flatMap(({ title, notes, actions }) => [
      callWithTexts(['by_hand', plain(title)], notes, '  '),
      ...actions.map((action) => actionLine(action)),
    ]),
    ...(earlier === undefined
      ? []
      : [call(['say', '', `## Restore etcd as in run ${earlier}, from this run's snapshot`])]),
  ].map((line) => `  ${line}`);
}

function neededPrograms(runbook: Runbook): string[] {
  const used = new Set(actionsOf(runbook).flatMap((action) => (action.kind === 'command' ? action.argv[0] : [])));
  return ['kplan', 'kubectl', ...['docker', 'git'].filter((name) => used.has(name))];
}

export function runbookForShell(runbook: Runbook, functions: string, verbose: boolean): string {
  const { plan, runs } = runbook;
  const variables = variablesOf(runbook);
  const needed = lines.NEEDED_VARIABLES.filter(([name]) => variables.has(name));
  const title = `${plan.cluster.name}: ${describeState(plan.start)} to ${describeState(plan.to)}`;
  const opening = [
    title,
    ...shownFindings(runbook.findings, verbose).map(findingText),
    ...runbook.notChecked.map(({ message }) => `Not checked: ${message}`),
  ];
  const ending = runs.length > 0 ? `Done: ${describeState(plan.to)}.` : 'There is nothing to run.';
  return [
    '#!/usr/bin/env bash',
    // src/repository/discovery/layout.ts knows a runbook by this line.
    `# Written by kplan runbook for ${plain(title)}`,
    '# Start it with --dry-run to see every command, or with --help for its options.',
    ...needed.map(([name, meaning]) => `# Set ${name} to ${meaning}.`),
    ...(variables.has('KUBESPRAY_DIR') ? ['# Set KUBESPRAY_DIR to use a clone of Kubespray that you have.'] : []),
    '#',
    '# What is quoted is meant as text, even where it looks like shell.',
    '# shellcheck disable=SC1003,SC1010,SC1112,SC2016,SC2088',
    'set -euo pipefail',
    '',
    `FOLDER=${call([runbook.cwd])}`,
    `WORK=${call([runbook.folder])}`,
    `NEEDED_PROGRAMS='${runs.length > 0 ? neededPrograms(runbook).join(' ') : ''}'`,
    `NEEDED_VARIABLES='${needed.map(([name]) => name).join(' ')}'`,
    "PROGRESS_FORMAT='kplan-progress 1'",
    '',
    'set_up() {',
    ...runbook.setUp.map((action) => `  ${actionLine(action)}`),
    '}',
    '',
    ...runs.map((steps, index) => `${runFunction(steps, index, runs, verbose)}\n`),
    'show_recovery() {',
    ...(runs.length > 0 ? runs.flatMap(recoveryLines) : ['  :']),
    '}',
    '',
    'all_runs() {',
    `  ${callWithTexts(['printf', '# %s\\n'], opening, '  ')}`,
    ...runs.map((_, index) => `  run_${index + 1}`),
    `  $dry_run || ${call(['say', '', ending])}`,
    '}',
    '',
    functions,
    'main "$@"',
  ].join('\n');
}
