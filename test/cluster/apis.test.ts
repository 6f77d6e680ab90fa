import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readAuditLogs } from '../../src/features/preflight/apis/audit-log.js';
import { evidenceInCluster, removedApiFindings } from '../../src/features/preflight/apis/findings.js';
import { readManifests } from '../../src/features/preflight/apis/manifests.js';
import { parseRequestedApis } from '../../src/live/apis/metric.js';
import { findRemovedApi, listingsForRemovals } from '../../src/live/apis/removed.js';
import { readSnapshotFiles } from '../../src/live/snapshot/file.js';
import { read } from '../support/files.js';
import { FIXTURES } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { helmRelease, snapshotOf } from './objects.js';

const RECORDED = join(FIXTURES, 'cluster/apis');
const TO_1_25 = { now: '1.24.3', runs: ['1.25.6', '1.26.5'] };
const CRON_JOB = 'apiVersion: batch/v1beta1\nkind: CronJob\nmetadata:\n  name: nightly\n';

describe('objects', () => {
  test.each([
    ['objects.json', ['restricted last-applied']],
    ['objects-after-upgrade.json', []],
  ])('the recorded %s', async (file, more) => {
    const { apiWrites } = await readSnapshotFiles([join(RECORDED, file)]);
    expect(apiWrites.map(({ name, source }) => `${name} ${source}`)).toEqual([
      'applied-old last-applied',
      'created-old managed-fields',
      'ssa-old managed-fields',
      'old-empty-selector last-applied',
      ...more,
    ]);
  });

  const old = (manager) => ({ manager, apiVersion: 'batch/v1beta1', time: '2024-01-01T00:00:00Z' });
  const current = (manager, year = 2025) => ({ manager, apiVersion: 'batch/v1', time: `${year}-01-01T00:00:00Z` });

  test.each([
    [[old('kube-controller-manager')], 0],
    [[old('operator'), current('operator')], 0],
    [[old('operator'), current('operator', 2023)], 1],
    [[old('operator'), current('kubectl-client-side-apply')], 1],
    [[old('kubectl-create'), current('kubectl-client-side-apply')], 0],
    [[old('kubectl-create'), current('kubectl-label')], 1],
  ])('managedFields %j', (managedFields, count) => {
    expect(snapshotOf([{ kind: 'CronJob', metadata: { name: 'a', managedFields } }]).apiWrites).toHaveLength(count);
  });

  test('a kind without a successor is found by being there, and no other', () => {
    const { apiWrites } = snapshotOf([
      { apiVersion: 'policy/v1beta1', kind: 'PodSecurityPolicy', metadata: { name: 'a' } },
      { apiVersion: 'batch/v1beta1', kind: 'CronJob', metadata: { name: 'b' } },
    ]);
    expect(apiWrites).toMatchObject([{ name: 'a', source: 'stored' }]);
  });

  test("only a Helm release's deployed revision counts, and a damaged one is a gap", () => {
    const damaged = { ...helmRelease('broken', ''), data: { release: 'AAAA' } };
    const snapshot = snapshotOf([
      helmRelease('jobs', `---\n# Source: a.yaml\n${CRON_JOB}`),
      helmRelease('jobs', CRON_JOB, { status: 'superseded' }),
      damaged,
    ]);
    expect(snapshot.apiWrites).toEqual([
      {
        apiVersion: 'batch/v1beta1',
        kind: 'CronJob',
        namespace: 'default',
        name: 'nightly',
        source: 'helm',
        by: 'jobs',
      },
    ]);
    expect(snapshot.gaps).toMatchObject([{ part: 'helm' }]);
  });

  test('a kind is listed through the served version that lasts longest', () => {
    const group = 'flowcontrol.apiserver.k8s.io';
    const listings = listingsForRemovals('1.31.4', [`${group}/v1beta3`, `${group}/v1`, 'batch/v1']);
    expect(listings.map(({ kind, apiVersions }) => `${kind} ${apiVersions[0]}`)).toEqual([
      `FlowSchema ${group}/v1`,
      `PriorityLevelConfiguration ${group}/v1`,
    ]);
  });
});

