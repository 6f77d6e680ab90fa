import type { Finding } from '../../../findings/finding.js';
import { describeState } from '../../../model/state.js';
import { plural } from '../../../model/words.js';
import { notCheckedForTerminal } from '../../../render/not-checked.js';
import { findingsForTerminal } from '../../../render/findings.js';
import { renderTable } from '../../../render/table.js';
import { joinSections, plain, wrap, type Terminal } from '../../../render/terminal.js';
import {
  appointmentsOf,
  type Differences,
  differencesOf,
  findingsOfCluster,
  finishedOf,
  hasDifferences,
  type Schedule,
} from '../schedule.js';
import { describeAnnouncement, rowsOfDifferences } from './moves.js';
import { timelineForTerminal } from './terminal-timeline.js';
import * as words from './words.js';

function table(head: readonly string[], rows: readonly string[][], { paint }: Terminal): string {
  return renderTable([head.map((name) => paint('bold', name)), ...rows], 2);
}

function clusterTable({ clusters }: Schedule, terminal: Terminal): string[] {
  const hasWaves = clusters.some(({ wave }) => wave !== undefined);
  const rows = clusters.map((cluster) => [
    ...(hasWaves ? [String(cluster.wave ?? '-')] : []),
    plain(cluster.name),
    describeState(cluster.from),
    cluster.standing,
    String(cluster.slots.length),
    cluster.finish === undefined ? '-' : cluster.zone.dayAt(cluster.finish - 1),
    words.countPastEndOfLife(cluster),
  ]);
  const head = [...(hasWaves ? ['wave'] : []), 'cluster', 'now at', '', 'runs', 'done on', 'days past EOL'];
  const note = words.explainEndOfLife(clusters);
  return [table(head, rows, terminal), ...(note ? [terminal.paint('dim', wrap(note, terminal.width, '  '))] : [])];
}

function runTable(schedule: Schedule, terminal: Terminal): string {
  const { paint } = terminal;
  const hasZones = schedule.clusters.some(({ zone }) => zone !== schedule.rules.zone);
  const done = finishedOf(schedule).map(({ cluster: { name, zone }, run }) =>
    [
      words.describeInstant(run.end, zone),
      ...(hasZones ? [zone.name] : []),
      plain(name),
      String(run.number),
      words.describeFinished(run),
      '',
    ].map((cell) => paint('dim', cell)),
  );
  const rows = appointmentsOf(schedule).map(({ cluster: { name, zone }, slot }) => {
    const marks = words.marksOf(slot).map((mark) => paint(mark === 'blocked' ? 'red' : 'cyan', mark));
    return [
      words.describeTime(slot, zone),
      ...(hasZones ? [zone.name] : []),
      plain(name),
      String(slot.number),
      [words.describeEnd(slot), ...marks].join(' '),
      paint('dim', plain(words.describeHold(slot))),
    ];
  });
  return table(
    ['when', ...(hasZones ? ['zone'] : []), 'cluster', 'run', 'to', 'waits for'],
    [...done, ...rows],
    terminal,
  );
}

/** Two lines for each slot, as a table with the reasons would not fit the screen. */
function differenceList(schedule: Schedule, differences: Differences, { paint, width }: Terminal): string[] {
  const lines = rowsOfDifferences(differences, schedule).flatMap(([cluster, run, was, now, by, why]) => [
    `  ${plain(`${cluster}, run ${run}`)}: ${[was, now].filter((time) => time !== '-').join(' -> ')}`,
    paint('dim', wrap(plain(`${by}: ${why}`), width, '    ')),
  ]);
  return lines.length > 0 ? [paint('bold', 'Since it was announced'), ...lines] : [];
}

/** A fleet has too many warnings for one screen, so only blockers and those about the times are, unless `verbose`. */
function isSpelledOut({ severity, code }: Pick<Finding, 'severity' | 'code'>): boolean {
  return (
    severity === 'blocker' ||
    (severity === 'warning' && (code === 'next-run-breaks-rule' || code === 'next-run-passed'))
  );
}

function clusterFindings({ schedule, verbose }: words.SchedulePage, terminal: Terminal): string[][] {
  const section = (heading: string, findings: readonly Finding[]): string[] => {
    const shown = findings.filter(({ severity, code }) => verbose || isSpelledOut({ severity, code }));
    return shown.length > 0
      ? [terminal.paint('bold', plain(heading)), ...findingsForTerminal(shown, verbose, terminal)]
      : [];
  };
  return schedule.clusters.flatMap(({ name, findings, slots }) => [
    section(name, findings),
    ...slots.map((slot) => section(`${name}, run ${slot.number}: ${words.describeEnd(slot)}`, slot.findings)),
  ]);
}

function footer(page: words.SchedulePage, { paint }: Terminal): string[] {
  const { schedule, verbose } = page;
  const folded = verbose ? [] : schedule.clusters.flatMap(findingsOfCluster).filter((each) => !isSpelledOut(each));
  const warnings = folded.filter(({ severity }) => severity === 'warning').length;
  const counts = [
    warnings > 0 && plural(warnings, 'warning'),
    folded.length > warnings && plural(folded.length - warnings, 'note'),
  ];
  const lines =
    folded.length > 0 ? [paint('dim', `${counts.filter(Boolean).join(' and ')} not shown (--verbose).`)] : [];
  const differences = differencesOf(schedule);
  if (differences && hasDifferences(differences) && !page.isSaved)
    lines.push('To announce these times, add --save, and send what --format notices prints.');
  const [first] = appointmentsOf(schedule);
  if (!first) return lines;
  const { apply, preflight } = page.commandsOf(first.cluster, first.slot);
  const before = first.slot.blockers.length > 0 ? 'fix or waive what blocks the first run, then ' : '';
  return [...lines, `${paint('bold', 'Next:')} ${before}${plain(apply ?? preflight)}`];
}

export function scheduleForTerminal(page: words.SchedulePage, terminal: Terminal): string {
  const { schedule, verbose } = page;
  const { paint, width } = terminal;
  const hasRuns = schedule.finish !== undefined;
  const differences = differencesOf(schedule);
  const headline = plain(`${words.describeHeadline(schedule)}. ${words.describeFindingCounts(schedule)}.`);
  return joinSections([
    [
      ...wrap(headline, width)
        .split('\n')
        .map((line) => paint('bold', line)),
      ...[...describeAnnouncement(schedule), ...words.describeOutlook(schedule)].map((sentence) =>
        wrap(sentence, width),
      ),
    ],
    findingsForTerminal(schedule.findings, verbose, terminal),
    differences ? differenceList(schedule, differences, terminal) : [],
    words
      .describeRules(schedule)
      .map(([label, text]) => wrap(plain(text), width, `  ${paint('dim', label.padEnd(13))}`)),
    clusterTable(schedule, terminal),
    hasRuns ? timelineForTerminal(schedule, terminal) : [],
    hasRuns || finishedOf(schedule).length > 0 ? [runTable(schedule, terminal)] : [],
    ...clusterFindings(page, terminal),
    notCheckedForTerminal(schedule.notChecked, terminal, verbose),
    footer(page, terminal),
  ]);
}
