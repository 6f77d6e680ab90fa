import { describe, expect, test } from 'vitest';
import { commit, write } from '../support/files.js';
import { inventory } from '../support/repositories.js';
import { based, blockersOf, PINS, prod, record, review, VARS } from './changes.js';

describe.each(Object.keys(PINS))('under a %s pin', (pin) => {
  /** The same change as the work tree and as a commit. */
  async function judged(before, after, { base = {}, head = {} } = {}) {
    const [[fromTag, from], [toTag, to]] = [before.split(' '), after.split(' ')];
    const folder = based(fromTag, { ...prod(from), ...base }, pin);
    PINS[pin](folder, toTag);
    write(folder, { ...prod(to), ...head });
    const uncommitted = await review(folder);
    commit(folder);
    const committed = await review(folder, { head: 'change' });
    expect(committed.clusters).toEqual(uncommitted.clusters);
    return committed;
  }

  test.each([
    ['v2.29.1 1.31.4', 'v2.29.1 1.33.7', ['kube-minor-skipped']],
    ['v2.29.1 1.31.4', 'v2.29.1 1.32.8', []],
    ['v2.28.1 1.32.8', 'v2.30.0 1.32.8', ['kubespray-line-skipped']],
    ['v2.28.1 1.32.8', 'v2.29.1 1.32.8', []],
    ['v2.25.1 v1.29.10', 'v2.26.0 v1.29.7', ['kube-downgrade']],
    ['v2.25.1 v1.29.10', 'v2.26.0 v1.30.4', []],
    ['v2.29.1 1.32.8', 'v2.29.0 1.32.8', ['kubespray-downgrade']],
    ['v2.29.0 1.32.8', 'v2.29.1 1.32.8', []],
    ['v2.31.0 1.35.4', 'v2.31.0 1.35.6', ['kube-version-not-accepted']],
    ['v2.31.0 1.35.3', 'v2.31.0 1.35.4', []],
    ['v2.27.0 v1.31.4', 'v2.28.0 v1.31.4', ['version-leading-v']],
    ['v2.27.0 v1.31.4', 'v2.28.0 1.31.4', []],
    [
      'v2.26.0 v1.30.4',
      'v2.28.0 v1.32.99',
      ['kube-minor-skipped', 'kube-version-not-accepted', 'kubespray-line-skipped', 'version-leading-v'],
    ],
  ])('%s to %s: %j', async (before, after, codes) => {
    const { verdict, clusters } = await judged(before, after);
    expect(blockersOf(clusters[0])).toEqual(codes);
    expect(verdict).toBe(codes.length > 0 ? 'fail' : 'pass');
    const said = [clusters[0].before, clusters[0].after].map(({ tag, kubeVersion }) => `${tag} ${kubeVersion}`);
    expect(said).toEqual([before, after].map((state) => state.replace(' v', ' ')));
  });

  test('one pin moved under two clusters blocks the one that lags', async () => {
    const { clusters } = await judged('v2.28.1 1.32.8', 'v2.29.1 1.32.8', {
      base: inventory('inventory/old', '1.30.4'),
    });
    expect(clusters.map((each) => [each.name, blockersOf(each)])).toEqual([
      ['old', ['kube-version-not-accepted']],
      ['prod', []],
    ]);
  });

  const pending = record({ prod: 'v2.28.1 1.32.8 > v2.29.1 1.33.7' });

  test('a second hop needs the first recorded', async () => {
    const stacked = await judged('v2.29.1 1.33.7', 'v2.30.0 1.34.3', { base: pending });
    expect(blockersOf(stacked.clusters[0])).toContain('previous-run-pending');
    const recorded = await judged('v2.29.1 1.33.7', 'v2.30.0 1.34.3', {
      base: pending,
      head: record({ prod: 'v2.29.1 1.33.7' }),
    });
    expect(recorded).toMatchObject({ verdict: 'pass', clusters: [{ before: { tag: 'v2.29.1' } }] });
  });

  test('going back to the record is a revert, which a waiver lets through', async () => {
    const reverted = await judged('v2.29.1 1.33.7', 'v2.28.1 1.32.8', { base: pending });
    expect(blockersOf(reverted.clusters[0])).toEqual(['revert-of-pending-run']);
    const head = { 'kplan.yaml': 'waivers:\n- {code: revert-of-pending-run, reason: never started}\n' };
    const waived = await judged('v2.29.1 1.33.7', 'v2.28.1 1.32.8', { base: pending, head });
    expect(waived).toMatchObject({
      verdict: 'pass',
      findings: [{ code: 'waiver-added', file: 'kplan.yaml', line: 2 }],
    });
  });

  test('a fixed setting is blocked, and spelling out its default is not', async () => {
    const withPlugin = (name) =>
      judged('v2.29.1 1.33.7', 'v2.29.1 1.33.7', { head: prod('1.33.7', `kube_network_plugin: ${name}\n`) });
    expect(blockersOf((await withPlugin('flannel')).clusters[0])).toEqual(['network-plugin-switched']);
    expect((await withPlugin('calico')).verdict).toBe('pass');
  });
});

