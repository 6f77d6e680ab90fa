import { expect, test } from 'vitest';
import { formatRecord } from '../../src/repository/record/format-record.js';
import { parseRecord } from '../../src/repository/record/record-file.js';
import { read } from '../support/files.js';
import { FIXTURES } from '../support/kplan.js';

const TEXT = read(FIXTURES, 'formats/record-1.yaml');
const STATE = { tag: 'v2.29.1', kubeVersion: '1.33.7' };

test('version 1 opens, and is written the same in any order', () => {
  const record = parseRecord(TEXT, 'record');
  expect(record.get('prod')).toMatchObject({
    commit: '123456789012',
    componentPins: { runc_version: '1.10' },
    prepared: { kind: 'upgrade', ...STATE },
  });
  expect(formatRecord(undefined, new Map([...record].reverse()))).toBe(TEXT.replace('version: 1', 'version: 3'));
  expect(formatRecord(TEXT, record)).toBe(TEXT.replace('version: 1', 'version: 3'));
});

test.each([2, 3])('version %i is written as it is read', (version) => {
  const text = read(FIXTURES, `formats/record-${version}.yaml`);
  const written = text.replace(`version: ${version}`, 'version: 3');
  expect(formatRecord(undefined, parseRecord(text, 'record'), ['lab', 'prod', 'staging'])).toBe(written);
  expect(formatRecord(text, parseRecord(text, 'record'))).toBe(written);
});

test('an update keeps other clusters, comments, unknown fields and line endings', () => {
  const text = `${TEXT}    later: 1.30 # kept\nnotes: x\n`.replaceAll('\n', '\r\n');
  const updated = formatRecord(text, new Map([['prod', STATE]]));
  expect(updated).toContain('    kubeVersion: 1.33.7\r\n    later: 1.30 # kept\r\nnotes: x\r\n');
  expect(Object.fromEntries(parseRecord(updated, 'record'))).toEqual({ lab: STATE, prod: STATE });
});

test.each(['1.30', '007', 'true', 'a: b', '__proto__', 'two\nlines'])('a cluster can be called %j', (name) => {
  const updates = new Map([[name, STATE]]);
  expect(parseRecord(formatRecord(formatRecord(undefined, updates), updates), 'record')).toEqual(updates);
});

test.each([
  ['', 'record:1 is damaged: it has no format version'],
  ['version: 1\nclusters: [', 'not valid YAML'],
  ['version: 1\n', 'clusters must list'],
  [TEXT.replace('1.32.8', '1.32'), 'record:10 is damaged: prod has no kubeVersion'],
  [TEXT.replace('lab:', 'prod:'), 'it has a duplicate key'],
  [`${TEXT}<<<<<<< HEAD\n`, 'merge-conflict marker'],
  [TEXT.replace('version: 1', 'version: 4'), 'Upgrade kplan'],
  [`${TEXT}    history: [{at: soon, tag: v2.28.1, kubeVersion: 1.32.8}]\n`, 'at must be a time'],
  [`${TEXT}    inventory: {objects: {../x: none}}\n`, 'objects has an entry that kplan did not write'],
  [`${TEXT}    inventory: {objects: {x: 'tree:--all'}}\n`, 'objects has an entry that kplan did not write'],
])('damage is named', (text, message) => {
  expect(() => parseRecord(text, 'record')).toThrow(message);
});
