import { expect, test } from 'vitest';
import * as logs from './logs.js';
import {
  ALL,
  cordon,
  diagnosed,
  DRAIN,
  fatal,
  HALF_WAY,
  ok,
  opening,
  play,
  recap,
  uncordon,
  upgrade,
  WORKERS,
} from './logs.js';
import { BUDGET, inventory, STATES } from './model.js';

const BROKEN = fatal('kubernetes/node : Enable kubelet', 'w2', { msg: 'odd' });
const AT_W2 = HALF_WAY + WORKERS + upgrade('w2') + BROKEN + recap(ALL, 'w2');
const playbookOf = (lines: string[]) => lines.find((line) => line.includes('upgrade-cluster.yml'));

test('a blocked drain leaves the rest of its batch cordoned, and the finished worker is spared', async () => {
  const batch = `${cordon('w2', 'w3')}${fatal(DRAIN, 'w2', { stderr: BUDGET })}changed: [w3]\n`;
  const rescue =
    ok('upgrade/pre-upgrade : Set node back to schedulable', 'w2') +
    fatal('upgrade/pre-upgrade : Fail after rescue', 'w2', {});
  const files = { ...inventory(), 'inventory/c/host_vars/w3.yml': 'kube_override_hostname: Third\n' };
  const { states, lines, json } = await diagnosed(HALF_WAY + WORKERS + batch + rescue + recap(ALL, 'w2'), { files });
  expect(states).toEqual({ cp1: 'done', w1: 'done', w2: 'untouched', w3: 'drained' });
  expect(json.failures[0].upstream).toBe('roles/upgrade/pre-upgrade/tasks/main.yml:53');
  const expected = [
    /^kubectl drain w2 --dry-run=server/,
    /^kubectl uncordon third$/,
    /k8s_cluster: .*"w1"/,
    /facts\.yml -i \S+groups-c\.yml\)$/,
    /-i \S+groups-c\.yml --limit cp1,w2,w3\)$/,
    /^kplan verify/,
  ];
  expect(lines).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('a second failure under the limit does not bring the spared worker back', async () => {
  const hosts = ['cp1', 'w2', 'w3'];
  const log =
    opening(hosts) + WORKERS + upgrade('w2') + uncordon('w2') + WORKERS + upgrade('w3') + BROKEN.replace('w2', 'w3');
  expect(playbookOf((await diagnosed(log + recap(hosts, 'w3'))).lines)).toMatch(/--limit cp1,w3\)$/);
});

test('a run of the control plane alone is finished by the whole playbook', async () => {
  const log =
    opening(['cp1']) + logs.CONTROL_PLANE + upgrade('cp1') + BROKEN.replace('w2', 'cp1') + recap(['cp1'], 'cp1');
  expect(playbookOf((await diagnosed(log)).lines)).not.toContain('--limit');
});

test('says that only the whole playbook is safe where a limit meets a bug', async () => {
  const { lines, json } = await diagnosed(AT_W2.replaceAll('1.34.3', '1.33.7'), {
    files: inventory(undefined, 'kubelet_systemd_hardening: true\nkube_version: 1.33.7\n'),
    args: ['--from-tag', 'v2.28.1', '--from', '1.32.8', '--to-tag', 'v2.29.1', '--to', '1.33.7'],
  });
  expect(playbookOf(lines)).not.toContain('--limit');
  expect(json.advice).toContainEqual(
    expect.stringMatching(/^Only the whole.*limit-hardening-lacks-node-addresses.*w1 again/),
  );
});

test("never passes on --start-at-task, and keeps the cluster's other arguments", async () => {
  const config =
    'clusters:\n  - name: c\n    inventory: [inventory/c/hosts.ini]\n    context: prod\n    ansibleArgs: [-u, ops, --start-at-task, x]\n';
  const { lines } = await diagnosed(AT_W2, { files: { ...inventory(), 'kplan.yaml': config } });
  expect(lines.join('\n')).not.toContain('--start-at-task');
  expect([playbookOf(lines), lines[1]]).toEqual([
    expect.stringContaining('-u ops'),
    'kubectl --context=prod uncordon w2',
  ]);
});

test('an illegal run is read, named as the cause, and not repeated', async () => {
  const stderr =
    '[upgrade/version] FATAL: Specified version to upgrade to "v1.34.3" is too high; kubeadm can upgrade only 1 minor version at a time';
  const log = opening() + logs.CONTROL_PLANE + upgrade('cp1') + fatal(logs.KUBEADM, 'cp1', { stderr });
  const { status, causes, lines } = await diagnosed(log, {
    args: ['--from-tag', 'v2.28.1', '--from', '1.32.8', ...STATES.slice(4)],
  });
  expect([status, causes[0], lines]).toEqual([1, 'kube-minor-skipped', []]);
});

