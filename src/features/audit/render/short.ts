import { groupBy } from '../../../model/collections.js';
import { compareVersions } from '../../../model/version.js';
import { listWords, plural } from '../../../model/words.js';
import { findingsForTerminal } from '../../../render/findings.js';
import { plain, type Terminal, wrap } from '../../../render/terminal.js';
import type { Audit, WayOut } from '../result.js';
import * as words from './words.js';

// A cluster's audit without --verbose: the critical and high advisories that apply, and the move that fixes most of them.

function movesOf(rows: readonly words.Row[]): { way: WayOut; count: number }[] {
  const ways = rows.flatMap(({ advisory }) => advisory.waysOut ?? []);
  return [...groupBy(ways, ({ run, variable, description }) => `${run} ${variable ?? description}`).values()].map(
    // A component's highest pin serves all of its advisories.
    (alike) => ({
      way: alike.toSorted((a, b) => compareVersions(b.version ?? '0', a.version ?? '0'))[0]!,
      count: alike.length,
    }),
  );
}

/** What can be done now comes before what needs several runs. */
export function bestMove({ components }: Audit, { paint, width }: Terminal): string[] {
  const rows = words.seriousOf(words.rowsOf(components));
  const isLater = ({ way }: { way: WayOut }): number => Number((way.run ?? 0) > 1);
  const [best] = movesOf(rows).sort((a, b) => isLater(a) - isLater(b) || b.count - a.count);
  if (!best) return [];
  const { description, lines = [], run } = best.way;
  const text = `${description}. That fixes ${best.count} of the ${rows.length} critical or high.`;
  const toPaste = run === undefined && lines.length > 1 ? lines.map((line) => `      ${line}`) : [];
  return [wrap(plain(text), width, `${paint('bold', 'Next:')} `), ...toPaste];
}

function advisoryLine({ component, advisory }: words.Row, { paint, width }: Terminal): string {
  const { id, severity, fixedIn, needs } = advisory;
  const lead = `  ${paint(severity === 'critical' ? 'red' : 'yellow', severity.padEnd(10))}${id.padEnd(16)}`;
  return wrap(
    plain([component.name, fixedIn && `< ${fixedIn}`].filter(Boolean).join(' ') + (needs ? `: ${needs}` : '')),
    width,
    lead,
  );
}

export function whatApplies(audit: Audit, terminal: Terminal): string[] {
  const { paint, width } = terminal;
  const { components, runs } = audit;
  const all = words.rowsOf(components);
  const rows = words.seriousOf(all);
  const brought = words.seriousOf(words.broughtByPlan(audit)).map(({ advisory }) => advisory.id);
  const setAside = new Set(components.flatMap((each) => each.setAside.map(({ id }) => id))).size;
  const rest = [
    all.length > rows.length && `the ${all.length - rows.length} of lower severity`,
    setAside > 0 && `the ${setAside} that cannot apply here`,
    rows.length > 0 && 'each way out',
    runs.length > 0 && `what ${plural(runs.length, 'run')} ${runs.length > 1 ? 'fix' : 'fixes'}`,
  ].filter((each) => each !== false);
  return [
    ...(rows.length > 0 ? [paint('bold', 'Affected now, with what an attack needs')] : []),
    ...rows.map((row) => advisoryLine(row, terminal)),
    ...(brought.length > 0 ? [wrap(`The plan brings ${listWords(brought, 6)}.`, width)] : []),
    ...(rest.length > 0 ? [paint('dim', wrap(`--verbose lists ${listWords(rest, rest.length)}.`, width))] : []),
    ...runs.flatMap(({ findings }, at) => {
      const lines = findingsForTerminal(findings, false, terminal);
      return lines.length > 0 ? [paint('bold', `Run ${at + 1}`), ...lines] : [];
    }),
  ];
}
