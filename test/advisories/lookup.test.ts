import { expect, test } from 'vitest';
import { affecting, endOfLifeOf, rangesOf, sideOf } from '../../src/advisories/lookup.js';
import type { KubernetesRange } from '../../src/knowledge/projects.js';
import { entry, imported, record, RUNC } from './records.js';

const data = imported([record('GO-1', [entry(RUNC, '0 1.0.0-rc10 1.2.0 1.2.8 1.4.0')])]);

test.each([
  ['1.0.0-rc9', ['1.0.0-rc10']],
  ['1.0.0~rc92', []],
  ['1.2.0-rc.1', ['1.2.8']],
  ['v1.2.7', ['1.2.8']],
  ['1.2.7+k3s1', ['1.2.8']],
  ['1.2.8-rc.1', ['1.2.8']],
  ['1.2.8-1', []],
  ['1.2.8-0ubuntu1~22.04', []],
  ['1.10.0', [undefined]],
  ['1.2', undefined],
  ['1.2.x', undefined],
  ['latest', undefined],
  ['', undefined],
])('runc %j is fixed in %j', (version, fixes) => {
  expect(affecting(data, 'runc', version)?.map(({ fixedIn }) => fixedIn)).toEqual(fixes);
});

test('no data is not the same as none', () => {
  expect(affecting(data, 'etcd', '3.5.0')).toEqual([]);
  expect(affecting(data, 'rook', '1.0.0')).toBeUndefined();
  expect(affecting(data, 'constructor', '1.0.0')).toBeUndefined();
});

test.each([
  ['a', '1.10.3', { cycle: '1.10', date: null }],
  ['a', '1.9.0', { cycle: '1.9', date: '2020-01-01' }],
  ['a', '1.2.0', { cycle: '1.2', date: '2020-01-01', orEarlier: true }],
  ['a', '1.11.0', undefined],
  ['a', '1', undefined],
  ['a', 'latest', undefined],
  ['b', '8.10', { cycle: '8', date: '2040-01-01' }],
  ['b', '7', undefined],
  ['c', '1.0', undefined],
])('end of life of %s %s', (project, version, result) => {
  const projects = { a: { '1.10': null, '1.9': '2020-01-01' }, b: { 8: '2040-01-01' } };
  expect(endOfLifeOf({ asOf: '2030-01-01', projects }, project, version)).toEqual(result);
});

test('a later row of a minor replaces an earlier one of its kind', () => {
  const first: KubernetesRange = { version: '1.1', min: '1.9', max: '1.30', kind: 'tested', url: '' };
  const later: KubernetesRange = { ...first, since: '1.1.10', max: '1.31' };
  const required: KubernetesRange = { version: '1.1', min: '1.8', kind: 'required', url: '' };
  const ranges = { asOf: '', projects: { a: [first, required, later] } };
  expect(rangesOf(ranges, 'a', '1.1')).toEqual({ tested: first, required });
  expect(rangesOf(ranges, 'a', 'v1.1.9')).toEqual({ tested: first, required });
  expect(rangesOf(ranges, 'a', '1.1.10-1')).toEqual({ tested: later, required });
  expect(rangesOf(ranges, 'a', '1.10.0')).toBeUndefined();
  expect(['1.8.9', 'v1.30.14', '1.31'].map((each) => sideOf(first, each))).toEqual(['below', 'within', 'above']);
});
