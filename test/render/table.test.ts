import { expect, test } from 'vitest';
import { renderTable } from '../../src/render/table.js';

test('a long table is laid out like a short one', () => {
  const rows = [
    ['\x1b[1mname\x1b[22m', '', 'last'],
    ['a longer name', 'x', ''],
  ];
  const long = Array.from({ length: 100 }, () => rows).flat();
  expect(renderTable(long, 2)).toBe(Array(100).fill(renderTable(rows, 2)).join('\n'));
});
