import { describe, expect, test } from 'vitest';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { rehearse, SANDBOX } from './sandbox.js';

const NOWHERE = '"{{ nowhere }}"';
/** Where the mistake is made: for all hosts, for one control-plane node, or for one worker. */
const MISTAKES = {
  all: [
    'supplementary_addresses_in_ssl_keys: 192.0.2.250',
    'kube_kubeadm_apiserver_extra_args: [a=b]',
    'kube_kubeadm_scheduler_extra_args: text',
    'etcd_extra_vars: [A=b]',
    'kube_feature_gates: 7',
    'containerd_registries_mirrors: {docker.io: a}',
    'apiserver_extra_volumes: 1',
    'kubeadm_patches: {enabled: true}',
    'upstream_dns_servers: 53',
    'etcd_cert_alt_names: 1',
    `cluster_name: ${NOWHERE}`,
    `kube_apiserver_request_timeout: ${NOWHERE}`,
    `etcd_heartbeat_interval: ${NOWHERE}`,
    `kube_proxy_scheduler: ${NOWHERE}`,
    `kube_apiserver_port: ${NOWHERE}`,
    'kube_service_addresses: 10.233.0.0/33',
    'kube_pods_subnet: 10.233.300.0/18',
    'kube_pods_subnet: 10.233.0.0/20',
  ],
  cp: [
    'ip: 192.0.2.300',
    `etcd_election_timeout: ${NOWHERE}`,
    `kubelet_max_pods: ${NOWHERE}`,
    `etcd_member_name: ${NOWHERE}`,
    'kubelet_custom_flags: 1',
    'ip: 192.0.2',
  ],
  w: [
    'ip: 192.0.2.300',
    'ip: 192.0.2',
    `kubelet_max_pods: ${NOWHERE}`,
    `kubelet_logfiles_max_size: ${NOWHERE}`,
    'kubelet_custom_flags: 1',
    'containerd_registries_mirrors: {docker.io: a}',
    `containerd_oom_score: ${NOWHERE}`,
    'kubelet_config_extra_args: {a: "{{ nowhere }}"}',
  ],
};

function outcomeOn(controlPlanes: number, host: string, line: string) {
  const members = Array.from({ length: controlPlanes }, (_, at) => `cp${at + 1}`);
  const addresses = [...members, 'w1', 'w2', 'w3'].map((name, at) => `${name} ip=192.0.2.${at + 11}`);
  const groups = ['[kube_control_plane]', ...members, '[etcd]', ...members, '[kube_node]', 'w[1:3]'];
  const files = {
    'hosts.ini': [...addresses, ...groups, '[k8s_cluster:children]', 'kube_control_plane', 'kube_node', ''].join('\n'),
    ...(host !== 'all' && { [`host_vars/${host}.yml`]: line }),
  };
  const { own } = rehearse({ tag: 'v2.29.1', variables: host === 'all' ? line : '', files });
  return ['blocker', 'warning'].find((level) => own.some(({ severity }) => severity === level)) ?? 'pass';
}

describe.skipIf(!SANDBOX || !KUBESPRAY_CLONE)('a mistake is found alike', { timeout: 900_000 }, () => {
  test.each(Object.entries(MISTAKES).flatMap(([where, lines]) => lines.map((line) => [where, line])))(
    'in the first host with one control-plane node, and in the last with three: %s, %s',
    (where, line) => {
      const [first, last] = where === 'all' ? [where, where] : [`${where}1`, `${where}3`];
      const [small, large] = [outcomeOn(1, first, line), outcomeOn(3, last, line)];
      expect([small, large]).toEqual([small === 'pass' ? 'found' : small, small]);
    },
  );
});
