import type { Report, Verdict } from '../findings/finding.js';
import { capitalise } from '../model/words.js';
import { findingForMarkdown, findingsForTerminal, shorten, verdictLead } from './findings.js';
import { notCheckedForMarkdown, notCheckedForTerminal } from './not-checked.js';
import { markdownBlock, markdownCode, markdownTable, markdownText } from './markdown.js';
import { renderTable } from './table.js';
import { type Colour, joinSections, plain, type Terminal, wrap } from './terminal.js';

/** A result as plain text in parts, for the terminal or Markdown to lay out. The verdict comes first. */
export interface Summary {
  verdict: Verdict;
  title: string;
  headline: string;
  labelled: [label: string, text: string][];
  sections: Section[];
}

/** One that has nothing but its title is left out. */
export interface Section extends Partial<Report> {
  title?: string;
  table?: { head: readonly string[]; rows: SummaryCell[][] };
  /** Sentences, as a list. */
  items?: string[];
  /** The lines of a unified diff. */
  diff?: string[];
  footnote?: string;
}

export type SummaryCell = string | { text: string; colour?: Colour; isCode?: boolean };

const DIFF_COLOURS: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'dim' };

function sectionForTerminal(section: Section, terminal: Terminal, verbose: boolean): string[] {
  const { title, table, diff = [], footnote, notChecked = [] } = section;
  const paint = (colour: Colour | undefined, text: string): string =>
    colour ? terminal.paint(colour, plain(text)) : plain(text);
  const rows = table?.rows.map((row) =>
    row.map((cell) => (typeof cell === 'string' ? plain(cell) : paint(cell.colour, cell.text))),
  );
  const lines = [
    ...(table && rows?.length ? [renderTable([table.head.map((name) => paint('bold', name)), ...rows], 2)] : []),
    ...(section.items ?? []).map((item) => wrap(plain(item), terminal.width, '  - ')),
    ...diff.map((line) => paint(DIFF_COLOURS[line.charAt(0)], line)),
    ...findingsForTerminal(section.findings ?? [], verbose, terminal),
    ...(footnote === undefined ? [] : [`  ${paint('dim', footnote)}`]),
    ...notCheckedForTerminal(notChecked, terminal, verbose),
  ];
  return title !== undefined && lines.length > 0 ? [paint('bold', title), ...lines] : lines;
}

export function summaryForTerminal(summary: Summary, terminal: Terminal, verbose: boolean): string {
  const { paint, width } = terminal;

  return joinSections([
    [
      wrap(
        `${paint('bold', plain(summary.title))}: ${plain(summary.headline)}`,
        width,
        verdictLead(summary.verdict, terminal),
      ),
      ...summary.labelled.map(([label, text]) => wrap(plain(text), width, `  ${label.padEnd(10)}`)),
    ],
    ...summary.sections.map((section) => sectionForTerminal(section, terminal, verbose)),
  ]);
}

function cellForMarkdown(cell: SummaryCell): string {
  return typeof cell === 'string' ? markdownText(cell) : (cell.isCode ? markdownCode : markdownText)(cell.text);
}

function sectionForMarkdown(section: Section, verbose: boolean): string[][] {
  const { table, diff, footnote, notChecked = [] } = section;
  const { findings, leftOut } = shorten(section.findings ?? [], verbose);
  const title = section.title ?? (findings.length > 0 ? 'Findings' : notChecked.length > 0 ? 'Not checked' : '');
  if (diff) {
    const block = markdownBlock(diff.map(plain).join('\n'), 'diff');
    return [
      ['<details>', `<summary>${markdownText(title).replaceAll('\\', '')}</summary>`, '', block, '', '</details>'],
    ];
  }
  const parts = [
    table?.rows.length
      ? [
          markdownTable(
            table.head.map(capitalise),
            table.rows.map((row) => row.map(cellForMarkdown)),
          ),
        ]
      : [],
    footnote === undefined ? [] : [markdownText(footnote)],
    (section.items ?? []).map((item) => `- ${markdownText(item)}`),
    [...findings.map(findingForMarkdown), ...leftOut.map((line) => `- ${line}`)],
    notCheckedForMarkdown(notChecked, verbose),
  ];
  return title !== '' && parts.flat().length > 0 ? [[`### ${markdownText(title)}`], ...parts] : parts;
}

export function summaryForMarkdown(summary: Summary, verbose: boolean): string {
  return joinSections([
    [`## ${summary.verdict.toUpperCase()}: ${markdownText(`${summary.title}, ${summary.headline}`)}`],
    summary.labelled.map(([label, text]) => `- **${label}:** ${markdownText(text)}`),
    ...summary.sections.flatMap((section) => sectionForMarkdown(section, verbose)),
  ]);
}
