import { describe, expect, test } from 'vitest';
import { write } from '../support/files.js';
import { copyCase } from '../support/inventory.js';
import { kplanJson } from '../support/kplan.js';
import { clusterFiles, codes, configPinning, galaxyPin, HOSTS, planIn, stops, VARS } from '../support/planning.js';
import { scratch, scratchRepository } from '../support/scratch.js';

const record = (tag: string, version: string) => ({
  '.kplan-state.yaml': `version: 1\nclusters:\n  prod: {tag: ${tag}, kubeVersion: ${version}}\n`,
});
const repositoryAt = (tag: string, vars: string, more = {}) =>
  scratchRepository({ ...clusterFiles(vars), ...galaxyPin(tag), ...more });

describe('the start', () => {
  test('is taken field by field from the flags, the record and HEAD', async () => {
    const folder = repositoryAt('v2.29.1', 'kube_version: 1.33.7\n');
    expect((await planIn(folder)).start).toMatchObject({ tag: 'v2.29.1', kubeVersion: '1.33.7', basis: 'assumed' });
    write(folder, record('v2.29.0', '1.33.5'));
    expect((await planIn(folder)).start).toMatchObject({ tag: 'v2.29.0', kubeVersion: '1.33.5', basis: 'recorded' });
    const plan = await planIn(folder, { from: '1.33.1' });
    expect(plan.start).toMatchObject({ tag: 'v2.29.0', kubeVersion: '1.33.1', basis: 'given' });
    expect(codes(plan.findings)).toContain('start-differs-from-record');
  });

  test("is the release's default, said to be assumed, where no kube_version is set", async () => {
    const plan = await planIn(repositoryAt('v2.29.1', ''));
    expect(plan.start.kubeVersion).toBe('1.33.7');
    expect(plan.start.kubeVersionOrigin.description).toMatch(/assumed/);
    expect(plan.runs.flatMap(({ edits }) => edits.map(({ kind }) => kind))).toEqual(['pin', 'pin']);
  });

  test('lists the releases that fit where nothing names one', async () => {
    await expect(planIn(scratch(clusterFiles('kube_version: v1.31.4\n')))).rejects.toThrow(
      /fit kube_version 1\.31\.4: v2\.27\.0 \(its default\), v2\.27\.1\.[^]*--from-tag/,
    );
  });

  test('needs no cluster to be chosen once both flags give it, and then ignores the pins', () => {
    const folder = scratch({
      ...clusterFiles('', HOSTS, 'a'),
      ...clusterFiles('', HOSTS, 'b'),
      ...galaxyPin('v2.31.0'),
    });
    const { json } = kplanJson(folder, ['path', '--from-tag', 'v2.28.0', '--from', '1.31.3']);
    expect([json.cluster, stops(json)[0]]).toEqual([null, 'v2.28.1 1.32.8']);
    expect(kplanJson(folder, ['path', '--from-tag', 'v2.28.0']).json.error.code).toBe('several-clusters');
  });

  test.each(['v1.35.4', 'V1.35.4'])('is doubted where the release fails on the spelling %s', async (version) => {
    const { findings } = await planIn(repositoryAt('v2.31.0', `kube_version: ${version}\n`));
    expect(findings).toMatchObject([{ code: 'start-misspelt', file: VARS, line: 1 }, { code: 'newer-release-exists' }]);
  });

  test('names a kube_version that Ansible never loads', async () => {
    const plan = await planIn(copyCase('decoy-version'), { fromTag: 'v2.28.1', inventory: ['hosts.ini'] });
    const files = plan.findings.filter(({ code }) => code === 'file-never-loaded').map(({ file }) => file);
    expect(files).toEqual(['group_vars/other_distro.yml', 'group_vars_/k8s_cluster.yml']);
  });

  test('takes -e kube_version as the present version, and leaves it out of the runs', async () => {
    const plan = await planIn(repositoryAt('v2.29.1', 'kube_version: 1.33.7\n'), {
      extraVars: ['kube_version=1.32.4 a=b'],
    });
    expect(stops(plan)[0]).toBe('v2.29.1 1.33.7');
    expect(plan.runs[0]?.command.argv.slice(-2)).toEqual(['-e', '{"a":"b"}']);
  });
});

