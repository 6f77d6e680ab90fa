import Table from 'cli-table3';

const LINES = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((corner) => side + corner),
);
const NO_BORDERS = { ...Object.fromEntries(LINES.map((name) => [name, ''])), middle: '  ' };

/** Aligned columns with no borders. Cells may be painted. */
export function renderTable(rows: readonly string[][], indent: number = 0): string {
  const table = new Table({
    chars: NO_BORDERS,
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
  });
  for (const row of rows) table.push(row);
  return table
    .toString()
    .split('\n')
    .map((line) => (' '.repeat(indent) + line).trimEnd())
    .join('\n');
}
