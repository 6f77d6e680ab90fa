import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { importCatalog } from '../../src/features/catalog/carry.js';
import { attempt, KplanError } from '../../src/model/errors.js';
import { FIXTURES, kplanJson } from '../support/kplan.js';
import { catalogMayBeOld } from '../../src/plan/catalog-age.js';
import { catalog, clusterFiles, planIn } from '../support/planning.js';
import { read, scratch, write } from '../support/scratch.js';
import { miniature, taggedRepository } from './miniature.js';

const EXPORTED = read(FIXTURES, 'formats/exported-catalog-1.json');

function machine(files = {}) {
  const [folder, data] = [scratch(files), scratch()];
  return {
    folder,
    data,
    kplan: (line: string) => kplanJson(folder, line.split(' '), { env: { KPLAN_DATA_DIR: data } }).json,
  };
}

test('what one machine has synced, another plans with after an import', () => {
  const outside = machine();
  outside.kplan(`catalog sync --repo ${taggedRepository({ 'v2.32.0': miniature('1.36.4') })}`);
  expect(outside.kplan('catalog export out.json').releases).toEqual(['v2.32.0']);
  const inside = machine({ 'in.json': read(outside.folder, 'out.json') });
  expect(inside.kplan('catalog import in.json').added).toEqual(['v2.32.0']);
  expect(inside.kplan('catalog import in.json')).toMatchObject({ added: [], known: 1 });
  expect(inside.kplan('path --from-tag v2.31.0').to).toEqual({ tag: 'v2.32.0', kubeVersion: '1.36.4' });
});

test.each([
  ['as it was written', EXPORTED],
  [
    'with a byte order mark and CRLF',
    `\uFEFF${JSON.stringify(JSON.parse(EXPORTED), undefined, 2).replaceAll('\n', '\r\n')}`,
  ],
])('format 1 opens %s', (_, text) => {
  expect(machine({ 'in.json': text }).kplan('catalog import in.json').added).toEqual(['v2.40.0']);
});

test('a file that is cut short or changed imports nothing', () => {
  const { folder, data } = machine();
  vi.stubEnv('KPLAN_DATA_DIR', data);
  const damage = fc.tuple(fc.nat(EXPORTED.length - 3), fc.constantFrom('', '7', '"', '{', undefined));
  const property = fc.property(damage, ([at, character]) => {
    fc.pre(character !== EXPORTED[at]);
    write(folder, {
      'in.json': EXPORTED.slice(0, at) + (character === undefined ? '' : character + EXPORTED.slice(at + 1)),
    });
    const error = attempt(() => importCatalog(join(folder, 'in.json')), 'damaged-catalog', 'newer-format');
    expect(error).toBeInstanceOf(KplanError);
    expect(readdirSync(data)).toEqual([]);
  });
  fc.assert(property, { seed: 18, numRuns: Number(process.env.FUZZ_RUNS ?? 200) });
  vi.unstubAllEnvs();
});

test.each([
  [{}, /v2\.32\.0 has been out[^]*lacks it\.$/],
  [{ tag: 'master' }, /needs ansible-core 2\.19/],
  [{ tag: 'v2.30.0' }, undefined],
])('with the target %j, a plan says that a newer release exists: %s', async (target, words) => {
  const { findings } = await planIn(scratch(clusterFiles('kube_version: 1.33.7\n')), { fromTag: 'v2.29.1', target });
  expect(findings.find(({ code }) => code === 'newer-release-exists')?.message).toEqual(
    words && expect.stringMatching(words),
  );
});

test.each([
  ['2026-05-01', 'v2.31.0', 0],
  ['2026-12-29', 'v2.31.0', 1],
  ['2026-12-29', 'v2.30.0', 0],
])('with no release announced, on %s a plan to %s guesses at a newer one %d times', (today, tag, count) => {
  expect(catalogMayBeOld({ ...catalog, announced: undefined }, catalog.load(tag), today)).toHaveLength(count);
});

test('a synced release that needs ansible-core 2.19 gets booleans, and text in a file is a warning', () => {
  const config =
    'version: 1\nclusters:\n  - {name: prod, inventory: inventory/prod/hosts.ini, ansibleArgs: [-e, fast=true name=a]}\n';
  const { kplan } = machine({ ...clusterFiles("kube_version: 1.35.4\nslow: 'false'\n"), 'kplan.yaml': config });
  kplan(`catalog sync --repo ${taggedRepository({ 'v2.32.0': miniature('1.36.4', 'fast: false\nslow: true') })}`);
  const { runs } = kplan('path --from-tag v2.31.0');
  expect(runs[0].command.argv.slice(-2)).toEqual(['-e', '{"fast":true,"name":"a"}']);
  expect(runs[0].findings).toContainEqual(
    expect.objectContaining({ code: 'switch-is-text', variable: 'slow', line: 2 }),
  );
  const texts = JSON.stringify(kplan('runbook --from-tag v2.31.0 -- -e other=false').runs[0], undefined, 1).split('\n');
  const steps = texts.filter((text) => text.includes('upgrade-cluster.yml')).join();
  expect(steps).toMatch(/other\W+false/);
  expect(steps).not.toMatch(/(?:fast|other)=/);
  expect(kplan('path --from-tag v2.30.0 --from 1.34.3').runs[0].command.argv).toContain('fast=true name=a');
});