test.each([
  [{ now: '1.24.3', runs: ['1.25.6'] }, 'blocker', /this run/],
  [{ now: '1.23.7', runs: ['1.24.6', '1.25.6'] }, 'warning', /run 2/],
  [{ now: '1.23.7', runs: ['1.24.6'] }, 'warning', /after this plan/],
  [{ now: '1.25.6', runs: ['1.26.5'] }, 'warning', /was removed in 1.25/],
])('a removal with %j is a %s', (versions, severity, timing) => {
  const use = { api: findRemovedApi('batch/v1beta1', 'CronJob'), source: 'last-applied', namespace: 'shop', name: 'a' };
  const [finding] = removedApiFindings([use], versions);
  expect(finding).toMatchObject({
    severity,
    message: expect.stringMatching(timing),
    remedy: expect.stringContaining('batch/v1,'),
  });
  expect(finding.message).toContain('shop/a');
});

test.each([
  ['metrics.txt', ['HorizontalPodAutoscaler', 'CronJob', 'PodDisruptionBudget']],
  ['metrics-controllers-only.txt', []],
])('the recorded %s', (file, kinds) => {
  const snapshot = { ...snapshotOf([]), requestedApis: parseRequestedApis(read(RECORDED, file)) };
  const { uses, notChecked } = evidenceInCluster(snapshot, TO_1_25, false, findRemovedApi);
  expect(uses.map(({ api }) => api.kind)).toEqual(kinds);
  expect(notChecked).toMatchObject([{ code: 'callers-not-checked' }]);
});

describe('audit logs', () => {
  const log = read(RECORDED, 'audit.log');
  const callers = ({ uses }) =>
    uses.map(({ client, api, calls }) => `${client.user} ${client.userAgent.split('/')[0]} ${api.kind} ${calls}`);

  test('the recorded clients', async () => {
    const evidence = await readAuditLogs([join(RECORDED, 'audit.log'), join(RECORDED, 'audit-after-upgrade.log')]);
    expect(callers(evidence)).toEqual([
      'ci-deployer kubectl CronJob 3',
      'ci-deployer kubectl PodDisruptionBudget 2',
      'ci-deployer kubectl PodSecurityPolicy 3',
      'ci-deployer old-dashboard HorizontalPodAutoscaler 1',
      'ci-deployer scanner CronJob 1',
      'ci-deployer missing CronJob 1',
      'reader forbidden CronJob 1',
      'ci-deployer watcher CronJob 1',
      'ci-deployer late CronJob 1',
    ]);
    expect(evidence.notChecked).toEqual([]);
  });

  test('gzip, and lines across chunks, with damaged lines counted', async () => {
    const folder = scratch({ rotated: gzipSync(`{"kind":\nnull\n${log.repeat(100)}\0\0`) });
    const evidence = await readAuditLogs([join(folder, 'rotated')]);
    expect(callers(evidence)[0]).toBe('ci-deployer kubectl CronJob 300');
    expect(evidence.notChecked[0].message).toMatch(/^3 damaged lines/);
  });

  test('an archive that is cut short gives what it has, and says so', async () => {
    const folder = scratch({ cut: gzipSync(log.repeat(100)).subarray(0, -200) });
    const evidence = await readAuditLogs([join(folder, 'cut')]);
    expect(evidence.uses).toHaveLength(8);
    expect(evidence.notChecked[0].message).toMatch(/cut short/);
  });

  test('endless distinct clients are folded into one', async () => {
    const event = JSON.parse(read(RECORDED, 'audit-after-upgrade.log'));
    const lines = Array.from({ length: 10_050 }, (_, index) =>
      JSON.stringify({ ...event, userAgent: `agent-${index}` }),
    );
    const { uses } = await readAuditLogs([join(scratch({ log: lines.join('\n') }), 'log')]);
    expect([uses.length, uses.at(-1).calls]).toEqual([10_001, 50]);
  });
});

