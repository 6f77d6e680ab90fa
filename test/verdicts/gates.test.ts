import { describe, expect, test, vi } from 'vitest';
import { list, node, pod } from '../cluster/objects.js';
import { write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { encrypted, nodesAt, outside, prod } from '../support/prod.js';
import { scratch } from '../support/scratch.js';

const NO_BUDGETS = JSON.stringify({ kind: 'PodDisruptionBudgetList', items: [] });
const bare = (objects: object[]) =>
  list([...['cp1', 'w1', 'w2'].map((name) => node(name, { version: '1.32.8' })), ...objects]) +
  JSON.stringify({ serverVersion: { gitVersion: 'v1.32.8' } });

describe.each([
  ['preflight', 'budgets', bare([pod('web-1', 'w1')])],
  ['preflight', 'pods', bare([]) + NO_BUDGETS],
  ['verify', 'nodes', list([pod('web-1', 'w1')]) + JSON.stringify({ serverVersion: { gitVersion: 'v1.32.8' } })],
])('%s without %s', (command, _, snapshot) => {
  test('prints its result, exits 2, and names a waiver that works', async () => {
    const [folder, line] = [prod('v2.28.1', '1.32.8'), `${command} --snapshot ${outside(snapshot)}`];
    const { status, outcome, stderr } = await judge(folder, line);
    expect([status, outcome]).toEqual([2, 'incomplete']);
    const waived = await judge(folder, `${line} ${stderr.match(/--ignore [\w-]+/g).join(' ')}`);
    expect([waived.status, waived.outcome]).toEqual([0, 'pass']);
  });
});

test("the API server's empty list shows that there is no budget, and a saved snapshot keeps the difference", async () => {
  const folder = prod('v2.28.1', '1.32.8');
  const outcomeOf = async (text: string) => {
    const saved = outside((await run(folder, `snapshot --snapshot ${outside(text)}`)).stdout);
    return (await judge(folder, `preflight --snapshot ${saved}`)).outcome;
  };
  const text = bare([pod('web-1', 'w1')]);
  expect([await outcomeOf(text), await outcomeOf(text + NO_BUDGETS)]).toEqual(['incomplete', 'pass']);
});

test.each([
  ['status', 'kplan_cluster'],
  [`preflight --snapshot SNAPSHOT`, 'kplan_preflight'],
])('the metrics of %s count no blockers where one may hide', async (command, prefix) => {
  const folder = prod('v2.28.1', '1.32.8');
  const line = `${command.replace('SNAPSHOT', outside(nodesAt('1.32.8')))} --format prometheus`;
  const gauges = async () =>
    (await run(folder, line)).stdout.match(new RegExp(`^${prefix}_(?:blockers|incomplete).*`, 'gm'));
  expect(await gauges()).toEqual([`${prefix}_blockers{cluster="prod"} 0`, `${prefix}_incomplete{cluster="prod"} 0`]);
  write(folder, { 'inventory/prod/group_vars/all.yml': encrypted('helm_version: 3.1.0') });
  expect(await gauges()).toEqual([`${prefix}_incomplete{cluster="prod"} 1`]);
});

describe('audit', () => {
  const versionsOf = ({ components }, project: string) =>
    components.filter(({ name }) => name === project).map(({ version }) => version);

  test.each([
    ['containerd', 'containerd_version: 2.0.7', ['2.0.7', '2.2.3']],
    ['kubernetes', 'kube_version: 1.34.3', ['1.34.3', '1.35.4']],
  ])('covers each %s that a host has', async (project, line, versions) => {
    const folder = prod('v2.31.0', '1.35.4', '', { 'inventory/prod/host_vars/w2.yml': line });
    expect(versionsOf((await judge(folder, 'audit')).json, project)).toEqual(versions);
  });

  test.each([
    ['ingress-nginx@4.11.0', 'incomplete'],
    ['coredns@1.39.0', 'incomplete'],
    ['coredns@1.12.0', 'pass'],
  ])('--component %s is %s', async (component, outcome) => {
    expect((await judge(prod('v2.31.0', '1.35.4'), `audit --component ${component}`)).outcome).toBe(outcome);
  });

  test.each(['', '--component runc@1.1.11'])('gives each SARIF result a file: %s', async (flags) => {
    const { results } = JSON.parse((await run(prod('v2.28.1', '1.32.8'), `audit --format sarif ${flags}`)).stdout)
      .runs[0];
    expect(new Set(results.map(({ locations }) => typeof locations[0].physicalLocation.artifactLocation.uri))).toEqual(
      new Set(['string']),
    );
  });
});

test.each([
  ['HEAD', 'pass'],
  ['main', 'error nothing-compared'],
])('in a hook in CI, a clean checkout against %s is %s', async (base, outcome) => {
  vi.stubEnv('CI', 'true').stubEnv('PRE_COMMIT', '1');
  expect((await judge(prod('v2.28.1', '1.32.8'), `review --base ${base}`)).outcome).toBe(outcome);
});

test.each([
  ['1.32.8', []],
  ['1.31.9', ['component-mismatch']],
])('verify with kube-proxy at %s', async (version, blockers) => {
  const proxy = pod('kube-proxy-a', 'w1', {
    namespace: 'kube-system',
    image: `images.example.test/kube-proxy:v${version}`,
  });
  const snapshot = outside(nodesAt('1.32.8', undefined, [proxy]));
  expect((await judge(prod('v2.28.1', '1.32.8'), `verify --snapshot ${snapshot}`)).blockers).toEqual(blockers);
});

test('preflight with a release and no inventory asks about the cluster alone', async () => {
  const { status, outcome } = await judge(
    scratch(),
    `preflight --from-tag v2.28.1 --snapshot ${outside(nodesAt('1.32.8'))}`,
  );
  expect([status, outcome]).toEqual([0, 'pass']);
});
