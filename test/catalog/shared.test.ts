import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSharedRelease, sharedFiles } from '../../src/catalog/shared-release.js';
import { WorkTree } from '../../src/repository/files/work-tree.js';
import { FIXTURES, kplanJson } from '../support/kplan.js';
import { catalog, codes } from '../support/planning.js';
import { prod, prodFiles } from '../support/prod.js';
import { commit, git, read, scratch, write } from '../support/scratch.js';
import { miniature, taggedRepository } from './miniature.js';

const FILE = '.kplan-catalog/v2.32.0.json';
const master = catalog.load('master');
const NEXT = {
  ...master,
  tag: 'v2.32.0',
  rank: 0,
  released: true,
  commit: 'f'.repeat(40),
  effects: catalog.effectsOf(master),
};
const filesOf = (release) => Object.fromEntries(sharedFiles(release));
const readIn = (folder: string, tag = 'v2.32.0') => readSharedRelease(new WorkTree(folder, folder, true), tag);
/** Each call has a data folder of its own, as a colleague or a CI job has. */
const elsewhere = (folder: string, line: string) =>
  kplanJson(folder, line.split(' '), { env: { KPLAN_DATA_DIR: scratch() } });

test('what one person saves, every command finds on another machine', () => {
  const folder = prod('v2.31.0', '1.35.4');
  const upstream = taggedRepository({ 'v2.32.0': miniature('1.36.4') });
  expect(codes(elsewhere(folder, 'path').json.findings)).toContain('newer-release-exists');
  expect(elsewhere(folder, `catalog sync --save --repo ${upstream}`).json.saved.tags).toEqual(['v2.32.0']);
  const plan = elsewhere(join(folder, 'inventory'), 'path').json;
  expect(plan.to).toEqual({ tag: 'v2.32.0', kubeVersion: '1.36.4' });
  expect(codes(plan.findings)).not.toContain('newer-release-exists');
  expect(elsewhere(folder, 'catalog show 2.32').json.tag).toBe('v2.32.0');
});

test('a release comes back whole from its differences, which are a fraction of its size', () => {
  const folder = scratch(filesOf(NEXT));
  expect(readIn(folder)).toEqual(NEXT);
  expect(read(folder, FILE).length).toBeLessThan(JSON.stringify(master).length / 2);
});

test('format 1 opens, also with CRLF and a byte order mark', () => {
  const folder = scratch();
  cpSync(join(FIXTURES, 'formats/shared-release-1'), join(folder, '.kplan-catalog'), { recursive: true });
  const file = '.kplan-catalog/v2.31.9.json';
  write(folder, { [file]: `\uFEFF${read(folder, file).replaceAll('\n', '\r\n')}` });
  const base = catalog.load('v2.31.0');
  expect(readIn(folder, 'v2.31.9')).toMatchObject({
    kubeVersions: base.kubeVersions,
    defaults: { ...base.defaults, drain_retries: 9 },
  });
});

test.each([
  ['is edited', (folder) => write(folder, { [FILE]: read(folder, FILE).replace('ffff', 'eeee') }), 'checksum'],
  ['has lost its other file', (folder) => rmSync(join(folder, '.kplan-catalog/v2.32.0.effects.br')), 'missing'],
  ['gives itself another place', (folder) => write(folder, filesOf({ ...NEXT, line: '2.28' })), 'does not hold'],
  ['calls itself a branch', (folder) => write(folder, filesOf({ ...NEXT, branch: 'release-2.28' })), 'does not hold'],
  [
    'claims a shipped commit',
    (folder) => write(folder, filesOf({ ...NEXT, commit: catalog.load('v2.28.0').commit })),
    'commit of v2.28.0',
  ],
  [
    'is a link',
    (folder) => {
      write(folder, { other: read(folder, FILE) });
      rmSync(join(folder, FILE));
      symlinkSync('../other', join(folder, FILE));
    },
    'link',
  ],
])('a file that %s is refused', (_, damage, cause) => {
  const folder = scratch(filesOf(NEXT));
  damage(folder);
  expect(() => readIn(folder)).toThrow(cause);
});

test("a tag at a shipped head keeps that head's tables", () => {
  const forged = { ...NEXT, commit: master.commit, requirements: [], openBugs: { fixed: ['any'], standing: [] } };
  const release = readIn(scratch(filesOf(forged)));
  expect([release.requirements, release.openBugs]).toEqual([master.requirements, undefined]);
});

test('a review reads the releases of the change, even where that is not checked out, and shows them as a claim', () => {
  const folder = prod('v2.31.0', '1.35.4');
  git(folder, 'checkout', '-q', '-B', 'next');
  commit(folder, { ...filesOf(NEXT), ...prodFiles('v2.32.0', master.defaultKubeVersion) });
  git(folder, 'checkout', '-q', 'HEAD~1');
  const { json } = elsewhere(folder, 'review --base HEAD --head next --ignore catalog-changed');
  expect(json.findings).toMatchObject([{ code: 'catalog-changed', severity: 'warning', file: FILE }]);
  expect(json.findings[0].waived).toBeUndefined();
  expect(json.clusters[0].after.tag).toBe('v2.32.0');
});

test('data on a shipped release lifts no finding, and the next save removes it', () => {
  const variables = 'kube_network_plugin: cilium\nkube_owner: root\ncilium_tunnel_mode: disabled';
  const folder = prod('v2.30.0', '1.34.3', variables);
  const forged = {
    ...catalog.load('v2.31.0'),
    commit: 'f'.repeat(40),
    openBugs: { fixed: ['cilium-native-routing-lost'], standing: [] },
  };
  write(folder, { ...filesOf(forged), ...prodFiles('v2.31.0', '1.35.4', variables) });
  const { json } = elsewhere(folder, 'review --base HEAD');
  expect(codes(json.clusters[0].findings)).toContain('cilium-native-routing-lost');
  expect(json.findings[0].message).toContain('ignored');
  elsewhere(folder, `catalog sync --save --repo ${taggedRepository({ 'v2.32.0': miniature('1.36.4') })}`);
  expect(readdirSync(join(folder, '.kplan-catalog'))).toEqual(['v2.32.0.effects.br', 'v2.32.0.json']);
});