describe('manifests', () => {
  const indent = (text, spaces) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
  const task = (body) => `- hosts: all\n  tasks:\n    - kubernetes.core.k8s:\n${indent(body, 8)}`;
  const reference =
    'apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nspec:\n  scaleTargetRef:\n    apiVersion: apps/v1beta1\n    kind: Deployment\n    name: a\n';
  const embedded = `apiVersion: v1\nkind: ConfigMap\ndata:\n  job: |\n${indent(CRON_JOB, 4)}`;

  test.each([
    ['documents', `apiVersion: batch/v1\nkind: CronJob\n---\n${CRON_JOB}`, [4]],
    ['CRLF, quotes and a comment', 'kind: "CronJob"\r\napiVersion: \'batch/v1beta1\' # old\r\n', [2]],
    ['a list', `apiVersion: v1\nkind: List\nitems:\n- ${indent(CRON_JOB, 2).trim()}\n`, [4]],
    ['a definition', task(`definition:\n${indent(CRON_JOB, 2)}`), [5]],
    ['a definition as text', task(`definition: |\n${indent(CRON_JOB, 2)}`), [5]],
    ['module arguments', task('api_version: batch/v1beta1\nkind: cronjob\nname: "{{ item }}"\nkey: !vault x\n'), [4]],
    ['a reference', reference, []],
    ['text in a ConfigMap', embedded, []],
    ['comments', CRON_JOB.replace(/^(?=.)/gm, '# '), []],
  ])('%s, also inside a template', async (_, text, lines) => {
    const folder = scratch({ 'a.yaml': text, 'b.yml.j2': `{% if wanted %}\n${text}{% endif %}\n` });
    const { uses, notChecked } = await readManifests([folder]);
    expect(uses.map(({ line }) => line)).toEqual([...lines, ...lines.map((line) => line + 1)]);
    expect(notChecked).toEqual([]);
  });

  const object = { kind: 'CronJob', metadata: { name: 'a', namespace: 'shop' }, apiVersion: 'batch/v1beta1' };

  test.each([
    ['JSON', JSON.stringify(object, undefined, '\t'), [{ line: 7, name: 'a', namespace: 'shop' }]],
    ['a JSON list on one line', JSON.stringify({ items: [object] }), [{ line: 1 }]],
    [
      'one JSON object after another',
      `${JSON.stringify(object)}\n${JSON.stringify(object)}\n`,
      [{ line: 1 }, { line: 2 }],
    ],
    [
      'a JSON template',
      '{\n  "apiVersion": "batch/v1beta1",\n{% if a %}\n  "kind": "CronJob",\n{% endif %}\n}',
      [{ line: 2 }],
    ],
    ['flow style', task('definition: {apiVersion: batch/v1beta1, kind: CronJob}\n'), [{ line: 4 }]],
    ['a templated name', CRON_JOB.replace('nightly', '{{ name }}-job'), [{ line: 1, name: undefined }]],
    ['a Jinja comment', `{#\n${CRON_JOB}#}\n`, []],
    [
      'a branch',
      '{% if new %}\napiVersion: batch/v1\n{% else %}\napiVersion: batch/v1beta1\n{% endif %}\nkind: CronJob\n',
      [{ line: 4, conditional: true }],
    ],
    ['a choice', `apiVersion: {{ 'batch/v1' if new else 'batch/v1beta1' }}\nkind: CronJob\n`, [{ conditional: true }]],
  ])('%s', async (_, text, expected) => {
    expect((await readManifests([join(scratch({ file: text }), 'file')])).uses).toMatchObject(expected);
  });

  test('a version that only a variable gives is not checked', async () => {
    const folder = scratch({ 'a.j2': 'apiVersion: {{ version }}\nkind: CronJob\n' });
    expect(await readManifests([folder])).toMatchObject({ uses: [], notChecked: [{ code: 'manifest-not-checked' }] });
  });

  test('a file is found once, by its own path, whatever links lead to it', async () => {
    const folder = scratch({ 'roles/job.yaml': CRON_JOB });
    symlinkSync('roles', join(folder, 'alias'));
    symlinkSync('..', join(folder, 'roles/up'));
    expect((await readManifests([folder])).uses).toMatchObject([{ file: join(folder, 'roles/job.yaml') }]);
  });

  test('a broken file is an error when named, and not checked when it lies in a folder', async () => {
    const folder = scratch({ 'bad.yaml': 'apiVersion: [\nb: }', 'other.j2': '[a]\nb = c', 'good.yaml': CRON_JOB });
    await expect(readManifests([join(folder, 'bad.yaml')])).rejects.toThrow(/bad.yaml:2 is not valid/);
    await expect(readManifests([join(folder, 'absent')])).rejects.toThrow(/does not exist/);
    expect(await readManifests([folder])).toMatchObject({ uses: [{ name: 'nightly' }], notChecked: [{}] });
  });
});
