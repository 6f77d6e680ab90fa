import { expect, test } from 'vitest';
import { kplan, kplanJson } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';

test('catalog show gives the components at each accepted version', () => {
  const { json } = kplanJson(scratch(), ['catalog', 'show', 'master']);
  expect(json.components['1.35.8']).toMatchObject({ etcd_version: '3.6.14', coredns_version: '1.12.4' });
  expect(json.components['1.36.4']).toMatchObject({ etcd_version: '3.6.14', coredns_version: '1.14.2' });
});

test.each([['list'], ['show v2.31.0']])('catalog %s fits 80 columns', (command) => {
  const { status, stdout } = kplan(scratch(), ['catalog', ...command.split(' ')]);
  expect([status, stdout.split('\n').filter((line) => line.length > 80)]).toEqual([0, []]);
  expect(stdout).toMatch(/v2\.31\.0.*2026-04-24/);
});