test.each([
  'kube_pods_subnet: 10.1.0.0/16',
  'kube_service_addresses: 10.2.0.0/16',
  'cluster_name: other',
  'etcd_deployment_type: kubeadm',
])('%s cannot change in place', async (line) => {
  const folder = based('v2.29.1', prod('1.33.7'));
  write(folder, { 'inventory/prod/group_vars/all.yml': line });
  expect(blockersOf((await review(folder)).clusters[0])).toEqual(['immutable-setting-changed']);
});

test('a lacking edit comes with its line, and a jump with its runs', async () => {
  const folder = based('v2.26.0', prod('v1.30.4'));
  PINS.galaxy(folder, 'v2.28.1');
  write(folder, prod('"v1.32.8" # ours'));
  const [{ findings, components, command }] = (await review(folder)).clusters;
  const byCode = (code) => findings.find((each) => each.code === code);
  expect(byCode('version-leading-v')).toMatchObject({
    file: VARS,
    line: 1,
    replacement: 'kube_version: "1.32.8" # ours',
  });
  expect(byCode('kubespray-line-skipped')).toMatchObject({
    file: 'requirements.yml',
    line: 4,
    remedy: expect.stringMatching(/2 runs: v2.27.1 \/ 1.31.9, then v2.28.1/),
  });
  expect(components).toContainEqual(expect.objectContaining({ name: 'etcd', from: '3.5.12' }));
  expect(command.argv).toContain('kubernetes_sigs.kubespray.upgrade_cluster');
});

test('a jump that leaves the pin behind comes with the nearest legal runs', async () => {
  const folder = based('v2.29.1', prod('1.33.7'));
  write(folder, prod('1.35.4'));
  const { remedy } = (await review(folder)).clusters[0].findings.find(({ code }) => code === 'kube-minor-skipped');
  expect(remedy).toBe('Split it into 2 runs, to the nearest legal state: v2.30.0 / 1.34.3, then v2.31.0 / 1.35.4.');
});

test('a setting that a migration respells is no change of it, and a default that flips is a lacking edit', async () => {
  const folder = based('v2.17.1', prod('v1.21.6'));
  PINS.galaxy(folder, 'v2.18.2');
  const [{ findings }] = (await review(folder)).clusters;
  expect(findings).toContainEqual(
    expect.objectContaining({ severity: 'blocker', replacement: expect.stringContaining('container_manager: docker') }),
  );
  write(folder, prod('v1.21.6', 'container_manager: docker\n'));
  expect(blockersOf((await review(folder)).clusters[0])).not.toContain('immutable-setting-changed');
});

describe('the record', () => {
  test('advanced to the repository passes, and is shown', async () => {
    const folder = based('v2.29.1', { ...prod('1.33.7'), ...record({ prod: 'v2.28.1 1.32.8 > v2.29.1 1.33.7' }) });
    write(folder, record({ prod: 'v2.29.1 1.33.7' }));
    const { verdict, clusters } = await review(folder);
    expect([verdict, clusters[0].change, clusters[0].command]).toEqual(['pass', 'recorded', null]);
    expect(clusters[0].findings).toMatchObject([{ code: 'record-changed', severity: 'warning' }]);
  });

  test.each([
    ['a skip', '1.31.4', '1.33.7', '1.32.8', 'kube-minor-skipped'],
    ['a skip that is called done', '1.31.4', '1.33.7', '1.33.7', 'kube-minor-skipped'],
    ['a downgrade', '1.33.7', '1.32.8', '1.32.8', 'kube-downgrade'],
  ])('rewritten by the change does not hide %s', async (_, from, to, claimed, code) => {
    const folder = based('v2.29.1', { ...prod(from), ...record({ prod: `v2.29.1 ${from}` }) });
    write(folder, { ...prod(to), ...record({ prod: `v2.29.1 ${claimed}` }) });
    expect(blockersOf((await review(folder)).clusters[0])).toEqual([code]);
  });

  test('deleted by the change still counts', async () => {
    const folder = based('v2.29.1', { ...prod('1.32.8'), ...record({ prod: 'v2.29.1 1.31.4' }) });
    write(folder, { ...prod('1.33.7'), ...record({}) });
    expect(blockersOf((await review(folder)).clusters[0])).toContain('previous-run-pending');
  });

  test('lets a half-made run be finished', async () => {
    const folder = based(
      'v2.28.1',
      { ...prod('1.33.7'), ...record({ prod: 'v2.28.1 1.32.8 > v2.29.1 1.33.7' }) },
      'submodule',
    );
    PINS.submodule(folder, 'v2.29.1');
    expect((await review(folder)).verdict).toBe('pass');
  });

  test('names the release of a repository that has no pin', async () => {
    const folder = based(undefined, { ...prod('1.31.4'), ...record({ prod: 'v2.29.1 1.31.4' }) });
    write(folder, prod('1.33.7'));
    expect(blockersOf((await review(folder)).clusters[0])).toEqual(['kube-minor-skipped']);
  });
});
