import { isBlocking } from '../../../findings/finding.js';
import { describeState } from '../../../model/state.js';
import { listWords, plural } from '../../../model/words.js';
import { findingForMarkdown, shownFindings } from '../../../render/findings.js';
import { notCheckedForMarkdown } from '../../../render/not-checked.js';
import { markdownBlock, markdownCode, markdownTable, markdownText } from '../../../render/markdown.js';
import { componentsForMarkdown, editForMarkdown } from '../../../render/plan-markdown.js';
import {
  describeCluster,
  describeComponent,
  describeRun,
  describeStart,
  isUnchanged,
} from '../../../render/plan-words.js';
import { describeSettings } from '../../../render/setting-words.js';
import { isRestore } from '../recovery.js';
import { type Runbook, type RunSteps, type Step, variablesOf } from '../runbook.js';
import * as lines from './lines.js';

/** Text in which backticks mark code. */
function prose(text: string): string {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? markdownCode(part) : markdownText(part)))
    .join('');
}

function item(title: string, notes: readonly string[], parts: readonly string[]): string {
  const body = parts.filter(Boolean).map((part) => part.replace(/^(?=.)/gm, '  '));
  return [[`- [ ] **${title}.**`, ...notes].join(' '), ...body].join('\n');
}

function block(commands: readonly string[]): string {
  return commands.length > 0 ? markdownBlock(commands.join('\n'), 'bash') : '';
}

function batchList(batches: readonly string[][]): string[] {
  const names = batches.map((hosts) => hosts.map(markdownCode).join(', '));
  return batches.length > 0 ? [`${lines.describeBatches(batches)}: ${names.join('; ')}.`] : [];
}

function stepItem({ title, notes, actions, batches = [], irreversible, ifItFails }: Step, number: string): string {
  const said = notes.map((note, index) => (irreversible && index === 0 ? `**${prose(note)}**` : prose(note)));
  return item(
    `${number} ${markdownText(title)}`,
    [...said, ...batchList(batches)],
    [block(actions.flatMap(lines.shellLines)), ifItFails === undefined ? '' : `If it fails: ${prose(ifItFails)}`],
  );
}

function recoverySection(steps: RunSteps, index: number, all: readonly RunSteps[]): string[] {
  const earlier = lines.sameRestoreAs(steps, index, all);
  const shown = steps.recovery.filter((step) => earlier === undefined || !isRestore(step));
  return [
    `## ${markdownText(lines.runTitle(steps, index, all))}`,
    ...shown.flatMap(({ title, notes, actions }) => [
      `**${markdownText(title)}.** ${notes.map(prose).join(' ')}`,
      block(actions.flatMap(lines.shellLines)),
    ]),
    earlier === undefined ? '' : `**Restore etcd** as in run ${earlier}, from this run's snapshot.`,
  ];
}

function runSection(steps: RunSteps, index: number, all: readonly RunSteps[], verbose: boolean): string[] {
  const { run, prepare, execute } = steps;
  const changes = run.components.filter((each) => !isUnchanged(each)).map(describeComponent);
  const items = [...prepare, ...execute].map((step, at) => stepItem(step, `${index + 1}.${at + 1}`));
  return [
    `## ${markdownText(lines.runTitle(steps, index, all))}`,
    markdownText(lines.describeEstimate(steps.duration)),
    shownFindings(steps.findings, verbose).map(findingForMarkdown).join('\n'),
    verbose
      ? componentsForMarkdown(run.components)
      : changes.length > 0
        ? markdownText(`Changes: ${changes.join(', ')}.`).replaceAll('-&gt;', '→')
        : '',
    run.edits.length > 0
      ? `Edits:\n\n${run.edits.map((edit) => editForMarkdown({ ...edit, commands: [] })).join('\n')}`
      : '',
    steps.reaches.length > 0 ? `**These edits also reach ${markdownText(listWords(steps.reaches))}.**` : '',
    prepare.length > 0 ? '### Prepare' : 'The repository already holds this run.',
    items.slice(0, prepare.length).join('\n'),
    '### Execute',
    items.slice(prepare.length).join('\n'),
  ];
}

function setUpSection(runbook: Runbook): string[] {
  const variables = variablesOf(runbook);
  const clone = lines.quoted(`/${runbook.folder}/kubespray`);
  const needed = lines.NEEDED_VARIABLES.filter(([name]) => variables.has(name));
  return [
    '## Before you start',
    'Stop at the first command that fails. Use a new Bash shell for each Prepare and each Execute, and begin it with this step.',
    item(
      'Set up the shell',
      needed.map(([name, meaning]) => `Set ${markdownCode(name)} to ${meaning}.`),
      [
        block([
          `cd ${lines.quoted(runbook.cwd)}`,
          ...needed.map(([name]) => `: "\${${name}:?}"`),
          ...(variables.has('KUBESPRAY_DIR') ? [`: "\${KUBESPRAY_DIR:=$PWD${clone}}"`] : []),
          ...runbook.setUp.flatMap(lines.shellLines),
        ]),
      ],
    ),
  ];
}

