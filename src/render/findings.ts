import { codeHas } from '../findings/codes.js';
import { countOf, type Finding, type Severity, type Verdict, worstFirst } from '../findings/finding.js';
import { groupBy } from '../model/collections.js';
import { describePlace, listWords, plural } from '../model/words.js';
import { byCause } from './causes.js';
import { markdownCode, markdownText } from './markdown.js';
import { type Colour, plain, type Terminal, wrap } from './terminal.js';

const COLOURS: Record<Severity, Colour> = { blocker: 'red', warning: 'yellow', info: 'dim' };

export const VERDICT_COLOURS: Record<Verdict, Colour> = { pass: 'green', fail: 'red', incomplete: 'yellow' };

function explain({ message, remedy, waiverReason }: Finding): string {
  return [message, remedy, waiverReason && `Waived: ${waiverReason}`].filter(Boolean).join(' ');
}

function isHiddenNote({ severity, code }: Finding): boolean {
  return severity === 'info' && !codeHas(code, 'alwaysListed');
}

/** Info is left out unless `verbose`. */
export function listedFindings<Found extends Finding>(findings: readonly Found[], verbose: boolean): Found[] {
  return worstFirst(findings).filter((finding) => verbose || !isHiddenNote(finding));
}

/** For a reader: unless `verbose`, one cause is also one finding. */
export function shownFindings<Found extends Finding>(findings: readonly Found[], verbose: boolean): Found[] {
  const listed = listedFindings(findings, verbose);
  return verbose ? listed : byCause(listed);
}

const MOST_OF_A_CODE = { blocker: 25, warning: 5, info: 5 };

/** A large cluster has the same warning in hundreds of namespaces. */
export function shorten<Found extends Finding>(
  all: readonly Found[],
  verbose: boolean,
): { findings: Found[]; leftOut: string[] } {
  const groups = [...groupBy(shownFindings(all, verbose), ({ code, severity }) => `${code} ${severity}`)];
  const mostOf = ([{ severity }]: [Found, ...Found[]]): number => (verbose ? Infinity : MOST_OF_A_CODE[severity]);
  return {
    findings: groups.flatMap(([, group]) => group.slice(0, mostOf(group))),
    leftOut: groups.flatMap(([key, group]) =>
      group.length > mostOf(group)
        ? `${plural(group.length - mostOf(group), `more ${key}`)}: --verbose lists them all.`
        : [],
    ),
  };
}

export function findingsForTerminal(all: readonly Finding[], verbose: boolean, terminal: Terminal): string[] {
  const { findings, leftOut } = shorten(all, verbose);
  return [
    ...findings.map((finding) => findingForTerminal(finding, terminal)),
    ...leftOut.map((line) => `  ${terminal.paint('dim', line)}`),
  ];
}

export function findingForTerminal(finding: Finding, { paint, width }: Terminal): string {
  const label = finding.waived
    ? paint('cyan', 'waived ')
    : paint(COLOURS[finding.severity], finding.severity.padEnd(7));
  const heading = [paint('bold', finding.code), plain(describePlace(finding))].filter(Boolean).join('  ');
  const margin = ' '.repeat(11);
  return [
    wrap(heading, width, `  ${label}  `),
    wrap(plain(explain(finding)), width, margin),
    // A link cannot be broken, so the first that fits is shown.
    ...(finding.evidence ?? [])
      .filter((url) => margin.length + url.length <= width)
      .slice(0, 1)
      .map((url) => margin + paint('dim', url)),
  ].join('\n');
}

export function findingForMarkdown(finding: Finding): string {
  const label = finding.waived ? `waived ${finding.severity}` : finding.severity;
  const place = finding.file === undefined ? '' : ` at ${markdownCode(describePlace(finding))}`;
  const link = finding.evidence?.[0] ? ` Evidence: ${finding.evidence[0]}` : '';
  return `- **${label}** ${markdownCode(finding.code)}${place}: ${markdownText(explain(finding))}${link}`;
}

/** Takes the findings that several clusters have alike out of their lists, and gives each once with their names. */
export function shareFindings<Found extends Finding & { replacement?: string }>(
  clusters: readonly { name: string; findings: readonly Found[] }[],
): { shared: Found[]; isShared: (finding: Found) => boolean } {
  const all = clusters.flatMap(({ name, findings }) => findings.map((found) => ({ name, found })));
  const alike = groupBy(all, ({ found }) =>
    JSON.stringify([found.code, found.severity, explain(found), found.replacement]),
  );
  const groups = [...alike.values()].filter((group) => group.some(({ name }) => name !== group[0].name));
  const shared = groups.map((group) => {
    const [{ found }] = group;
    const isOnePlace = group.every((each) => describePlace(each.found) === describePlace(found));
    const names = group.map((each) =>
      isOnePlace || each.found.file === undefined ? each.name : `${each.name} (${describePlace(each.found)})`,
    );
    const message = `For ${listWords([...new Set(names)], 20)}: ${found.message}`;
    return isOnePlace ? { ...found, message } : { ...found, message, file: undefined, line: undefined };
  });
  const taken = new Set(groups.flat().map(({ found }) => found));
  return { shared, isShared: (found) => taken.has(found) };
}

/** It counts causes. */
export function countFindings(findings: readonly Finding[]): string {
  return describeCount(byCause(findings.filter(({ severity }) => severity !== 'info')));
}

/** Such as "no blocker, 1 waived, 2 warnings". */
export function describeCount(findings: readonly Finding[]): string {
  const { blockers, warnings } = countOf(findings);
  const waived = findings.filter((each) => each.waived && each.severity === 'blocker').length;
  const others = [waived > 0 && `${waived} waived`, warnings > 0 && plural(warnings, 'warning')];
  return [blockers === 0 ? 'no blocker' : plural(blockers, 'blocker'), ...others].filter(Boolean).join(', ');
}

export function verdictLead(verdict: Verdict, { paint }: Terminal): string {
  return `${paint('bold', paint(VERDICT_COLOURS[verdict], verdict.toUpperCase()))}  `;
}

export function notesNotShown(findings: readonly Finding[], verbose: boolean, { paint }: Terminal): string[] {
  const count = verbose ? 0 : findings.filter(isHiddenNote).length;
  return count > 0 ? [paint('dim', `${plural(count, 'note')} not shown (--verbose).`)] : [];
}

/** On one line, for a log. */
export function findingText(finding: Finding): string {
  const { cluster, severity, code, waived } = finding;
  const label = [cluster, waived && 'waived', severity, code, describePlace(finding)].filter(Boolean).join(' ');
  return `${label}: ${explain(finding)}`;
}