describe('a repository that is ahead', () => {
  test('makes the difference a pending first run', async () => {
    const folder = repositoryAt('v2.28.1', 'kube_version: 1.32.8\n');
    write(folder, { ...galaxyPin('v2.29.1'), [VARS]: 'kube_version: 1.33.4\n' });
    expect(stops(await planIn(folder))).toEqual(['v2.29.1 1.33.4 pending', 'v2.30.0 1.34.3', 'v2.31.0 1.35.4']);
  });

  test('by a jump is planned from the record, with where to move the pin', async () => {
    const folder = repositoryAt('v2.30.0', 'kube_version: 1.34.3\n', record('v2.28.1', '1.32.8'));
    const blockers = (await planIn(folder)).runs[0]?.findings.filter(({ severity }) => severity === 'blocker');
    expect(codes(blockers)).toEqual(expect.arrayContaining(['kubespray-line-skipped', 'kube-minor-skipped']));
    expect(blockers?.[0]?.remedy).toContain('move the pin back to v2.29.1 and set kube_version back to 1.33.7');
  });

  test('by its pin alone keeps Kubernetes where it is, unless a target is given', async () => {
    const folder = repositoryAt('v2.29.1', 'kube_version: 1.32.8\n', record('v2.28.1', '1.32.8'));
    expect(stops(await planIn(folder))[0]).toBe('v2.29.1 1.32.8 pending');
    expect(stops(await planIn(folder, { target: { kubeVersion: '1.33' } }))).toEqual(['v2.29.1 1.33.7 pending']);
  });

  test('by its pin alone raises Kubernetes where the release no longer accepts it', async () => {
    const folder = repositoryAt('v2.29.1', 'kube_version: 1.30.4\n', record('v2.28.1', '1.30.4'));
    expect(stops(await planIn(folder))[0]).toBe('v2.29.1 1.31.14 pending');
  });

  test('by its pin, with no kube_version, goes to the new default', async () => {
    expect(stops(await planIn(repositoryAt('v2.29.1', '', record('v2.28.1', '1.32.8'))))[0]).toBe(
      'v2.29.1 1.33.7 pending',
    );
  });

  test('by a version that its release cannot install is a blocker under a pin, and else goes with the next release', async () => {
    const files = { ...clusterFiles('kube_version: 1.33.5\n'), ...record('v2.28.1', '1.32.8') };
    expect(stops(await planIn(scratch(files)))[0]).toBe('v2.29.1 1.33.5 pending');
    const pinned = scratch({ ...files, ...galaxyPin('v2.28.1') });
    expect(codes((await planIn(pinned)).runs[0]?.findings)).toContain('kube-version-not-accepted');
    expect(stops(await planIn(pinned, { target: { tag: 'v2.29.0' } }))).toEqual(['v2.29.0 1.33.5 pending']);
  });

  test('by a component pin alone has a settings run pending', async () => {
    const folder = repositoryAt('v2.31.0', 'kube_version: 1.35.4\n');
    write(folder, { [VARS]: 'kube_version: 1.35.4\ncalico_version: 3.30.6\n' });
    expect((await planIn(folder)).runs).toMatchObject([{ kind: 'settings', pending: true }]);
  });
});

test("a repository that is behind is a warning, and the first run's edits update it", async () => {
  const plan = await planIn(repositoryAt('v2.28.1', 'kube_version: 1.32.8\n', record('v2.29.1', '1.33.7')));
  expect(codes(plan.findings)).toEqual(['repository-behind', 'repository-behind', 'newer-release-exists']);
  expect(plan.runs[0]?.edits).toMatchObject([
    { from: '1.32.8', to: '1.34.3' },
    { from: 'v2.28.1', to: 'v2.30.0' },
  ]);
});

describe('hosts that disagree', () => {
  const halfUpgraded = (cluster: string, worker: string) =>
    scratch({
      ...clusterFiles(`kube_version: ${cluster}\n`),
      ...configPinning({ prod: 'v2.29.1' }),
      'inventory/prod/host_vars/w1.yml': `kube_version: ${worker}\n`,
    });

  test('are planned from the oldest, and no node goes down', async () => {
    const plan = await planIn(halfUpgraded('1.33.5', '1.31.4'));
    expect(plan.start.kubeVersion).toBe('1.31.4');
    expect(plan.findings[0]?.message).toMatch(/1\.31\.4 on w1 .* 1\.33\.5 on cp1 and w2/);
    expect(plan.runs[0]?.edits).toMatchObject([{ file: 'inventory/prod/host_vars/w1.yml', to: '1.32.10' }]);
    expect(plan.runs[1]?.edits.map(({ to }) => to)).toEqual(['1.33.7', '1.33.7']);
  });

  test('are held against the skew policy', async () => {
    expect(codes((await planIn(halfUpgraded('1.32.4', '1.33.5'))).findings)).toContain('inventory-version-skew');
  });

  test("give a dedicated etcd host the release's default etcd, because it does not see kube_version", async () => {
    const folder = scratch({
      ...clusterFiles('kube_version: 1.33.7\n', HOSTS.replace('[etcd]\ncp1', '[etcd]\ne1')),
      ...configPinning({ prod: 'v2.30.0' }),
    });
    const plan = await planIn(folder, { target: { tag: 'v2.31.0', kubeVersion: '1.34' } });
    expect(plan.runs[0]?.components[0]).toMatchObject({ name: 'etcd', from: '3.5.26', to: '3.6.10' });
  });
});

test('a recorded pin that cannot be read today makes no run pending', async () => {
  const state =
    'version: 1\nclusters:\n  prod: {tag: v2.31.0, kubeVersion: 1.35.4, componentPins: {calico_version: 3.30.6}}\n';
  const vars = 'kube_version: 1.35.4\ncalico_version: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  00\n';
  expect((await planIn(repositoryAt('v2.31.0', vars, { '.kplan-state.yaml': state }))).runs).toEqual([]);
});

test('a component pin that cannot be evaluated is not checked, and never guessed', async () => {
  const plan = await planIn(
    repositoryAt('v2.30.0', "kube_version: 1.34.3\netcd_version: \"{{ lookup('file', 'x') }}\"\n"),
  );
  expect(plan.runs[0]?.components[0]).toMatchObject({ name: 'etcd', to: null, pinned: true });
  expect(plan.notChecked).toContainEqual({ code: 'value-unknown', message: expect.stringContaining(`${VARS}:2`) });
});