function troubleSection({ connection }: Runbook): string[] {
  const kubectl = (rest: string): string => ['kubectl', ...connection.map(lines.quoted), rest].join(' ');
  return [
    '## If a drain fails',
    'The playbook stops, and the nodes that it finished stay upgraded. Find what holds the node:',
    block([
      kubectl('get pods --all-namespaces --field-selector spec.nodeName=NODE'),
      kubectl('get poddisruptionbudgets --all-namespaces'),
    ]),
    'Add a replica, relax the budget or delete the stuck pod. For pods that are only slow, raise `drain_timeout`, in seconds (`600s`). Then resume.',
    '## If a node is left cordoned',
    'Kubespray upgrades a node that is cordoned or NotReady without a drain, and does not uncordon it. Before you resume, make sure that the node is Ready, and uncordon it:',
    block([kubectl('get nodes'), kubectl('uncordon NODE')]),
    '## To resume',
    'Start again at the top of the same Execute, which repeats the preflight checks and the etcd snapshot. Leave out only the upgrade steps that succeeded. Never go on to the next run first.',
  ];
}

function overview(runbook: Runbook): string[] {
  const { plan, runs } = runbook;
  const blockers = [...runbook.findings, ...runs.flatMap(({ findings }) => findings)].filter(isBlocking).length;
  const total = lines.describeSeconds(runs.reduce((sum, { duration }) => sum + duration.seconds, 0));
  const rows = runs.map(({ run, duration, findings }, index) => [
    String(index + 1),
    markdownText(describeRun(run)),
    lines.describeSeconds(duration.seconds),
    String(findings.filter(isBlocking).length),
  ]);
  if (runs.length === 0) return [`**Already at ${describeState(plan.to)}: nothing to run.**`];
  return [
    `**${plural(runs.length, 'run')} from ${describeState(plan.start)} to ${describeState(plan.to)}, an estimated ${total} in all.**`,
    markdownText(`Cluster: ${describeCluster(plan)}. Start: ${describeStart(plan)}.`),
    describeSettings(plan.change?.settings ?? [], false)
      .map((line) => `- ${markdownText(line)}`)
      .join('\n'),
    runs.length > 1 ? markdownTable(['Run', 'To', 'Estimate', 'Blockers'], rows) : '',
    blockers > 0 ? `**Fix or waive ${plural(blockers, 'blocker')} first.** A run stops at its own.` : '',
  ];
}

function recoverySections(runbook: Runbook): string[] {
  return [
    `# Recovery: ${markdownText(runbook.plan.cluster.name)}`,
    ...troubleSection(runbook),
    ...runbook.runs.flatMap(recoverySection),
  ];
}

function waysOut({ clusterFlags }: Runbook): string[] {
  const kplan = (...words: string[]): string =>
    markdownCode(['kplan', ...words, ...clusterFlags.map(lines.quoted)].join(' '));
  return [
    '## If a step fails',
    `${kplan('diagnose', 'LOG')} reads the playbook's output, and says how to go on. ${kplan('runbook', '--next', '--format', 'recovery')} prints how to resume, to give the run up, and to restore etcd. Never go on to the next run first.`,
  ];
}

export function recoveryForMarkdown(runbook: Runbook): string {
  return (runbook.runs.length > 0 ? recoverySections(runbook) : overview(runbook)).filter(Boolean).join('\n\n');
}

export function runbookForMarkdown(runbook: Runbook, verbose: boolean): string {
  const { plan, runs, notChecked } = runbook;
  return [
    `# Upgrade runbook: ${markdownText(plan.cluster.name)}`,
    ...overview(runbook),
    shownFindings(runbook.findings, verbose).map(findingForMarkdown).join('\n'),
    ...(runs.length > 0 ? setUpSection(runbook) : []),
    ...runs.flatMap((steps, index) => runSection(steps, index, runs, verbose)),
    ...(runs.length > 0 ? (verbose ? recoverySections(runbook) : waysOut(runbook)) : []),
    ...(notChecked.length > 0 ? ['## Not checked', notCheckedForMarkdown(notChecked, verbose).join('\n')] : []),
  ]
    .filter(Boolean)
    .join('\n\n');
}
