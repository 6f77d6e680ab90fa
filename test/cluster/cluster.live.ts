import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../../src/model/package-root.js';
import { kubernetesPrograms, startControlPlane, TOOLS, until } from '../support/control-plane.js';
import { read } from '../support/files.js';
import { kplan, kplanJson } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { containers, helmRelease, node } from './objects.js';

// The tests share one cluster and run in order: the last two upgrade it and stop its etcd.

const OLD_API = 'flowcontrol.apiserver.k8s.io/v1beta3';
const FLOW_SCHEMA = {
  apiVersion: OLD_API,
  kind: 'FlowSchema',
  metadata: { name: 'old-flow' },
  spec: { priorityLevelConfiguration: { name: 'global-default' } },
};
const START = ['--from-tag', 'v2.27.0'];
const TO_1_32 = [...START, '--to-tag', 'v2.28.0'];

let plane;
const as = (user, args) => [...args, '--kubeconfig', plane.kubeconfigOf(user)];
const ask = (user, args, cwd = scratch()) => kplanJson(cwd, as(user, args), { env: plane.environment });
const codes = (items) => items.map(({ code }) => code);
const unread = ({ notChecked }) => notChecked.filter(({ code }) => code === 'cluster-not-read');

beforeAll(async () => {
  plane = await startControlPlane();
  const { gitVersion } = JSON.parse(await plane.kubectl(['get', '--raw', '/version']));
  const container = { ...containers()[0], args: ['hunter2'], env: [{ name: 'KEY', value: 'hunter2' }] };
  const release = (name) =>
    helmRelease(name, `apiVersion: ${OLD_API}\nkind: FlowSchema\n`, { config: { key: 'hunter2' } });
  await plane.create([
    ...['a', 'b'].map((name) => node(name, { version: gitVersion.slice(1) })),
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'tool' }, spec: { nodeName: 'a', containers: [container] } },
    // More than one page of them.
    ...Array.from({ length: 60 }, (_, index) => release(`chart-${index}`)),
  ]);
  const [, role] = /```yaml\n(.*?)```/s.exec(read(packageRoot, 'docs/preflight.md'));
  await plane.kubectl(['apply', '-f', '-'], role);
  await plane.kubectl(['create', 'clusterrolebinding', 'kplan', '--clusterrole=kplan', '--group=readers']);
});

afterAll(() => plane?.stop());

test("the manual's role reads everything, in pages, and the snapshot keeps no secret", () => {
  const cwd = scratch();
  const saved = ask('reader', ['snapshot', '--output', 'saved.json'], cwd);
  expect(saved.json).toMatchObject({ counts: { nodes: 2, pods: 1 }, notChecked: [] });
  expect(saved.stderr).toContain('Read 50 secrets so far');
  expect(read(cwd, 'saved.json')).not.toContain('hunter2');

  const live = ask('reader', ['preflight', ...TO_1_32]).json;
  expect(unread(live)).toEqual([]);
  expect(live.removedApis.map(({ source }) => source)).toEqual(Array(60).fill('helm'));
  const fromFile = kplanJson(cwd, ['preflight', ...TO_1_32, '--snapshot', 'saved.json']).json;
  expect({ ...fromFile, observed: live.observed }).toEqual(live);
});

test('a restricted account gives "not checked", and cannot advance the record', () => {
  const { json, status } = ask('restricted', ['preflight', ...TO_1_32]);
  expect([status, json.verdict, json.nodes]).toEqual([2, 'incomplete', []]);
  expect(unread(json).map(({ message }) => message)).toContain('The drains. This account is forbidden to read pods.');
  const cwd = scratch({ 'hosts.ini': '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\nb\n' });
  const verified = ask(
    'restricted',
    ['verify', '-i', 'hosts.ini', ...START, '--from', json.start.kubeVersion, '--record'],
    cwd,
  );
  expect([verified.status, verified.json.recorded, codes(verified.json.findings)]).toEqual([
    1,
    false,
    ['not-recorded'],
  ]);
});

