import { describeState } from '../../../model/state.js';
import { notCheckedForTerminal } from '../../../render/not-checked.js';
import { labelled, labelledList } from '../../../render/plan-terminal.js';
import { findingsForTerminal } from '../../../render/findings.js';
import { summaryForTerminal } from '../../../render/summary.js';
import { renderTable } from '../../../render/table.js';
import { joinSections, plain, type Terminal, wrap } from '../../../render/terminal.js';
import { bestMove, whatApplies } from './short.js';
import * as words from './words.js';

const MARGIN = ' '.repeat(12);

function advisoryLines(row: words.Row, terminal: Terminal): string[] {
  const { paint, width } = terminal;
  const { id, severity, fixedIn, needs, url } = row.advisory;
  const colour = severity === 'critical' ? 'red' : severity === 'high' ? 'yellow' : 'dim';
  const way = words.describeWayOut(row);
  const detail = [needs && `Needs ${needs}.`, way && `Way out: ${way}.`].filter(Boolean).join(' ');
  return [
    `  ${paint(colour, severity.padEnd(10))}${paint('bold', id)}  ${plain(words.nameAndVersion(row.component))}${fixedIn ? `, fixed in ${fixedIn}` : ''}`,
    ...(detail ? [wrap(plain(detail), width, MARGIN)] : []),
    MARGIN + paint('dim', url),
  ];
}

export function auditForTerminal({ audit, today, verbose }: words.AuditPage, terminal: Terminal): string {
  const { paint, width } = terminal;
  const { components, systems, runs, from } = audit;
  const section = (title: string, rows: readonly words.Row[]): string[] =>
    rows.length > 0 ? [paint('bold', title), ...rows.flatMap((row) => advisoryLines(row, terminal))] : [];
  const ids = (rows: readonly words.Row[]): string[] => rows.map(({ advisory }) => advisory.id);
  const table = [
    words.COMPONENT_HEAD.map((name) => paint('bold', name)),
    ...components.map((each) => words.componentCells(each, today).map(plain)),
    ...systems.map(({ name, endOfLife }) => [
      'nodes',
      plain(name),
      'not checked',
      words.describeDay(endOfLife, today),
      '-',
    ]),
  ];
  const top = [summaryForTerminal(words.summariseAudit(audit), terminal, verbose), ...bestMove(audit, terminal)];
  const findings = findingsForTerminal(audit.findings, true, terminal);
  const gaps = notCheckedForTerminal(audit.notChecked, terminal, verbose);
  if (from && !verbose)
    return joinSections([top, whatApplies(audit, terminal), [renderTable(table, 2)], [...findings, ...gaps]]);
  const pins = words.linesToPaste(words.rowsOf(components));
  return joinSections([
    top,
    [renderTable(table, 2)],
    section('Affected now', words.rowsOf(components)),
    pins.length > 0 ? [wrap(words.PASTE, width), ...pins] : [],
    ...runs.map((run, at) => [
      paint('bold', `Run ${at + 1}: ${describeState(run)}`),
      labelled('Security', words.describeRun(run), terminal),
      ...labelledList('Fixes', ids(words.rowsFor(run.fixes, runs[at - 1]?.components ?? components)), terminal),
      ...labelledList('Brings', ids(words.rowsFor(run.introduces, run.components)), terminal),
      ...findingsForTerminal(run.findings, verbose, terminal),
    ]),
    section('Brought by the plan, and there at its end', words.broughtByPlan(audit)),
    findings,
    [...words.describeSetAside(components), words.CAVEAT].map((text) => paint('dim', wrap(text, width))),
    gaps,
  ]);
}
