import { describe, expect, test } from 'vitest';
import { commit, type Files, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { encrypted, HOSTS, outside, PASSWORD, prod, VARS } from '../support/prod.js';

const hostsOf = (controlPlane: string, etcd = controlPlane, workers = 'w1,w2,w3') =>
  `[kube_control_plane]\n${controlPlane}\n[etcd]\n${etcd}\n[kube_node]\n${workers}\n[gpu]\nw2,w3\n[k8s_cluster:children]\nkube_control_plane,kube_node\n`.replaceAll(
    ',',
    '\n',
  );
const THREE = { [HOSTS]: hostsOf('cp1,cp2,cp3') };
const vars = (text: string) => ({ [VARS]: `kube_version: 1.35.4\n${text}\n` });
const GPU = 'inventory/prod/group_vars/gpu.yml';

async function review(before: Files, after: Files, flags = '') {
  const folder = prod('v2.31.0', '1.35.4', '', { ...THREE, ...before });
  write(folder, after);
  const result = await judge(folder, `review --base main ${flags}`);
  const [cluster] = result.json.clusters;
  const alerts = cluster.findings.filter(({ severity }) => severity !== 'info').map(({ code }) => code);
  return { ...result, ...cluster, alerts, folder };
}

describe('nothing is to run after', () => {
  test.each([
    ['a comment', '# a', '# b'],
    ['formatting', 'kubelet_max_pods: 200', 'kubelet_max_pods:   200 # many'],
    ['a default written out', '', 'kubelet_max_pods: 110'],
    ['a templated default written out', '', 'kube_cert_dir: "{{kube_config_dir}}/ssl"'],
    ["the repository's own variable", 'backup_hour: 1', 'backup_hour: 2'],
    ['a setting of the run', '', 'drain_timeout: 9s'],
    ['a setting of something that is off', '', 'cilium_debug: true'],
  ])('%s', async (_, before, after) => {
    expect(await review(vars(before), vars(after))).toMatchObject({ command: null, alerts: [] });
  });

  test('but after a variable that feeds one, or a file that one names', async () => {
    const feeding = (count: number) => vars(`own: ${count}\nkubelet_max_pods: "{{ own }}"`);
    expect((await review(feeding(1), feeding(2))).settingChanges).toMatchObject([{ variable: 'kubelet_max_pods' }]);
    const naming = (text: string) => ({
      ...vars(`# ${text}\naudit_policy_custom_rules: "{{ lookup('file', inventory_dir + '/rules.txt') }}"`),
      'inventory/prod/rules.txt': text,
    });
    expect((await review(naming('a'), naming('b'))).command).not.toBeNull();
  });
});

test('a setting is shown with its files and restarts, in the same words once it is pending', async () => {
  const { settingChanges, folder, command, drains } = await review({}, vars('kubelet_max_pods: 200'));
  expect(settingChanges).toMatchObject([
    {
      variable: 'kubelet_max_pods',
      before: 110,
      after: 200,
      files: ['/etc/kubernetes/kubelet-config.yaml'],
      restarts: ['kubelet'],
    },
  ]);
  expect([command.argv.includes('--limit'), drains]).toEqual([false, 6]);
  const words =
    'kubelet_max_pods 110 (default) -> 200 on 6 hosts: rewrites /etc/kubernetes/kubelet-config.yaml, restarts the kubelet';
  const said = async (line: string) => (await run(folder, line)).stdout.replace(/\s+/g, ' ').replace('&gt;', '>');
  expect(await said('review --base main')).toContain(words);
  write(folder, vars(''));
  await run(folder, 'init');
  commit(folder);
  commit(folder, vars('kubelet_max_pods: 200'));
  for (const line of ['path', 'status', 'runbook --next']) expect(await said(line)).toContain(words);
});

test.each([
  [{ [GPU]: 'kubelet_max_pods: 50' }, 'gpu', 2],
  [vars('kube_apiserver_request_timeout: 5m'), 'kube_control_plane:etcd', 3],
])('%j is limited to the hosts that it reaches', async (files, limit, drains) => {
  const result = await review({}, files);
  expect([result.command.argv.slice(-2), result.commandBefore.argv.at(-1), result.drains]).toEqual([
    ['--limit', limit],
    'playbooks/facts.yml',
    drains,
  ]);
});

test('there is no limit where Kubespray derives the groups', async () => {
  const { command } = await review(
    {
      [HOSTS]: THREE[HOSTS].replace(/\[k8s_cluster[^]*/, ''),
      [VARS]: '',
      'inventory/prod/group_vars/all.yml': 'kube_version: 1.35.4',
    },
    { [GPU]: 'kubelet_max_pods: 50' },
  );
  expect(command.argv).not.toContain('--limit');
});

test('a map shows the entries that differ, and no secret', async () => {
  const login = (password: string, more = '') =>
    vars(
      `kube_kubeadm_apiserver_extra_args: {a: b${more}}\ncontainerd_registry_auth: [{registry: r, password: ${password}}]`,
    );
  const vault = (text: string) => ({ 'inventory/prod/group_vars/all.yml': encrypted(`kubelet_max_pods: ${text}`) });
  const flags = `--vault-password-file ${outside(PASSWORD)}`;
  const { folder, stdout } = await review(
    { ...login('zq1'), ...vault('777') },
    { ...login('zq2', ', c: d'), ...vault('778') },
    flags,
  );
  const text = (await run(folder, `review --base main ${flags}`)).stdout;
  expect(text).toContain('kube_kubeadm_apiserver_extra_args (+c: d)');
  expect(text + stdout.replace(/"commit".*/g, '')).not.toMatch(/zq|77[78]/);
});

test.each([
  ['metrics_server_enabled: true', '', 'addon-left-running'],
  ['', 'kubelet_max_pod: 5', 'variable-misspelt'],
  ['', 'upstream_dns_servers: 192.0.2.1', 'variable-wrong-type'],
])('from %j to %j it warns', async (before, after, code) => {
  expect((await review(vars(before), vars(after))).alerts).toEqual([code]);
});

test('an old mistake is quiet, and an edit of a line that loses is not', async () => {
  expect((await review(vars('kubelet_max_pod: 5'), vars('# a\nkubelet_max_pod: 5'))).alerts).toEqual([]);
  const loser = (count: number) => ({
    ...vars('kubelet_max_pods: 200'),
    'inventory/prod/group_vars/all.yml': `kubelet_max_pods: ${count}`,
  });
  expect(await review(loser(1), loser(2))).toMatchObject({ alerts: ['variable-outranked'], command: null });
});

describe('hosts', () => {
  test.each([
    [hostsOf('n1,n2,n3'), ['control-plane-lost', 'etcd-quorum-lost']],
    [hostsOf('cp1,cp2,cp3', 'cp1,w1,w2'), ['etcd-quorum-lost']],
    [hostsOf('cp2,cp3,n1'), ['first-member-replaced']],
    [hostsOf('n1,cp1,cp2,cp3', 'cp1,cp2,cp3'), ['first-member-replaced']],
    [hostsOf('cp2,cp3,cp1'), []],
    [hostsOf('cp1,cp2,n1'), []],
  ])('%j has the blockers %j', async (text, blockers) => {
    expect((await review({}, { [HOSTS]: text })).blockers).toEqual(blockers);
  });

  test.each([
    ['cp2', ['member-address-changed']],
    ['w1', []],
  ])('a new address of %s', async (host, blockers) => {
    const at = (ip: string) => ({ [`inventory/prod/host_vars/${host}.yml`]: `ip: ${ip}` });
    expect(await review(at('192.0.2.1'), at('192.0.2.2'))).toMatchObject({
      blockers,
      hostChanges: [{ host, change: 'changed' }],
    });
  });

  test('a renamed worker is named as such', async () => {
    const named = (host: string) => ({ [HOSTS]: hostsOf('cp1', 'cp1', `${host} ip=192.0.2.9,w2,w3`) });
    expect(await review(named('old'), named('new'))).toMatchObject({
      alerts: ['hosts-changed'],
      hostChanges: [
        { host: 'new', change: 'added', groups: ['kube_node'] },
        { host: 'old', change: 'removed' },
      ],
    });
  });
});

test('the repair of a version that cannot have run passes', async () => {
  expect((await review({ [VARS]: 'kube_version: 1.35.9' }, vars(''))).outcome).toBe('pass');
});
