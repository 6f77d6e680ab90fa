import { describe, expect, test } from 'vitest';
import { kplanJson } from '../../support/kplan.js';
import { scratch } from '../../support/scratch.js';
import { catalog, HOSTS, judge } from './support.js';

const SUM = 'a'.repeat(64);
const VAULTED = '!vault "$ANSIBLE_VAULT;1.1;AES256"';

/** The findings about one variable, as `severity code`. */
function about(variable: string, hop: string, variables: string, options = {}) {
  const { findings } = judge(hop, variables, options).run;
  const own = findings.filter(
    (each) => each.variable === variable && !/^(?:patch-tag-downgrades|addon-)/.test(each.code),
  );
  return own.map(({ severity, code }) => `${severity} ${code}`);
}

describe('a component pin', () => {
  test('without a checksum blocks, even where the component is off, and is given the range that works', () => {
    expect(judge('2.28 2.29', 'a: 1; helm_version: 3.15.0').found('component-pin-no-checksum')).toMatchObject([
      { severity: 'blocker', file: 'group_vars/all.yml', line: 2, remedy: expect.stringContaining('3.16.0 to 3.18.4') },
    ]);
  });

  test.each([
    ['2.28 2.29', 'helm_version: 3.16.4; helm_enabled: true', 'warning component-pin-holds-back'],
    ['2.28 2.29', 'helm_version: 3.18.4; helm_enabled: true', undefined],
    ['2.28 2.29', 'helm_version: 3.16.4', undefined],
    ['2.28 2.29', `helm_version: 3.15.0; helm_archive_checksum: ${SUM}`, undefined],
    ['2.26 2.27', `helm_version: v3.9.9; helm_archive_checksums: {amd64: {v3.9.9: ${SUM}}}`, undefined],
    [
      '2.27 2.28',
      `helm_version: v3.9.9; helm_archive_checksums: {amd64: {v3.9.9: ${SUM}}}`,
      'blocker component-pin-no-checksum',
    ],
    ['2.28 2.29', 'calico_version: 3.27.99', 'blocker component-pin-no-checksum'],
    ['2.27 2.28', 'cilium_version: v1.14.9; kube_network_plugin: cilium', 'blocker component-pin-below-floor'],
    ['2.27 2.28', 'cilium_version: v1.14.9', undefined],
    ['2.29 2.30', 'coredns_version: 1.99.0', 'warning component-pin-ahead'],
    ['2.29 2.30', 'etcd_version: 3.5.0', 'blocker component-pin-no-checksum'],
    ['2.29 2.30', 'etcd_version: 3.5.0; etcd_deployment_type: kubeadm', 'warning component-pin-holds-back'],
    ['2.30 2.31', 'etcd_version: 3.5.21', 'warning etcd-pin-bars-3-6'],
    ['2.15 2.16', 'cni_version: v0.8.0', 'blocker component-pin-no-checksum'],
  ])('%s with %s: %s', (hop, variables, expected) => {
    expect(about(variables.split(':')[0], hop, variables)).toEqual(expected ? [expected] : []);
  });
});

test.each([
  ['2.27 2.28', 'kube_network_plugin: cilium', 'cilium-skips-a-minor', 1],
  ['2.28 2.29', 'kube_network_plugin: cilium', 'cilium-skips-a-minor', 0],
  ['2.27 2.28', '', 'cilium-skips-a-minor', 0],
])('%s with %s has %s %d times', (hop, variables, code, count) => {
  expect(judge(hop, variables).said(code)).toHaveLength(count);
});

test('etcd may not skip a minor when its pin goes', () => {
  expect(about('etcd_version', '2.18 2.19', '', { earlier: 'etcd_version: v3.3.12' })).toEqual([
    'blocker etcd-skips-a-minor',
  ]);
});

test.each([
  ['2.25 2.26', 'kube_proxy_mode: nftables', 'blocker value-not-allowed'],
  ['2.27 2.28', 'kube_proxy_mode: nftables; kube_network_plugin: flannel', undefined],
  ['2.28 2.29', 'kube_network_plugin: weave', 'blocker weave-removed'],
  ['2.29 2.30', 'calico_ipip_mode: Always', 'blocker value-not-allowed'],
  ['2.29 2.30', 'calico_ipip_mode: Always; calico_vxlan_mode: Never', undefined],
  ['2.29 2.30', 'external_cloud_provider: ours; cloud_provider: external', 'blocker value-not-allowed'],
  ['2.29 2.30', 'cloud_provider: ""', undefined],
  ['2.26 2.27', 'kube_users_dir: /x', undefined],
  ['2.27 2.28', 'rbd_provisioner_pool: x', undefined],
  ['2.28 2.29', 'weave_mtu: 1400', undefined],
  ['2.23 2.24', 'podsecuritypolicy_restricted_spec: {a: 1}', 'info variable-no-longer-read'],
  ['2.26 2.27', 'kube_network_plugin_multus: true; container_manager: containerd', undefined],
  ['2.22 2.23', 'calico_cni_pool: false', 'warning variable-no-longer-read'],
  ['2.22 2.23', 'calico_cni_pool: true', undefined],
  ['2.22 2.23', 'calico_cni_pool: false; ours: "{{ calico_cni_pool }}"', undefined],
  ['2.27 2.28', 'kubelet_checksums: {}', 'warning checksum-overrides-ignored'],
  ['2.28 2.29', 'etcd_supported_versions: {}', 'warning variable-overridden'],
  [
    '2.25 2.26',
    'kubelet_download_url: "https://mirror.test/{{ kubeadm_version }}"',
    'blocker template-reads-removed-variable',
  ],
  ['2.25 2.26', 'kubelet_download_url: "https://mirror.test/{{ kubeadm_version | d(kube_version) }}"', undefined],
])('%s with %s: %s', (hop, variables, expected) => {
  expect(about(variables.split(':')[0], hop, variables)).toEqual(expected ? [expected] : []);
});

