import Table from 'cli-table3';
import { visibleLength } from './terminal.js';

const LINES = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((corner) => side + corner),
);
const NO_BORDERS = { ...Object.fromEntries(LINES.map((name) => [name, ''])), middle: '  ' };

/** cli-table3 takes about half a millisecond a row. A long table whose characters are all one column wide is padded here. */
const LONG = 100;
const NOT_NARROW = /[^\x1b\x20-\x7e]/;

function padded(rows: readonly string[][]): string[] {
  const lengths = rows.map((row) => row.map(visibleLength));
  const widths: number[] = [];
  for (const row of lengths) row.forEach((length, column) => (widths[column] = Math.max(widths[column] ?? 0, length)));
  return rows.map((row, index) =>
    row.map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - (lengths[index]?.[column] ?? 0))).join('  '),
  );
}

function laidOut(rows: readonly string[][]): string[] {
  const table = new Table({
    chars: NO_BORDERS,
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
  });
  for (const row of rows) table.push(row);
  return table.toString().split('\n');
}

/** Aligned columns with no borders. Cells may be painted. */
export function renderTable(rows: readonly string[][], indent: number = 0): string {
  const lines = rows.length > LONG && !NOT_NARROW.test(rows.flat().join('')) ? padded(rows) : laidOut(rows);
  return lines.map((line) => (' '.repeat(indent) + line).trimEnd()).join('\n');
}
