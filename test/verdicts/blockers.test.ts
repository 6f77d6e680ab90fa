import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CODES } from '../../src/findings/codes.js';
import { packageRoot } from '../../src/model/package-root.js';
import { helmRelease, pod } from '../cluster/objects.js';
import { fleet } from '../fleet/support.js';
import { type Files, git, write } from '../support/files.js';
import { blockersIn, judge, run } from '../support/in-process.js';
import { HOSTS as HOSTS_TEXT } from '../support/planning.js';
import { HOSTS, nodesAt, outside, prod, prodFiles } from '../support/prod.js';

const withConfig = (config: string, variables = '') => prodFiles('v2.28.1', '1.32.8', variables, config);

/** The change from the first state to the second, as `review` judges it. */
async function review(from: [string, string, string?], to: [string, string, string?], files: Files = {}) {
  const folder = prod(...from);
  write(folder, { ...prodFiles(...to), ...files });
  return judge(folder, 'review --base main');
}

describe('each blocks, and its twin does not', () => {
  test('etcd-3-6-needs-3-5-26, also where only an edit of apply would avoid it', async () => {
    const from = (etcd: string) => review(['v2.30.0', '1.34.3', `etcd_version: ${etcd}`], ['v2.31.0', '1.35.4']);
    const { blockers, json } = await from('3.5.21');
    expect(blockers).toContain('etcd-3-6-needs-3-5-26');
    expect(json.clusters[0].components).toContainEqual(expect.objectContaining({ name: 'etcd', to: '3.6.10' }));
    expect((await from('3.5.26')).blockers).toEqual([]);
  });

  test('calico-running-version-too-old', async () => {
    const from = (calico: string) => review(['v2.27.1', 'v1.31.9', `calico_version: ${calico}`], ['v2.28.1', '1.32.8']);
    expect((await from('v3.19.4')).blockers).toContain('calico-running-version-too-old');
    expect((await from('v3.28.1')).blockers).toEqual([]);
  });

  test('kube-version-checksum-not-support', async () => {
    const to = async (version: string) => (await review(['v2.19.1', 'v1.23.6'], ['v2.19.1', version])).blockers;
    expect(await to('v1.24.1')).toContain('kube-version-checksum-not-support');
    expect(await to('v1.23.7')).not.toContain('kube-version-checksum-not-support');
  });

  test('templates-lose-leading-v', async () => {
    const url = 'kubeadm_download_url: "https://mirror.example.test/{{ kube_version }}/kubeadm"';
    const to = async (text: string) =>
      (await review(['v2.27.1', 'v1.31.9', url], ['v2.28.1', '1.32.8', text])).blockers;
    expect([await to(url), await to(url.replace('{{', 'v{{'))]).toEqual([['templates-lose-leading-v'], []]);
  });

  test('etcd-members-even', async () => {
    const members = (names: string) =>
      review(['v2.28.1', '1.32.8'], ['v2.28.1', '1.32.8'], {
        [HOSTS]: `${HOSTS_TEXT}\n[etcd]\n${names}`,
      });
    expect([(await members('w1\n')).blockers, (await members('w1\nw2\n')).blockers]).toEqual([
      ['etcd-members-even'],
      [],
    ]);
  });

  test.each([
    [
      'feature-gate-locked',
      'kube_feature_gates: [SidecarContainers=false]',
      'kube_feature_gates: [SidecarContainers=true]',
    ],
    [
      'component-flag-removed',
      'kube_kubeadm_apiserver_extra_args: {cloud-config: a}',
      'kube_kubeadm_apiserver_extra_args: {v: 2}',
    ],
  ])('%s', async (code, guilty, twin) => {
    const keeping = (setting: string) => review(['v2.28.1', '1.32.8', setting], ['v2.29.1', '1.33.7', setting]);
    expect([(await keeping(guilty)).blockers, (await keeping(twin)).blockers]).toEqual([[code], []]);
  });

  test('addon-requirement-broken', async () => {
    const having = async (addon: string) =>
      (await judge(prod('v2.28.1', '1.32.8', '', withConfig(`    addons: [${addon}]\n`)), 'path')).blockers;
    expect([await having('longhorn@1.2.0'), await having('rook@1.15.3')]).toEqual([['addon-requirement-broken'], []]);
  });

  test('command-version-unclear', async () => {
    const command = (version: string) =>
      `ansible-playbook -i ${HOSTS} upgrade-cluster.yml -e kube_version=${version}\n`;
    const passing = async (other: string) =>
      (
        await judge(
          prod('v2.28.1', '1.32.8', '', { 'upgrade.sh': command('1.32.8') + command(other) }),
          'path --from 1.32.8',
        )
      ).blockers;
    expect([await passing('1.31.9'), await passing('1.32.8')]).toEqual([
      expect.arrayContaining(['command-version-unclear']),
      [],
    ]);
  });

  test('outside-sparse-checkout', async () => {
    const folder = prod('v2.28.1', '1.32.8');
    git(folder, 'sparse-checkout', 'set', '--no-cone', '/kplan.yaml', `/${HOSTS}`);
    expect((await judge(folder, 'path')).blockers).toEqual(['outside-sparse-checkout']);
  });

  test('cluster-unreadable and deadline-missed', async () => {
    const folder = await fleet('v2.30.0', [
      { name: 'a', version: '1.34.3' },
      { name: 'b', version: '1.34.3' },
    ]);
    const by = async (day: string) => (await judge(folder, `schedule --start 2027-01-07 --by ${day}`)).blockers;
    expect([await by('2027-01-08'), await by('2027-06-01')]).toEqual([['deadline-missed'], []]);
    write(folder, { 'inventory/b/group_vars/all.yml': 'a: [' });
    expect((await judge(folder, 'status')).blockers).toEqual(['cluster-unreadable']);
  });
});

