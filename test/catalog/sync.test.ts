import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { readStored, storeRelease } from '../../src/catalog/store.js';
import { read, write } from '../support/files.js';
import { FIXTURES, KPLAN, kplan, kplanJson } from '../support/kplan.js';
import { scratch, scratchRepository } from '../support/scratch.js';
import { miniature, taggedRepository } from './miniature.js';

const NEWER = { 'v2.40.0': miniature('1.44.1'), 'v2.40.1': miniature('1.44.2') };

function user() {
  const data = scratch();
  const env = { KPLAN_DATA_DIR: data };
  return {
    data,
    run: (...args: string[]) => kplan(data, ['catalog', ...args], { env }),
    json: (...args: string[]) => kplanJson(data, ['catalog', ...args], { env }).json,
  };
}

test.each(['', 'file://'])('sync from "%sFOLDER" adds the tags that are lacking, once', (scheme) => {
  const { run, json } = user();
  const repository = scheme + taggedRepository(NEWER);
  expect(run('show', 'v2.40.1')).toMatchObject({ status: 2, stderr: expect.stringContaining('kplan catalog sync') });
  expect(json('sync', '--repo', repository)).toMatchObject({ added: ['v2.40.0', 'v2.40.1'], findings: [] });
  expect(json('show', '2.40')).toMatchObject({
    tag: 'v2.40.1',
    kubeVersions: { amd64: ['1.44.0', '1.44.2'], arm64: [] },
    components: { '1.44.2': { etcd_version: '3.7.0', helm_version: '4.1.0', cilium_version: null } },
  });
  expect(json('sync', '--all', '--repo', repository)).toMatchObject({ added: [], known: 2, findings: [] });
});

test('a tag that cannot be read is reported with the reason, and the others are kept', () => {
  const { json } = user();
  const odd = miniature('1.44.1', "coredns_version: '{{ kube_version | new_filter }}'");
  const result = json(
    'sync',
    '--repo',
    taggedRepository({ 'v2.31.0': odd, 'v2.40.0': odd, 'v2.40.1': NEWER['v2.40.1'] }),
  );
  expect(result.added).toEqual(['v2.40.1']);
  expect(result.findings).toMatchObject([
    { code: 'tag-differs', message: expect.stringContaining('v2.31.0') },
    { code: 'tag-unreadable', message: expect.stringMatching(/v2\.40\.0.*coredns_version.*new_filter/) },
  ]);
});

test('two syncs at once lose nothing', async () => {
  const { data, json } = user();
  const repositories = [taggedRepository(NEWER), taggedRepository({ ...NEWER, 'v2.41.0': miniature('1.45.0') })];
  const env = { ...process.env, KPLAN_DATA_DIR: data };
  await Promise.all(
    repositories.map((repo) =>
      promisify(execFile)(process.execPath, [KPLAN, 'catalog', 'sync', '--repo', repo], { env }),
    ),
  );
  expect(readdirSync(join(data, 'releases'))).toEqual(['v2.40.0.json', 'v2.40.1.json', 'v2.41.0.json']);
  expect(json('list').releases.at(-1).tag).toBe('v2.41.0');
});

const STORED = 'releases/v2.40.0.json';
const stored = () => read(FIXTURES, 'formats/synced-release-1.json');

test('the first stored format still opens', () => {
  const { data, json } = user();
  write(data, { [STORED]: stored() });
  expect(json('show', 'v2.40.0').components['1.44.1'].etcd_version).toBe('3.7.0');
});

test('a release that an older kplan synced is read again, for what its variables reach', () => {
  const { data, json } = user();
  const repository = taggedRepository(NEWER);
  json('sync', '--repo', repository);
  const { effects, ...release } = readStored(data, 'v2.40.0');
  storeRelease(data, release);
  expect(json('sync', '--repo', repository)).toMatchObject({ added: ['v2.40.0'], findings: [] });
  expect(readStored(data, 'v2.40.0').effects).toEqual(effects);
});

test.each([
  ['cut short', (text: string) => text.slice(0, 99)],
  ['changed', (text: string) => text.replace('3.7.0', '3.7.1')],
  ['something else', () => 'null'],
])('a stored release that is %s is named, and the next sync repairs it', (_, damage) => {
  const { data, run } = user();
  write(data, { [STORED]: damage(stored()) });
  expect(run('list')).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(`${STORED} is damaged`) });
  expect(run('sync', '--repo', taggedRepository(NEWER)).status).toBe(0);
  expect(run('list').stdout).toContain('v2.40.0');
});

test('a newer format is refused and left as it is', () => {
  const { data, json } = user();
  write(data, { [STORED]: '{"formatVersion": 2}' });
  expect(json('sync', '--repo', taggedRepository(NEWER)).error.code).toBe('newer-format');
  expect(read(data, STORED)).toBe('{"formatVersion": 2}');
});

test('what is no Kubespray repository is refused, and nothing is written', () => {
  const { data, json } = user();
  const code = (repository: string) => json('sync', `--repo=${repository}`).error.code;
  expect(code('--quiet')).toBe('usage');
  expect(code(join(data, 'missing'))).toBe('unreadable-repository');
  expect(code(`file://${data}/missing`)).toBe('unreadable-repository');
  expect(code(scratch())).toBe('unreadable-repository');
  expect(code(scratchRepository())).toBe('no-release-tags');
  expect(readdirSync(data)).toEqual([]);
});

test('a missing git is named', () => {
  const empty = scratch();
  const { json } = kplanJson(empty, ['catalog', 'sync', '--repo', empty], { env: { PATH: empty } });
  expect(json.error.code).toBe('missing-program');
});
