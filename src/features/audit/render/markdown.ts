import { groupBy } from '../../../model/collections.js';
import { describeState } from '../../../model/state.js';
import { capitalise, listWords } from '../../../model/words.js';
import { findingForMarkdown, shownFindings } from '../../../render/findings.js';
import { notCheckedForMarkdown } from '../../../render/not-checked.js';
import { markdownBlock, markdownTable, markdownText } from '../../../render/markdown.js';
import { summaryForMarkdown } from '../../../render/summary.js';
import type { AuditedComponent } from '../result.js';
import * as words from './words.js';

function link({ advisory: { id, url } }: words.Row): string {
  return `[${id}](${url})`;
}

function advisoryTables(components: readonly AuditedComponent[]): string[] {
  const all = words.rowsOf(components);
  const serious = words.seriousOf(all);
  const others = all.filter((row) => !serious.includes(row));
  const head = ['Severity', 'Advisory', 'Affected version', 'Fixed in'];
  const cells = (row: words.Row): string[] => [
    row.advisory.severity,
    link(row),
    markdownText(words.nameAndVersion(row.component)),
    row.advisory.fixedIn ?? 'no fix',
  ];
  const detailed = (row: words.Row): string[] => [
    ...cells(row),
    ...[row.advisory.needs ?? '', words.describeWayOut(row)].map(markdownText),
  ];
  return [
    serious.length > 0
      ? markdownTable([...head, 'Needs', 'Cheapest way out'], serious.map(detailed))
      : 'None is critical or high.',
    others.length > 0
      ? `<details><summary>${others.length} more, of lower or unknown severity</summary>\n\n${markdownTable(head, others.map(cells))}\n\n</details>`
      : '',
  ];
}

function bySeverity(verb: string, rows: readonly words.Row[]): string[] {
  return [...groupBy(rows, ({ advisory }) => advisory.severity)].map(
    ([severity, group]) =>
      `- ${verb}, ${severity}: ${group.map((row) => `${link(row)} (${row.component.name})`).join(', ')}`,
  );
}

export function auditForMarkdown({ audit, today, verbose }: words.AuditPage): string {
  const { components, systems, runs } = audit;
  const componentTable = (some: readonly AuditedComponent[]): string =>
    markdownTable(
      words.COMPONENT_HEAD.map(capitalise),
      some.map((each) => words.componentCells(each, today).map(markdownText)),
    );
  const systemRows = systems.map(({ name, nodes, endOfLife }) =>
    [name, listWords(nodes), words.describeDay(endOfLife, today)].map(markdownText),
  );
  const last = runs.at(-1);
  const pins = words.linesToPaste(words.rowsOf(components));
  return [
    summaryForMarkdown(words.summariseAudit(audit), verbose),
    words.CAVEAT,
    shownFindings(audit.findings, true).map(findingForMarkdown).join('\n'),
    '## Now',
    componentTable(components),
    systems.length > 0 && markdownTable(['System', 'Nodes', 'End of life'], systemRows),
    ...advisoryTables(components),
    pins.length > 0 && `${words.PASTE}\n\n${markdownBlock(pins.join('\n'), 'yaml')}`,
    ...words.describeSetAside(components).map(markdownText),
    ...runs.flatMap((run, at) => [
      `## Run ${at + 1}: ${describeState(run)}`,
      `It ${words.describeRun(run)}.`,
      [
        ...bySeverity('Fixes', words.rowsFor(run.fixes, runs[at - 1]?.components ?? components)),
        ...bySeverity('Brings', words.rowsFor(run.introduces, run.components)),
        ...shownFindings(run.findings, verbose).map(findingForMarkdown),
      ].join('\n'),
    ]),
    ...(last ? ['## After the plan', componentTable(last.components), ...advisoryTables(last.components)] : []),
    '## Not checked',
    notCheckedForMarkdown(audit.notChecked, verbose).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
