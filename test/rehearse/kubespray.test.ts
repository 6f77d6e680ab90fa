import { describe, expect, test } from 'vitest';
import { fetched } from '../downloads/support.js';
import { judge } from '../support/in-process.js';
import { catalog } from '../support/planning.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { rehearse, SANDBOX } from './sandbox.js';

const NEWEST = catalog.refs.filter(
  (ref) => ref.released && ref.tag >= 'v2.24' && catalog.find(ref.line).tag === ref.tag,
);
const BGP = 'calico_network_backend: bird\ncalico_ipip_mode: Never\ncalico_vxlan_mode: Never\n';
const AUTH =
  'container_manager: crio\ncrio_registry_auth:\n- {registry: a.example.test, username: u, password: made-up}\n';
const MIRROR = [
  ...['kube', 'gcr', 'docker', 'quay', 'github'].map((name) => `${name}_image_repo: mirror.example.test`),
  ...['github', 'dl_k8s_io', 'storage_googleapis', 'get_helm'].map(
    (name) => `${name}_url: https://mirror.example.test/${name}`,
  ),
  '',
].join('\n');
const ADD_ONS =
  'helm_enabled: true\nargocd_enabled: true\nmetrics_server_enabled: true\netcd_deployment_type: kubeadm\n';
const PROXY = 'http_proxy: http://proxy.example.test:3128\n';

describe.skipIf(!SANDBOX || !KUBESPRAY_CLONE)("Kubespray's own playbooks", { timeout: 900_000 }, () => {
  test.each(NEWEST.flatMap(({ tag }) => ['calico', 'cilium'].map((plugin) => ({ tag, plugin }))))(
    'the sample of $tag with $plugin has no blocker and no warning',
    ({ tag, plugin }) => {
      const variables = `kube_network_plugin: ${plugin}\n${plugin === 'cilium' ? 'kube_owner: root\n' : ''}`;
      const { findings, tasks, downloads } = rehearse({ tag, variables, sample: true });
      expect(findings).toEqual([]);
      expect(tasks.evaluated).toBeGreaterThan(500);
      expect(downloads.files).toContainEqual({
        url: expect.stringMatching(/\/kubelet$/),
        checksum: expect.stringMatching(/^sha256:\w{64}$/),
        hosts: ['cp1', 'w1'],
      });
      expect(downloads.images.map(({ name }) => name)).toContainEqual(expect.stringContaining(plugin));
    },
  );

  // Each line has every plugin, and both values of each other choice. Some older tags leave the kube-* images to kubeadm's own pull.
  const choices = [
    ['calico', 'containerd', 'amd64', ''],
    ['cilium', 'crio', 'arm64', ''],
    ['flannel', 'containerd', 'arm64', MIRROR],
    ['calico', 'crio', 'amd64', MIRROR + ADD_ONS],
  ];
  const lines = [
    ['v2.26.0', 'v2.27.1'],
    ['v2.27.1', 'v2.28.1'],
    ['v2.30.0', 'v2.31.0'],
  ];
  test.each(
    lines.flatMap(([from, tag]) =>
      choices.map(([plugin, runtime, arch, more]) => ({ from, tag, plugin, runtime, arch, more })),
    ),
  )(
    'kplan downloads lists what $tag fetches with $plugin and $runtime on $arch',
    async ({ from, tag, plugin, runtime, arch, more }) => {
      const variables = `kube_network_plugin: ${plugin}\ncontainer_manager: ${runtime}\nkube_owner: root\n${more}`;
      const { folder, downloads } = rehearse({ from, tag, variables, flags: ['--arch', arch, '--no-diff'] });
      const line = `downloads -i hosts.ini --kubespray ${KUBESPRAY_CLONE} --from-tag ${from} --to-tag ${tag} --arch ${arch}`;
      const { json, outcome } = await judge(folder, line);
      expect(fetched(json.runs[0])).toEqual(fetched(downloads));
      expect(outcome).toBe('pass');
    },
  );

  // prettier-ignore
  test.each([
    { tag: 'v2.24.3', variable: 'dns_mode', variables: 'dns_mode: coredns_dual', twin: 'dns_mode: coredns' },
    { tag: 'v2.28.0', variable: 'calico_advertise_cluster_ips', variables: `${BGP}calico_advertise_cluster_ips: true`, twin: BGP },
    { tag: 'v2.27.1', variable: 'kubeadm_patches', variables: 'kubeadm_patches: {enabled: true, source_dir: /a, dest_dir: /b}', twin: 'kubeadm_patches: []' },
    { tag: 'v2.28.1', variable: 'kube_version', variables: 'kube_version: v1.32.8', twin: 'kube_version: 1.32.8' },
    { tag: 'v2.31.0', variable: 'kube_kubeadm_apiserver_extra_args', variables: 'kube_kubeadm_apiserver_extra_args: {a: b"c}', twin: 'kube_kubeadm_apiserver_extra_args: {a: bc}' },
    { tag: 'v2.29.1', variable: 'crio_registry_auth', variables: `${AUTH}- {registry: b.example.test, username: u, password: made-up}`, twin: AUTH },
  ])('$tag stops on $variable, and its twin does not', ({ tag, variable, variables, twin }) => {
    expect(rehearse({ tag, variables }).own).toContainEqual(expect.objectContaining({ severity: 'blocker', variable }));
    expect(rehearse({ tag, variables: twin }).own).toEqual([]);
  });

  test.each(['v2.26.0', 'v2.31.0'])('%s restarts what the handlers of its roles restart', (tag) => {
    const variables =
      'kubelet_max_pods: 200\netcd_snapshot_count: 5000\ncontainerd_max_container_log_line_size: 1\nkubernetes_audit: true\n';
    const { changes } = rehearse({ from: tag, tag, variables, committed: true });
    expect(Object.fromEntries(changes.map(({ path, restarts }) => [path, restarts]))).toMatchObject({
      '/etc/kubernetes/kubelet-config.yaml': ['kubelet'],
      '/etc/etcd.env': ['etcd'],
      '/etc/containerd/config.toml': ['containerd'],
    });
  });

  test('v2.30.0 shows NO_PROXY as a list of characters, unless no_proxy is set', () => {
    const split = (variables: string) =>
      rehearse({ from: 'v2.30.0', tag: 'v2.30.0', variables, committed: true }).changes.filter(({ diff }) =>
        /^\+.*NO_PROXY=\[/m.test(diff),
      );
    expect(split(PROXY)).not.toEqual([]);
    expect(split(`${PROXY}no_proxy: localhost`)).toEqual([]);
  });

  test('on the way to v2.30.0 that is a warning, because the rehearsal has the edit that avoids it', () => {
    const { findings } = rehearse({ from: 'v2.29.1', tag: 'v2.30.0', variables: PROXY, flags: ['--no-diff'] });
    expect(findings).toMatchObject([
      { severity: 'warning', variable: 'no_proxy', message: expect.stringContaining('NO_PROXY') },
    ]);
  });

  test('v2.28.1 warns that etcd_access_address is lost, unless it is the address that is used anyway', () => {
    const warned = (address: string) =>
      rehearse({ from: 'v2.27.1', tag: 'v2.28.1', variables: `etcd_access_address: ${address}` }).own.map(
        ({ variable }) => variable,
      );
    expect(warned('198.51.100.11')).toEqual(['etcd_access_address']);
    expect(warned('192.0.2.11')).toEqual([]);
  });
});
