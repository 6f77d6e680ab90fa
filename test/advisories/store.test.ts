import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseExported, storeExported } from '../../src/advisories/carry.js';

import { loadProjectData, readStored, shipped, storedFile, storeProjectData } from '../../src/advisories/store.js';
import { scratch } from '../support/scratch.js';

const fixture = (name: string) => readFileSync(new URL(`../fixtures/advisories/${name}`, import.meta.url), 'utf8');
const STORED = fixture('stored-vulnerabilities-1.json');
const withDate = (asOf: string) => ({ ...shipped('vulnerabilities'), asOf });

test('format 1 is read, and written again the same', () => {
  const dates = fixture('stored-end-of-life-1.json');
  const folder = scratch({ 'projects/vulnerabilities.json': STORED, 'projects/end-of-life.json': dates });
  const again = scratch();
  for (const kind of ['vulnerabilities', 'endOfLife'] as const)
    storeProjectData(again, kind, loadProjectData(folder, kind));
  expect(readFileSync(storedFile(again, 'vulnerabilities'), 'utf8')).toBe(STORED);
  expect(readFileSync(storedFile(again, 'endOfLife'), 'utf8')).toBe(dates);
});

test('the newer of the shipped and the stored is loaded', () => {
  const folder = scratch();
  expect(loadProjectData(folder, 'vulnerabilities')).toEqual(shipped('vulnerabilities'));
  storeProjectData(folder, 'vulnerabilities', withDate('2020-01-01'));
  expect(loadProjectData(folder, 'vulnerabilities').asOf).toBe(shipped('vulnerabilities').asOf);
  storeProjectData(folder, 'vulnerabilities', withDate('2090-01-01'));
  expect(loadProjectData(folder, 'vulnerabilities').asOf).toBe('2090-01-01');
});

test.each([
  ['', 'damaged-catalog'],
  ['null', 'damaged-catalog'],
  [STORED.slice(0, 100), 'damaged-catalog'],
  [STORED.replace('high', 'low'), 'damaged-catalog'],
  [fixture('stored-end-of-life-1.json'), 'damaged-catalog'],
  ['{"formatVersion":2}', 'newer-format'],
])('bad file %# is an error that names it', (text, code) => {
  const folder = scratch({ 'projects/vulnerabilities.json': text });
  const message = expect.stringContaining(storedFile(folder, 'vulnerabilities'));
  expect(() => loadProjectData(folder, 'vulnerabilities')).toThrow(expect.objectContaining({ code, message }));
});

test('a folder that cannot be written is an error', () => {
  const folder = scratch({ projects: 'a file' });
  const error = expect.objectContaining({ code: 'unwritable-catalog' });
  expect(() => storeProjectData(folder, 'vulnerabilities', withDate('2090-01-01'))).toThrow(error);
});

test('stored data is carried to another folder, unless that has newer', () => {
  const [from, to] = [scratch(), scratch()];
  storeProjectData(from, 'vulnerabilities', withDate('2090-01-01'));
  const carried = parseExported(
    JSON.parse(JSON.stringify({ vulnerabilities: readStored(from, 'vulnerabilities') })),
    'export.json',
  );
  expect(storeExported(to, carried)).toEqual(['vulnerabilities']);
  expect(storeExported(to, { vulnerabilities: withDate('2089-01-01') })).toEqual([]);
  expect(readStored(to, 'vulnerabilities')).toEqual(withDate('2090-01-01'));
});

test.each([
  [null],
  [{ vulnerabilities: { asOf: '2090-01-01', projects: {} } }],
  [{ vulnerabilities: withDate('soon') }],
  [{ endOfLife: { asOf: '2090-01-01', projects: { etcd: { '3.5': true } } } }],
])('bad export %# is refused', (value) => {
  expect(() => parseExported(value, 'export.json')).toThrow('export.json is damaged');
});
