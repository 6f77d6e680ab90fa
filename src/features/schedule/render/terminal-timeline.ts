import { plain, type Colour, type Terminal } from '../../../render/terminal.js';
import type { Schedule, ScheduledCluster } from '../schedule.js';
import type { Period } from '../../../model/time/periods.js';
import { bandsOf, freezesIn, rangeOf, ticksOf } from './timeline.js';

const LONGEST_NAME = 24;
const TICK_WIDTH = 8;
const COLOURS: Record<string, Colour> = { '-': 'dim', '~': 'yellow', '#': 'cyan', '!': 'red' };

/** One line for each cluster, with a character for each stretch of time. */
export function timelineForTerminal(schedule: Schedule, { width, paint }: Terminal): string[] {
  const { clusters, rules } = schedule;
  const range = rangeOf(schedule);
  const longest = clusters.reduce((most, { name }) => Math.max(most, plain(name).length), 'freeze'.length);
  const nameWidth = Math.min(longest, LONGEST_NAME);
  const columns = width - nameWidth - 4;
  const columnOf = (instant: number): number =>
    Math.min(columns - 1, Math.floor(((instant - range.start) / (range.end - range.start)) * columns));
  const draw = (cells: string[], { start, end }: Period, mark: string): string[] =>
    cells.fill(mark, columnOf(start), columnOf(end - 1) + 1);
  const blank = (): string[] => Array<string>(columns).fill(' ');
  const line = (name: string, cells: string[]): string => {
    const label = name.length > nameWidth ? `...${name.slice(3 - nameWidth)}` : name.padEnd(nameWidth);
    const marks = cells.join('').replace(/(\S)\1*/g, (same, mark: string) => paint(COLOURS[mark] ?? 'bold', same));
    return `  ${label}  ${marks}`.trimEnd();
  };
  const cellsOf = (cluster: ScheduledCluster): string[] => {
    const cells = blank();
    for (const band of bandsOf(cluster, range, rules)) draw(cells, band, band.unsupported ? '~' : '-');
    for (const freeze of freezesIn(range, cluster.freezes ?? [], cluster.zone)) draw(cells, freeze, '#');
    for (const { start, number, blockers } of cluster.slots) {
      const column = columnOf(start);
      const isCrowded = /[\d*]/.test(cells[column] ?? '') || number > 9;
      cells[column] = blockers.length > 0 || cells[column] === '!' ? '!' : isCrowded ? '*' : String(number);
    }
    return cells;
  };

  const axis = ticksOf(range, rules.zone, Math.floor(columns / TICK_WIDTH)).reduce((text, { at, label }) => {
    const fits = columnOf(at) >= text.length && columnOf(at) + label.length < columns;
    return fits ? `${text.padEnd(columnOf(at))}|${label}` : text;
  }, '');
  const freezes = freezesIn(range, rules.freezes, rules.zone);
  const rows = clusters.map((cluster) => ({ name: plain(cluster.name), cells: cellsOf(cluster) }));
  const legend = Object.entries({
    '*': 'more runs',
    '!': 'blocked',
    '-': 'supported',
    '~': 'past end of life',
    '#': 'own freeze',
  })
    .filter(([mark]) => rows.some(({ cells }) => cells.includes(mark)))
    .map(([mark, meaning]) => `${mark} ${meaning}`);
  const margin = ' '.repeat(nameWidth + 4);
  return [
    margin + paint('dim', axis),
    ...(freezes.length > 0
      ? [
          line(
            'freeze',
            freezes.reduce((cells, freeze) => draw(cells, freeze, '#'), blank()),
          ),
        ]
      : []),
    ...rows.map(({ name, cells }) => line(name, cells)),
    `  ${paint('dim', ['1-9 run', ...legend].join('   '))}`,
  ];
}
