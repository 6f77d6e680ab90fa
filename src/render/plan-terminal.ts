import * as words from './plan-words.js';
import { type Edit, movesVersion } from '../edit/edit.js';
import { type Finding, isBlocking, verdictOf } from '../findings/finding.js';
import { groupBy } from '../model/collections.js';
import { shellLine } from '../model/shell.js';
import { describePlace, listWords } from '../model/words.js';
import type { Plan } from '../plan/plan.js';
import { reportOf } from '../plan/summary.js';
import type { Run } from '../run/run.js';
import { byFirstRun } from './causes.js';
import { findingForTerminal, findingsForTerminal, listedFindings, notesNotShown, verdictLead } from './findings.js';
import { notCheckedForTerminal } from './not-checked.js';
import { planTable } from './plan-table.js';
import { describeSettings } from './setting-words.js';
import { renderTable } from './table.js';
import { joinSections, plain, type Terminal, visibleLength, wrap } from './terminal.js';

const INDENT = 13;

export function planForTerminal(page: words.PlanPage, terminal: Terminal): string {
  const { plan, verbose, today } = page;
  const report = reportOf(plan);
  const findings = verbose ? plan.runs.map((run) => run.findings) : byFirstRun(plan.runs);
  const inFull = verbose ? plan.runs : plan.runs.slice(0, 1);
  return joinSections([
    opening(page, terminal),
    findingsForTerminal(plan.findings, verbose, terminal),
    startForTerminal(plan, today, terminal),
    plan.runs.length > 0 ? [table(plan, terminal)] : [],
    ...inFull.map((run, index) => runSection(page, { ...run, findings: findings[index]! }, index, terminal)),
    verbose ? [] : laterRuns(findings, terminal),
    [
      ...notCheckedForTerminal(words.notCheckedOf(plan), terminal, verbose),
      ...notesNotShown(report.findings, verbose, terminal),
    ],
  ]);
}

/** The verdict, and what to do. */
function opening(page: words.PlanPage, terminal: Terminal): string[] {
  const { plan, today, hints } = page;
  const { paint, width } = terminal;
  const report = reportOf(plan);
  const endOfLife = plan.runs.length > 0 ? words.describeEndOfLife(plan.endOfLife.to, today) : undefined;
  const lead = verdictLead(verdictOf(report), terminal);
  const verdict =
    words.describePlanVerdict(plan) + (endOfLife ? ` Kubernetes ${plan.to.kubeVersion}: ${endOfLife}.` : '');
  const next = words.nextStep(page);
  return [
    wrap(`${paint('bold', plain(words.clusterName(plan)))}: ${words.describeCost(plan)}`, width, lead),
    wrap(verdict, width, ' '.repeat(visibleLength(lead))),
    ...(next
      ? [
          `${paint('bold', 'Next:')} ${[next.words, next.command].filter(Boolean).join(' ')}`,
          `To try run 1 in Ansible without nodes: ${hints.rehearse}`,
        ]
      : []),
  ];
}

/** Their blockers in full, and a line for each warning. */
function laterRuns(findings: readonly Finding[][], terminal: Terminal): string[] {
  const { paint, width } = terminal;
  const lines = findings.slice(1).flatMap((ofRun, index) => {
    const listed = listedFindings(ofRun, false);
    const brief = [
      ...groupBy(
        listed.filter((each) => !isBlocking(each)),
        ({ code }) => code,
      ).values(),
    ].map((group) => {
      const [{ severity, waived, code, message }] = group;
      const count = group.length > 1 ? ` (${group.length})` : '';
      const label = (waived ? 'waived' : severity).padEnd(7);
      const text = `${code}${count}: ${plain(message)}`;
      const room = Math.max(width - 11, code.length + count.length + 5);
      return `  ${paint(waived ? 'cyan' : 'yellow', label)}  ${text.length > room ? `${text.slice(0, room - 2).replace(/ ?\S*$/, '')}...` : text}`;
    });
    const blockers = listed.filter(isBlocking).map((each) => findingForTerminal(each, terminal));
    return listed.length > 0 ? [paint('bold', `Run ${index + 2}`), ...blockers, ...brief] : [];
  });
  return findings.length > 1 ? [...lines, paint('dim', '--verbose gives the later runs in full.')] : [];
}

/** What was detected and from where, and whether a run is pending. */
function startForTerminal(plan: Plan, today: string, { width }: Terminal): string[] {
  const { start } = plan;
  const release = words.describeRelease(start.release);
  const column = Math.max(release.length, start.kubeVersion.length) + 2;
  const endOfLife = words.describeEndOfLife(plan.endOfLife.from, today);
  const row = (label: string, value: string, note: string): string =>
    wrap(plain(note), width, `  ${label.padEnd(12)}${value.padEnd(column)}`);
  return [
    wrap(plain(words.describeCluster(plan)), width, `  ${'Cluster'.padEnd(12)}`),
    row('Kubespray', release, start.tagOrigin.description),
    row('Kubernetes', start.kubeVersion, endOfLife ?? 'end of life not known'),
    wrap(plain(start.kubeVersionOrigin.description), width, ' '.repeat(14)),
    wrap(words.describeStart(plan), width, `  ${'Start'.padEnd(12)}`),
    ...describeSettings(plan.change?.settings ?? [], false).map((line) =>
      wrap(plain(line), width, `${' '.repeat(14)}- `),
    ),
  ];
}