describe('preflight', () => {
  const [apiVersion, kind] = ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema'];
  const manifest = `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: old}\n`;
  const call = {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    stage: 'ResponseComplete',
    verb: 'list',
    user: { username: 'bot' },
    objectRef: { apiGroup: 'flowcontrol.apiserver.k8s.io', apiVersion: 'v1beta3', resource: 'flowschemas' },
    annotations: { 'k8s.io/deprecated': 'true', 'k8s.io/removed-release': '1.32' },
  };
  const saved = (more: object) => async () => {
    const { stdout } = await run(prod('v2.27.1', 'v1.31.9'), `snapshot --snapshot ${outside(nodesAt('1.31.9'))}`);
    return `--snapshot ${outside(JSON.stringify({ ...JSON.parse(stdout), ...more }))}`;
  };
  const showing =
    (objects: object[], flags = () => '') =>
    () =>
      `--snapshot ${outside(nodesAt('1.31.9', undefined, objects))} ${flags()}`;

  test.each([
    ['drain-finalizer', showing([pod('db-0', 'w1', { metadata: { finalizers: ['example.test/keep'] } })])],
    [
      'removed-api-object',
      showing([
        {
          apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
          kind,
          metadata: { name: 'old', managedFields: [{ manager: 'bot', operation: 'Update', apiVersion }] },
        },
      ]),
    ],
    ['removed-api-helm', showing([helmRelease('old', manifest)])],
    ['removed-api-manifest', showing([], () => `--manifests ${outside(manifest)}`)],
    ['removed-api-client', showing([], () => `--audit-log ${outside(JSON.stringify(call))}`)],
    ['etcd-unhealthy', saved({ etcdHealthy: false })],
    ['removed-api-requested', saved({ requestedApis: [{ apiVersion, resource: 'flowschemas' }] })],
  ])('%s', async (code, flags) => {
    expect((await judge(prod('v2.27.1', 'v1.31.9'), `preflight ${await flags()}`)).blockers).toEqual([code]);
  });
});

describe('the command line', () => {
  test.each(['--start-at-task Drain', '--skip-tags download,always'])(
    '%s is set-up-skipped, wherever it is given',
    async (args) => {
      expect(
        (await judge(prod('v2.28.1', '1.32.8', '', withConfig(`    ansibleArgs: ['${args}']\n`)), 'path')).blockers,
      ).toEqual(['set-up-skipped']);
      const { status, stdout } = await run(prod('v2.28.1', '1.32.8'), `runbook --json -- ${args}`);
      expect([status, blockersIn(JSON.parse(stdout))]).toEqual([1, ['set-up-skipped']]);
    },
  );

  test("the limits of a runbook's batches are judged, but not for what the runbook sees to", async () => {
    const hosts = { [HOSTS]: HOSTS_TEXT.replaceAll('cp1', 'cp[1:3]') };
    const old = prod('v2.25.1', 'v1.29.10', '', hosts);
    expect((await judge(old, 'runbook --to-tag v2.26.0')).codes).not.toContain('limit-lacks-other-nodes-addresses');
    expect((await judge(old, 'runbook --to-tag v2.26.0 --batch-size 1')).codes).toContain(
      'limit-lacks-other-nodes-addresses',
    );

    const derived = { [HOSTS]: HOSTS_TEXT.replace(/\[k8s_cluster[^]*/, '') };
    const seen = ['limit-hides-groups', 'limit-needs-fact-cache'];
    const limited = prod('v2.28.1', '1.32.8', '', {
      ...withConfig('    ansibleArgs: [--limit, kube_node]\n'),
      ...derived,
    });
    // Kubespray's check of the cache looks only at k8s_cluster, which then holds no host outside the limit.
    expect((await judge(limited, 'path')).codes.filter((code) => seen.includes(code))).toEqual(['limit-hides-groups']);
    const { codes } = await judge(prod('v2.28.1', '1.32.8', '', derived), 'runbook --batch-size 1');
    expect(codes.filter((code) => seen.includes(code))).toEqual([]);
  });
});

test('every blocker is named in a test', () => {
  const folder = join(packageRoot, 'test');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.(?:test|live)\.ts$/.test(file),
  );
  const text = files.map((file) => readFileSync(join(folder, file), 'utf8')).join();
  expect(Object.keys(CODES).filter((code) => CODES[code][0] === 'blocker' && !text.includes(code))).toEqual([]);
});
