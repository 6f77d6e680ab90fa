import type { NotChecked } from '../findings/finding.js';
import { groupBy } from '../model/collections.js';
import { capitalise } from '../model/words.js';
import { markdownText } from './markdown.js';
import { plain, type Terminal, wrap } from './terminal.js';

function isBrief({ brief, affectsVerdict }: NotChecked): boolean {
  return brief !== undefined && !affectsVerdict;
}

/** What could hide a blocker comes first. Unless `verbose`, a kind of node has one line, and all that is usual shares one. */
function linesOf(items: readonly NotChecked[], verbose: boolean): string[] {
  const sorted = items.toSorted((a, b) => Number(b.affectsVerdict ?? false) - Number(a.affectsVerdict ?? false));
  if (verbose) return sorted.map(({ message }) => message);
  const own = sorted.filter((item) => !isBrief(item));
  const usual = [...new Set(sorted.filter(isBrief).map(({ brief }) => brief))];
  return [
    ...[...groupBy(own, ({ onNodes }) => onNodes)].flatMap(([nodes, group]) =>
      nodes === undefined
        ? group.map(({ message }) => message)
        : `${nodes}: ${[...new Set(group.map(({ code }) => code))].join(', ')}`,
    ),
    ...(usual.length > 0 ? [`${capitalise(usual.join('; '))}.`] : []),
  ];
}

export function notCheckedForTerminal(items: readonly NotChecked[], terminal: Terminal, verbose: boolean): string[] {
  const { paint, width } = terminal;
  const lines = linesOf(items, verbose);
  if (lines.length === 0) return [];
  if (!verbose && items.every(isBrief)) return [wrap(plain(lines[0]!), width, `${paint('bold', 'Not checked:')} `, 2)];
  const isShortened = !verbose && items.some((item) => isBrief(item) || item.onNodes !== undefined);
  const title = paint('bold', 'Not checked') + (isShortened ? paint('dim', ' (--verbose explains each)') : '');
  return [title, ...lines.map((line) => wrap(plain(line), width, '  - '))];
}

/** A reader of Markdown cannot ask for more, so a kind of node keeps its explanation. */
export function notCheckedForMarkdown(items: readonly NotChecked[], verbose: boolean): string[] {
  const explained = items.map((item) => ({ ...item, onNodes: undefined }));
  return linesOf(explained, verbose).map((line) => `- ${markdownText(line)}`);
}
