import { describeState } from '../../../model/state.js';
import { capitalise, listWords, plural } from '../../../model/words.js';
import { findingForMarkdown, shownFindings } from '../../../render/findings.js';
import { notCheckedForMarkdown } from '../../../render/not-checked.js';
import { markdownCode, markdownTable, markdownText } from '../../../render/markdown.js';
import { editForMarkdown } from '../../../render/plan-markdown.js';
import { describeVulnerabilities } from '../../../render/plan-words.js';
import {
  appointmentsOf,
  differencesOf,
  finishedOf,
  hasDifferences,
  type Schedule,
  type ScheduledCluster,
  type Slot,
} from '../schedule.js';
import { describeAnnouncement, MOVES_HEAD, rowsOfDifferences } from './moves.js';
import * as words from './words.js';

function nested(items: readonly string[]): string {
  return items.map((item) => `\n   ${item}`).join('');
}

function clusterTable({ clusters }: Schedule): string {
  const rows = clusters.map((cluster) => [
    String(cluster.wave ?? '-'),
    markdownText(cluster.name),
    markdownText(cluster.owner ?? ''),
    `${describeState(cluster.from)} (${cluster.standing})`,
    describeState(cluster.to),
    String(cluster.slots.length),
    cluster.finish === undefined ? 'nothing to run' : words.describeFinish(cluster.finish, cluster.zone),
    words.countPastEndOfLife(cluster),
  ]);
  const head = ['Wave', 'Cluster', 'Owner', 'Now at', 'Target', 'Runs', 'Done on', 'Days past end of life'];
  return [markdownTable(head, rows), markdownText(words.explainEndOfLife(clusters))].filter(Boolean).join('\n\n');
}

function runTable(schedule: Schedule): string {
  const done = finishedOf(schedule).map(({ cluster: { name, zone }, run }) =>
    [words.describeInstant(run.end, zone), name, String(run.number), words.describeFinished(run), ''].map(markdownText),
  );
  const rows = appointmentsOf(schedule).map(({ cluster: { name, zone }, slot }) => [
    markdownText(words.describeTime(slot, zone) + (zone === schedule.rules.zone ? '' : ` ${zone.name}`)),
    markdownText(name),
    String(slot.number),
    [words.describeEnd(slot), ...words.marksOf(slot).map((mark) => `**${mark}**`)].join(', '),
    markdownText(words.describeHold(slot)),
  ]);
  return markdownTable(['When', 'Cluster', 'Run', 'To', 'Waits for'], [...done, ...rows]);
}

function differenceSection(schedule: Schedule): string[] {
  const differences = differencesOf(schedule);
  if (!differences || !hasDifferences(differences)) return [];
  const rows = rowsOfDifferences(differences, schedule).map((row) => row.map(markdownText));
  return ['## Since it was announced', markdownTable(MOVES_HEAD.map(capitalise), rows)];
}

function runNotice(page: words.SchedulePage, cluster: ScheduledCluster, slot: Slot): string[] {
  const { apply, preflight, verify } = page.commandsOf(cluster, slot);
  const marks = words.marksOf(slot);
  const findings = [...(slot.isNext ? cluster.findings : []), ...slot.findings];
  const others = shownFindings(
    findings.filter((finding) => !slot.blockers.includes(finding)),
    page.verbose,
  );
  const steps = [
    slot.blockers.length > 0 && `Fix or waive what blocks the run:${nested(slot.blockers.map(findingForMarkdown))}`,
    others.length > 0 && `Take note of:${nested(others.map(findingForMarkdown))}`,
    apply && `Make the edits with ${markdownCode(apply)}, and merge them:${nested(slot.edits.map(editForMarkdown))}`,
    `Check the cluster with ${markdownCode(preflight)}.`,
  ].filter(Boolean);
  const changes = words.changesOf(slot).map((change) => markdownText(change).replace('-&gt;', '→'));
  return [
    `#### Run ${slot.number}: ${words.describeEnd(slot)}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`,
    `**When:** ${markdownText(`${words.describeTime(slot, cluster.zone)}, ${cluster.zone.name}`)}`,
    `**What changes:** ${changes.join(', ') || 'settings only'}`,
    slot.vulnerabilities ? `**Security:** ${describeVulnerabilities(slot.vulnerabilities)}` : '',
    '**What to do first:**',
    steps.map((step, index) => `${index + 1}. ${step}`).join('\n'),
    `**Afterwards:** ${markdownCode(verify)}`,
  ];
}

/** Complete in itself, so that it can be sent on its own. */
function notice(page: words.SchedulePage, cluster: ScheduledCluster): string[] {
  const { name, owner, slots, finish, shares } = cluster;
  const outlook =
    finish === undefined
      ? 'It has nothing to run'
      : `It reaches ${describeState(cluster.to)} in ${plural(slots.length, 'run')}, on ${words.describeFinish(finish, cluster.zone)}`;
  const shared =
    shares.length > 0
      ? ` It shares ${listWords(shares.map(({ description }) => description))} with other clusters.`
      : '';
  return [
    `### Notice for ${markdownText(owner === undefined ? `the owner of ${name}` : `${owner}: ${name}`)}`,
    markdownText(
      `${name} is at ${words.describeStart(cluster)}. ${outlook}: ${words.describePastEndOfLife(cluster)}.${shared}`,
    ),
    slots.length === 0 ? shownFindings(cluster.findings, page.verbose).map(findingForMarkdown).join('\n') : '',
    ...slots.flatMap((slot) => runNotice(page, cluster, slot)),
  ];
}

export function scheduleForMarkdown(page: words.SchedulePage): string {
  const { schedule, verbose } = page;
  const headline = markdownText(`${words.describeHeadline(schedule)}. ${words.describeFindingCounts(schedule)}.`);
  return [
    '# Upgrade schedule',
    [
      `**${headline}**`,
      ...[...describeAnnouncement(schedule), ...words.describeOutlook(schedule)].map(markdownText),
    ].join(' '),
    shownFindings(schedule.findings, verbose).map(findingForMarkdown).join('\n'),
    ...differenceSection(schedule),
    '## Clusters',
    clusterTable(schedule),
    ...(schedule.finish === undefined && finishedOf(schedule).length === 0 ? [] : ['## Runs', runTable(schedule)]),
    '## Rules',
    words
      .describeRules(schedule)
      .map(([label, text]) => `- ${label}: ${markdownText(text)}`)
      .join('\n'),
    '## Notices',
    ...schedule.clusters.flatMap((cluster) => notice(page, cluster)),
    '## Not checked',
    notCheckedForMarkdown(schedule.notChecked, verbose).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