function table(plan: Plan, { paint }: Terminal): string {
  const { head, rows } = planTable(plan);
  const cells = rows.map((row) => row.map(({ text, changed }) => (changed ? plain(text) : paint('dim', 'same'))));
  return renderTable([head.map((name) => paint('bold', name)), ...cells], 2);
}

export function labelled(label: string, text: string, { paint, width }: Terminal): string {
  return wrap(plain(text), width, `  ${paint('dim', label.padEnd(INDENT - 2))}`);
}

/** Breaks between the items of a list, never inside one. */
export function labelledList(label: string, items: readonly string[], terminal: Terminal): string[] {
  const text = items.map((item) => item.replaceAll(' ', '\u00A0')).join(', ');
  return items.length > 0 ? [labelled(label, text, terminal).replaceAll('\u00A0', ' ')] : [];
}

function runSection({ plan, verbose }: words.PlanPage, run: Run, index: number, terminal: Terminal): string[] {
  const ansible = words.describeAnsible(run.release);
  const command = words.commandLine(run.command);
  const note = index === 0 ? words.commandNote(plan, run) : undefined;
  const asBefore = (isSame: (other: Run) => boolean): string | undefined => {
    const first = plan.runs.findIndex(isSame);
    return first < index ? `as in run ${first + 1}` : undefined;
  };
  const unchanged = run.components.filter((each) => words.isUnchanged(each) && (verbose || each.pinned));
  const sameCommand = asBefore((other) => words.commandLine(other.command) === command);
  return [
    terminal.paint('bold', `Run ${index + 1}: ${words.describeRun(run)}`),
    labelled('Ansible', asBefore((other) => words.describeAnsible(other.release) === ansible) ?? ansible, terminal),
    ...run.releaseNotes.map((url, at) => labelled(at === 0 ? 'Notes' : '', url, terminal)),
    ...labelledList(
      'Changes',
      run.components.filter((each) => !words.isUnchanged(each)).map(words.describeComponent),
      terminal,
    ),
    ...labelledList('Unchanged', unchanged.map(words.describeComponent), terminal),
    ...(run.vulnerabilities
      ? [labelled('Security', words.describeVulnerabilities(run.vulnerabilities), terminal)]
      : []),
    ...editLines(run.edits, terminal),
    sameCommand
      ? labelled('Command', sameCommand, terminal)
      : `  ${terminal.paint('dim', 'Command'.padEnd(INDENT - 2))}${breakCommand(command, terminal.width, INDENT)}`,
    ...(note === undefined ? [] : [labelled('', note, terminal)]),
    ...findingsForTerminal(run.findings, verbose, terminal),
  ];
}

/** By file. Edits that differ only in their line are shown once, and so is a reason, after the edits that it explains. */
function editLines(edits: readonly Edit[], terminal: Terminal): string[] {
  const { paint, width } = terminal;
  const margin = ' '.repeat(INDENT + 2);
  const groups = [...groupBy(edits, (edit) => `${edit.file} ${words.describeEdit(edit)} ${edit.reason}`).values()];
  return groups.flatMap((alike, index) => {
    const [edit] = alike;
    const lines = alike.flatMap(({ line }) => (line === undefined ? [] : String(line)));
    const where = lines.length === 0 ? '' : ` (${lines.length > 1 ? 'lines' : 'line'} ${listWords(lines)})`;
    const isExplained = !movesVersion(edit) && groups[index + 1]?.[0].reason !== edit.reason;
    return [
      ...(groups[index - 1]?.[0].file === edit.file
        ? []
        : [labelled(index === 0 ? 'Edits' : '', describePlace({ file: edit.file }), terminal)]),
      wrap(plain(words.describeEdit(edit) + where), width, margin),
      ...(edit.commands ?? []).map((argv) => margin + shellLine(argv)),
      ...(isExplained ? [paint('dim', wrap(plain(edit.reason), width, `${margin}  why: `))] : []),
    ];
  });
}

/** With continuation marks, so that it can be pasted. It breaks only before an option or after `&&`. */
export function breakCommand(line: string, width: number, indent: number): string {
  const words = line.match(/(?:\$'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|\\.|\S)+/g) ?? [];
  const phrases: string[] = [];
  for (const [index, word] of words.entries()) {
    const starts = index === 0 || word.startsWith('-') || words[index - 1] === '&&';
    phrases.push(starts ? word : `${phrases.pop()} ${word}`);
  }
  const lines = [phrases.shift() ?? ''];
  for (const phrase of phrases) {
    const last = lines.pop() ?? '';
    lines.push(...(indent + last.length + phrase.length + 3 <= width ? [`${last} ${phrase}`] : [last, `  ${phrase}`]));
  }
  return lines.join(` \\\n${' '.repeat(indent)}`);
}