test('damaged etcd data gets a restore, and no playbook', async () => {
  const { json, causes } = await diagnosed(fatal('etcd : Restart etcd', 'cp1', { stderr: 'walpb: crc mismatch' }));
  expect([causes, json.resume, json.advice]).toEqual([
    ['etcd-data-damaged'],
    [],
    [expect.stringContaining('only a restore')],
  ]);
});

test('a finished run has no failure, but names a node that it left cordoned', async () => {
  expect(await diagnosed(logs.FINISHED)).toMatchObject({ status: 0, causes: [], lines: [], states: { w3: 'done' } });
  const skipped =
    ok('upgrade/pre-upgrade : See if node is in ready state', 'w2') + ok('kubernetes/node : Install', 'w2');
  const result = await diagnosed(HALF_WAY + WORKERS + skipped + WORKERS + upgrade('w3') + uncordon('w3') + recap(ALL));
  expect(result).toMatchObject({ status: 0, causes: ['node-left-cordoned?'], states: { w2: 'cordoned' } });
  expect(result.lines[0]).toBe('kubectl uncordon w2');
});

test('in an excerpt, the order of the hosts tells the control plane', async () => {
  const hosts = ['cp1', 'cp2', 'cp3', 'w1'];
  const log = logs.CONTROL_PLANE + BROKEN.replace('w2', 'cp2') + recap(hosts, 'cp2');
  const { states, json } = await diagnosed(log, { files: inventory(['w1'], '', hosts.slice(0, 3)) });
  expect([states, json.controlPlane]).toEqual([
    { cp1: 'done', cp2: 'partly-upgraded', cp3: 'untouched', w1: 'untouched' },
    'partly',
  ]);
});

test('cluster.yml and scale.yml are repeated as such, with no uncordon', async () => {
  const failed = (name: string, hosts: string[]) =>
    play('Check Ansible version') + play(name) + ok('a : b', ...hosts) + BROKEN + recap(hosts, 'w2');
  expect((await diagnosed(failed('Prepare for etcd install', ALL))).lines[0]).toMatch(/ cluster\.yml\)$/);
  expect((await diagnosed(failed('Target only workers to get kubelet installed', ['w2']))).lines.at(-2)).toMatch(
    / scale\.yml .*--limit w2\)$/,
  );
});

test('a failure in the first task, which one host runs, is not taken for a limit', async () => {
  const log = `$ ansible-playbook cluster.yml\n${play('Check Ansible version')}${fatal('Check', 'cp1', {})}${recap(['cp1'], 'cp1')}`;
  expect((await diagnosed(log)).lines[0]).toMatch(/ cluster\.yml\)$/);
});

test('a snapshot names the budget, and shows the workers that an excerpt does not', async () => {
  const node = (name: string, version: string, unschedulable = false) => ({
    kind: 'Node',
    metadata: { name },
    spec: { unschedulable },
    status: { conditions: [{ type: 'Ready', status: 'True' }], nodeInfo: { kubeletVersion: version } },
  });
  const budget = (name: string) => ({
    kind: 'PodDisruptionBudget',
    metadata: { name, namespace: 'shop' },
    spec: { selector: { matchLabels: { app: name } } },
    status: { currentHealthy: 1, desiredHealthy: 1 },
  });
  const pod = {
    kind: 'Pod',
    metadata: { name: 'web-1', namespace: 'shop', labels: { app: 'web' } },
    spec: {},
    status: { phase: 'Running' },
  };
  const items = [
    node('cp1', 'v1.34.3'),
    node('w1', 'v1.34.3'),
    node('w2', 'v1.33.4'),
    node('w3', 'v1.33.4', true),
    pod,
    budget('web'),
    budget('db'),
  ];
  const { json, lines, states } = await diagnosed(WORKERS + fatal(DRAIN, 'w2', { stderr: BUDGET }), {
    files: { ...inventory(), 'now.json': JSON.stringify({ kind: 'List', items }) },
    args: [...STATES, '--snapshot', 'now.json'],
  });
  expect(json.findings[0].message).toContain('shop/web (1 healthy, 1 needed) does not');
  expect([states.w1, lines[1], playbookOf(lines)]).toEqual([
    'done',
    'kubectl uncordon w2 w3',
    expect.stringContaining('--limit cp1,w2,w3'),
  ]);
});

test('a script that only the log names is not advised', async () => {
  const header = '# Step a/playbook of: bash /bin/sh --yes\n+ ansible-playbook -e evil=1 upgrade-cluster.yml\n';
  expect((await diagnosed(header + AT_W2)).lines.join('\n')).not.toMatch(/evil|bash/);
});