test('a changed default is named only where it is unset and its feature is in use', () => {
  const changed = (variables: string) => about('calico_node_cpu_limit', '2.27 2.28', variables);
  expect(changed('')).toEqual(['info default-changed']);
  expect([changed('calico_node_cpu_limit: 1'), changed('kube_network_plugin: flannel')]).toEqual([[], []]);
});

test('a tag past the curated lines says so, and its tree still tells', () => {
  const known = catalog.load('v2.31.0');
  const defaults = { ...known.defaults, drain_retries: 9 };
  const requirements = [{ variable: 'ours', allowed: [], when: [] }];
  const newer = { ...known, tag: 'v2.32.0', line: '2.32', defaults, requirements };
  const { found, said } = judge('2.31 2.31', 'ours: 1', { releases: [known, newer] });
  expect(found('default-changed')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('from 3 to 9') },
  ]);
  expect(found('variable-refused')).toMatchObject([{ severity: 'blocker', variable: 'ours', line: 1 }]);
  expect(said('past-curation')).toHaveLength(1);
  expect(judge('2.30 2.31', '').said('past-curation')).toEqual([]);
});

describe('a flipped default', () => {
  const commit = (like: string) => ({
    ...catalog.load(like),
    tag: 'abcdef012345',
    line: '2.18',
    rank: -0.5,
    released: false,
  });
  const isKept = (hop: string, releases: unknown[]) =>
    judge(hop, '', { releases } as never).value('container_manager') === 'docker';

  test('is kept on the run that really flips it, also between tags', () => {
    const [early, late] = [commit('2.17'), commit('2.18.0')];
    expect([isKept('2.17 2.18', [undefined, early]), isKept('2.17 2.18', [early])]).toEqual([false, true]);
    expect([isKept('2.17 2.18', [undefined, late]), isKept('2.17 2.18', [late])]).toEqual([true, false]);
  });

  test('is kept only for the hosts that leave it unset, etcd members too', () => {
    const hosts = HOSTS.replace('[etcd]\ncp1\ncp2\ncp3', '[etcd]\ne1');
    const { value } = judge('2.17 2.18', '', { hosts, files: { 'host_vars/w1.yml': 'container_manager: crio\n' } });
    expect(['cp1', 'w1', 'e1'].map((host) => value(`container_manager@${host}`))).toEqual(['docker', 'crio', 'docker']);
  });
});

test('a value that cannot be read is not checked, and nothing is concluded from it', () => {
  const { run, value } = judge('2.18 2.19', `kube_encrypt_secret_data: ${VAULTED}`);
  expect(value('kube_encryption_algorithm')).toBeNull();
  expect(run.notChecked).toContainEqual({
    code: 'value-unknown',
    message: expect.stringContaining('kube_encrypt_secret_data'),
    affectsVerdict: true,
  });
});

test("Cilium's move to Helm blocks, and its switch is on that run's command alone", () => {
  const { run, found } = judge('2.27 2.28', 'kube_network_plugin: cilium');
  expect(found('cilium-moves-to-helm')).toMatchObject([{ severity: 'blocker' }]);
  expect(run.command.argv).toContain('cilium_remove_old_resources=true');
  expect(judge('2.28 2.29', 'kube_network_plugin: cilium').run.oneTimeArgs).toEqual([]);
});

test('a broken release steers only the clusters that it breaks', () => {
  const tags = (hosts: string) => {
    const args = 'path -i hosts.ini --from-tag v2.27.1 --from 1.31.9 --to-tag v2.28 --to 1.31'.split(' ');
    const { json } = kplanJson(scratch({ 'hosts.ini': hosts }), args);
    return json.error?.message ?? json.runs.at(-1).tag;
  };
  expect(tags(HOSTS.replaceAll('cp2\ncp3\n', ''))).toBe('v2.28.1');
  expect(tags(HOSTS)).toMatch(/^v2\.28\.0$|kubeadm 1\.31 does not know/);
});

test('with no inventory a flipped default is a warning, because there is nothing to edit', () => {
  const { status, json } = kplanJson(scratch(), 'path --from-tag v2.17.1 --from 1.21.6 --to-tag v2.18'.split(' '));
  expect(status).toBe(0);
  expect(json.runs[0].findings).toContainEqual(
    expect.objectContaining({ code: 'container-manager-default-containerd', severity: 'warning' }),
  );
});

test("the command skips cert-manager's tasks where they would delete its namespace, and only there", () => {
  const skipsOf = (options = {}) => {
    const { run, found } = judge('2.30 2.31', 'cert_manager_enabled: true', options);
    return [
      run.command.argv.filter((word) => word === 'cert-manager').length,
      found('cert-manager-namespace-deleted')[0]?.severity,
    ];
  };
  expect(skipsOf()).toEqual([1, 'warning']);
  expect(skipsOf({ ansibleArgs: ['--skip-tags', 'cert-manager'] })).toEqual([1, undefined]);
  expect(skipsOf({ ansibleArgs: ['--tags', 'cert-manager'] })).toEqual([1, 'blocker']);
  expect(skipsOf({ earlier: 'cert_manager_enabled: false' })).toEqual([0, undefined]);
});

test('a plan through lines whose bugs are not listed says so once', () => {
  const count = (from: string) =>
    kplanJson(scratch(), `path --from-tag ${from} --to-tag v2.21`.split(' ')).json.notChecked.filter(
      ({ code }) => code === 'bugs-not-listed',
    ).length;
  expect([count('v2.16.0'), count('v2.19.1')]).toEqual([1, 0]);
});
