import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../src/model/package-root.js';
import { list, node } from '../cluster/objects.js';
import { fleet } from '../fleet/support.js';
import { read, write } from '../support/files.js';
import { judge } from '../support/in-process.js';
import { HOSTS, outside, prod, prodFiles, RECORD, replace, VARS } from '../support/prod.js';
import { scratch } from '../support/scratch.js';

const NAMES = ['cp1', 'w1', 'w2'];
const CODE = 'el8-python-too-old';

function snapshot(info: object, names = NAMES, version = '1.32.8', uid?: string) {
  const namespace = uid ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system', uid } }] : [];
  return `--snapshot ${outside(list([...namespace, ...names.map((name) => node(name, { version, info }))]))}`;
}

function facts(distribution: string, version: string, more = {}, names = NAMES) {
  const text = JSON.stringify({ ansible_distribution: distribution, ansible_distribution_version: version, ...more });
  return `--facts ${scratch(Object.fromEntries(names.map((name) => [name, text])))}`;
}

const withOs = (os: string) => prod('v2.28.1', '1.32.8', '', prodFiles('v2.28.1', '1.32.8', '', `    os: ${os}\n`));
const ROCKY = { osImage: 'Rocky Linux 8.10 (Green Obsidian)' };

describe.each(['path', 'apply --dry-run', 'runbook', 'status', 'schedule', 'review --base main'])('%s', (command) => {
  const ask = async (folder: string, flags: string) => {
    if (command.startsWith('review') && read(folder, VARS).includes('1.32.8')) {
      replace(folder, 'kplan.yaml', 'v2.28.1', 'v2.29.1');
      replace(folder, VARS, '1.32.8', '1.33.7');
    }
    return judge(folder, `${command} ${flags}`);
  };

  test('blocks the same nodes, whichever source tells of them', async () => {
    expect((await ask(prod('v2.28.1', '1.32.8'), snapshot(ROCKY))).blockers).toContain(CODE);
    expect((await ask(prod('v2.28.1', '1.32.8'), facts('Rocky', '8.10'))).blockers).toContain(CODE);
    expect((await ask(withOs('rocky 8'), '')).blockers).toContain(CODE);
  });

  test('refuses evidence of other hosts, and blocks on other versions', async () => {
    const folder = prod('v2.28.1', '1.32.8');
    for (const flags of [snapshot({}, ['a', 'b']), facts('Ubuntu', '24.04', {}, ['a'])])
      expect((await ask(folder, flags)).outcome).toBe('error wrong-cluster');
    expect((await ask(folder, snapshot({}, NAMES, '1.29.0'))).blockers).toContain('cluster-drifted');
  });
});

test('a snapshot outranks facts, and facts outrank kplan.yaml, in path and in preflight', async () => {
  const blocks = async (os: string, line: string) => (await judge(withOs(os), line)).blockers.includes(CODE);
  for (const command of ['path', 'preflight']) {
    expect(await blocks('Rocky 8', `${command} ${facts('Rocky', '8.10')} ${snapshot({})}`)).toBe(false);
    expect(await blocks('Rocky 9', `${command} ${facts('Rocky', '9.5')} ${snapshot(ROCKY)}`)).toBe(true);
  }
  expect(await blocks('Rocky 8', `path ${facts('Rocky', '9.5')}`)).toBe(false);
  expect(await blocks('Rocky 8', `path ${facts('Rocky', '9.5', {}, ['cp1'])}`)).toBe(true);
});

test.each(['Rocky', 'Ubuntu 24', 'Plan 9'])('os: %s is refused', async (os) => {
  expect((await judge(withOs(os), 'path')).json.error.message).toContain('Write the system and its release');
});

test.each([
  ['v2.30.0', '1.34.3', 'helm_enabled: true', 'Fedora', '42', 'atomic_container', 'coreos-helm-cannot-install-pyyaml'],
  ['v2.22.2', 'v1.26.13', 'ntp_enabled: true', 'SLES', '15.5', 'zypper', 'suse-ntp-service-name-wrong'],
])("%s: Ansible's name for a system finds its hazard", async (tag, version, setting, name, release, manager, code) => {
  const { findings } = await judge(
    prod(tag, version, setting),
    `path ${facts(name, release, { ansible_pkg_mgr: manager })}`,
  );
  expect(findings.map((each) => each.code)).toContain(code);
});

test('facts with the right names and other addresses are of another cluster', async () => {
  const folder = prod('v2.28.1', '1.32.8');
  replace(folder, HOSTS, 'w1\n', 'w1 ip=192.0.2.1\n');
  const at = (address: string) =>
    judge(folder, `path ${facts('Ubuntu', '24.04', { ansible_all_ipv4_addresses: [address] })}`);
  expect([(await at('192.0.2.1')).outcome, (await at('198.51.100.1')).outcome]).toEqual([
    'pass',
    'error wrong-cluster',
  ]);
});

test('in a fleet, evidence counts for its own cluster alone', async () => {
  const folder = await fleet('v2.28.1', [
    { name: 'a', version: '1.32.8' },
    { name: 'b', version: '1.32.8' },
  ]);
  const names = NAMES.map((name) => `b-${name}`);
  for (const flags of [snapshot(ROCKY, names), facts('Rocky', '8.10', {}, names)]) {
    const { clusters } = (await judge(folder, `status ${flags}`)).json;
    expect(clusters.map(({ findings }) => findings.some(({ code }) => code === CODE))).toEqual([false, true]);
  }
  write(folder, { [RECORD]: read(folder, RECORD).replace('  a:\n', '  a:\n    uid: of-a\n') });
  const { json } = await judge(folder, `path --cluster b ${snapshot({}, names, '1.32.8', 'of-a')}`);
  expect(json.error.message).toContain('has that for a');
});

test.each([
  'preflight --snapshot a.json --context prod',
  'status --snapshot a.json --live',
  'audit --component runc@1.1.11 --to 1.33',
  'schedule --calendar fleet',
])('a flag that would be dropped is refused: %s', async (line) => {
  expect((await judge(prod('v2.28.1', '1.32.8'), line)).outcome).toBe('error usage');
});

const ANSIBLE = join(packageRoot, '.tools/ansible-2.19/bin/ansible-playbook');

test.skipIf(!existsSync(ANSIBLE))("ansible-core 2.19's own fact cache is read", async () => {
  const folder = prod('v2.28.1', '1.32.8');
  const cache = scratch();
  const set = { ansible_distribution: 'Rocky', ansible_distribution_version: "{{ '8.10' }}", cacheable: true };
  const playbook = outside(
    JSON.stringify([{ hosts: 'all', gather_facts: false, connection: 'local', tasks: [{ set_fact: set }] }]),
  );
  const env = { ...process.env, ANSIBLE_CACHE_PLUGIN: 'jsonfile', ANSIBLE_CACHE_PLUGIN_CONNECTION: cache };
  execFileSync(ANSIBLE, ['-i', HOSTS, playbook], { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
  expect((await judge(folder, `path --facts ${cache}`)).blockers).toContain(CODE);
});