test('verify catches a cordoned node', async () => {
  await plane.kubectl(['cordon', 'b']);
  const { json, status } = ask('reader', ['verify', ...START]);
  expect(status).toBe(1);
  expect(json.findings).toMatchObject([{ code: 'node-cordoned', severity: 'blocker', message: 'Still cordoned: b.' }]);
  await plane.kubectl(['uncordon', 'b']);
  expect(ask('reader', ['verify', ...START])).toMatchObject({ status: 0, json: { verdict: 'pass' } });
});

test('an unknown context is an error, even one that looks like an option', () => {
  const { json, status } = ask('reader', ['preflight', ...START, '--context=--help']);
  expect([status, json.error.code]).toEqual([2, 'cluster-unreachable']);
  expect(json.error.message).toContain('"--help" does not exist');
});

test('an object written through a beta API is found, with its client', async () => {
  const apply = as('deployer', ['apply', '-f', '-']);
  expect(spawnSync('kubectl', apply, { env: plane.environment, input: JSON.stringify(FLOW_SCHEMA) }).status).toBe(0);
  const { json, status } = ask('reader', ['preflight', ...TO_1_32, '--audit-log', plane.auditLog]);
  expect(status).toBe(1);
  expect(json.removedApis.filter(({ source }) => source !== 'helm')).toMatchObject([
    { apiVersion: OLD_API, name: 'old-flow', removedIn: '1.32', source: 'last-applied', run: 1 },
    { apiVersion: OLD_API, source: 'metric' },
    { apiVersion: OLD_API, source: 'audit-log', client: { user: 'deployer' } },
  ]);
});

test('promtool accepts the metrics', () => {
  const event = { objectRef: { apiGroup: 'batch', apiVersion: 'v1beta1', resource: 'cronjobs', namespace: 'a"\\\nb' } };
  const cwd = scratch({ 'audit.log': JSON.stringify(event) });
  const args = as('reader', ['preflight', ...TO_1_32, '--format', 'prometheus', '--audit-log', 'audit.log']);
  const { stdout } = kplan(cwd, args, { env: plane.environment });
  expect(stdout).toMatch(/^kplan_removed_api_objects\{.*namespace="default".*\} 60$/m);
  expect(stdout).toMatch(/^kplan_blocked_drains\{.*\} 0$/m);
  const checked = spawnSync(join(TOOLS, 'prometheus/usr/bin/promtool'), ['check', 'metrics'], {
    input: stdout,
    encoding: 'utf8',
  });
  expect(checked).toMatchObject({ status: 0, stderr: '' });
});

test('the audit log shows that kplan only read', () => {
  const events = read(plane.folder, 'audit.log')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const own = events.filter(({ user }) => ['reader', 'restricted'].includes(user.username));
  expect(new Set(own.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
});

test('a real restart at 1.32 takes that API away, and leaves the run half done', async () => {
  await plane.restart(kubernetesPrograms('1.32'));
  await expect(plane.kubectl(['get', '--raw', `/apis/${OLD_API}/flowschemas`])).rejects.toThrow(/NotFound/);
  const version = JSON.parse(await plane.kubectl(['get', '--raw', '/version'])).gitVersion.slice(1);
  const run = [...TO_1_32, '--to', version];

  const { json, status } = ask('reader', ['preflight', ...run]);
  expect([status, json.progress]).toEqual([0, 'partial']);
  expect(json.removedApis).toContainEqual(expect.objectContaining({ name: 'old-flow' }));
  expect(ask('reader', ['verify', ...run])).toMatchObject({ status: 1, json: { remainingNodes: ['a', 'b'] } });
});

test('an etcd that is down is a blocker', async () => {
  await plane.stopEtcd();
  await until('the API server to notice', () =>
    plane.kubectl(['get', '--raw', '/readyz']).then(
      () => false,
      () => true,
    ),
  );
  const { json, status } = ask('reader', ['preflight', '--from-tag', 'v2.28.0']);
  expect([status, json.findings[0].code]).toEqual([1, 'etcd-unhealthy']);
});
