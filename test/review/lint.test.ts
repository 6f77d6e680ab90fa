import { describe, expect, test } from 'vitest';
import { sampleOf } from '../rehearse/sandbox.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { type Files, read } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { kplanJson } from '../support/kplan.js';
import { HOSTS as HOSTS_TEXT } from '../support/planning.js';
import { encrypted, prod, VARS } from '../support/prod.js';
import { scratchRepository } from '../support/scratch.js';

const ALL = 'inventory/prod/group_vars/all.yml';
const at = (variables: string, files: Files = {}) => prod('v2.28.1', '1.32.8', variables, files);

test.each<[string, Files, string[]]>([
  ['kubelet_max_pod: 200', {}, ['variable-misspelt']],
  ['kube_netwrok_plugin: cilium', {}, ['variable-misspelt']],
  ['kubelet_max_pod: 200', { 'roles/own/tasks/main.yml': '- debug: {var: kubelet_max_pod}' }, []],
  ['photo_backup_hour: 3', {}, []],
  ['kubelet_max_pods: many', {}, ['variable-wrong-type']],
  ['kubelet_max_pods: "200"', {}, []],
  ['helm_enabled: flase', {}, ['variable-wrong-type']],
  ['kube_feature_gates: {a: true}', {}, ['variable-wrong-type']],
  ['kube_pods_subnet: 10.233.64.0/33', {}, ['value-impossible']],
  ['kube_proxy_mode: iptable', {}, ['value-not-allowed']],
  ['krew_enabled: true', {}, ['variable-dead']],
  ['dns_memory_limit: 170Mi', {}, ['default-held-back']],
  ['kubelet_max_pods: 200', { [ALL]: 'kubelet_max_pods: 150' }, ['variable-outranked']],
  ['', { 'inventory/prod/host_vars/w1.yml': 'kube_apiserver_request_timeout: 5m' }, ['variable-in-wrong-group']],
  ['', { 'inventory/prod/host_vars/w1.yml': 'kubelet_max_pods: 200' }, []],
  ['kubelet_max_pods: 110', {}, ['variable-equals-default']],
])('%j with %j', async (variables, files, codes) => {
  const { findings } = await judge(at(variables, files), 'lint');
  expect(findings).toEqual(
    codes.map((code) =>
      expect.objectContaining({
        code,
        variable: expect.any(String),
        file: expect.any(String),
        line: expect.any(Number),
      }),
    ),
  );
});

describe('--fix', () => {
  const GOES =
    'kubelet_max_pods: 110\nkrew_enabled: false\nkube_config_dir: /etc/kubernetes\nkube_cert_dir: "{{ kube_config_dir }}/ssl"\n';
  const STAYS = '# ours\nkube_network_plugin: calico\netcd_data_dir: /var/lib/etcd\ndns_memory_limit: 170Mi\nown: 1\n';

  test('removes what no node needs, once, and a dry run writes nothing', async () => {
    const folder = at(GOES + STAYS);
    expect(kplanJson(folder, ['lint', '--fix', '--dry-run']).json.fixed).toMatchObject({
      outcome: 'dry-run',
      diff: expect.stringContaining('-krew_enabled'),
    });
    expect(read(folder, VARS)).toContain(GOES);
    await run(folder, 'lint --fix');
    expect(read(folder, VARS)).toBe(`kube_version: 1.32.8\n${STAYS}\n`);
    expect((await judge(folder, 'lint --fix')).json.fixed.outcome).toBe('unchanged');
    expect((await judge(folder, 'review --base main')).json.clusters[0].command).toBeNull();
  });

  test.each<[string, string, Files]>([
    ['an own script reads', 'kubelet_max_pods: 110', { 'size.sh': 'yq .kubelet_max_pods' }],
    ['an own template reads', 'kubelet_max_pods: 110\nown: "{{ kubelet_max_pods }}"', {}],
    ['an alias needs', 'kubelet_max_pods: &pods 110\nown: *pods', {}],
    ['may cover a vault', 'kubelet_max_pods: 110', { [ALL]: encrypted('kubelet_max_pods: 5') }],
    [
      'covers a line that stays',
      'kubelet_max_pods: 110',
      { 'inventory/prod/hosts.ini': `${HOSTS_TEXT}\n[other]\nx\n`, [ALL]: 'kubelet_max_pods: 5' },
    ],
  ])('keeps a line that %s', async (_, variables, files) => {
    const folder = at(variables, files);
    await run(folder, 'lint --fix');
    expect(read(folder, VARS)).toContain(variables);
  });

  test('keeps a shared line that a cluster at another release needs', async () => {
    const cluster = (name: string, tag: string) => `  - {name: ${name}, inventory: [${name}.ini], kubespray: ${tag}}\n`;
    const folder = scratchRepository({
      'kplan.yaml': `version: 1\nclusters:\n${cluster('new', 'v2.28.1')}${cluster('old', 'v2.27.1')}`,
      'new.ini': HOSTS_TEXT,
      'old.ini': HOSTS_TEXT,
      'group_vars/all.yml': 'krew_enabled: true\nkubelet_max_pods: 110\n',
    });
    await run(folder, 'lint --fix --cluster new');
    expect(read(folder, 'group_vars/all.yml')).toBe('krew_enabled: true\n');
  });
});

test('annotations name the line', async () => {
  expect((await run(at('kubelet_max_pod: 1'), 'lint --format github')).stdout).toContain(
    `::warning file=${VARS},line=2,title=variable-misspelt::`,
  );
});

test.skipIf(!KUBESPRAY_CLONE)(
  "v2.26.0's sample, two releases later, has three templates that hold a default back",
  async () => {
    const folder = scratchRepository({
      ...sampleOf('v2.26.0'),
      'hosts.ini': HOSTS_TEXT,
      'kplan.yaml': 'version: 1\nkubespray: v2.28.1\n',
    });
    const { findings } = await judge(folder, 'lint');
    expect(findings.flatMap(({ code, variable }) => (code === 'default-held-back' ? variable : []))).toEqual([
      'kube_apiserver_ip',
      'skydns_server',
      'skydns_server_secondary',
    ]);
  },
);
