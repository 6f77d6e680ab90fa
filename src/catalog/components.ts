import { isTrue, toText, type Value } from '../ansible/value.js';
import { compareVersions } from '../model/version.js';
import type { Release } from './release.js';
import { isRead, variablesBehind } from './variables.js';

/** A variable is true, or has one of these values. */
type Use = string | readonly [variable: string, ...values: string[]];

export interface ComponentKind {
  name: string;
  variable: string;
  /** Any one of these. Absent for what every cluster has. */
  usedWhen?: readonly Use[];
}

function component(name: string, variable: string, ...usedWhen: Use[]): ComponentKind {
  return usedWhen.length > 0 ? { name, variable, usedWhen } : { name, variable };
}

const runtime = (...names: string[]): Use => ['container_manager', ...names];
const network = (...names: string[]): Use => ['kube_network_plugin', ...names];

/** In display order. */
export const COMPONENTS: readonly ComponentKind[] = [
  component('etcd', 'etcd_version'),
  component('CoreDNS', 'coredns_version', ['dns_mode', 'coredns', 'coredns_dual']),
  component('pause', 'pod_infra_version'),
  component('containerd', 'containerd_version', runtime('containerd')),
  component('runc', 'runc_version', runtime('containerd')),
  component('crictl', 'crictl_version', runtime('containerd', 'crio')),
  component('CRI-O', 'crio_version', runtime('crio')),
  component('CNI plugins', 'cni_version'),
  component('Calico', 'calico_version', network('calico', 'canal')),
  component('Cilium', 'cilium_version', network('cilium'), 'cilium_deploy_additionally'),
  component('Flannel', 'flannel_version', network('flannel', 'canal')),
  component('nodelocaldns', 'nodelocaldns_version', 'enable_nodelocaldns'),
  component('Helm', 'helm_version', 'helm_enabled'),
  component('metrics-server', 'metrics_server_version', 'metrics_server_enabled'),
  component('Docker', 'docker_version', runtime('docker')),
  component('cri-dockerd', 'cri_dockerd_version', runtime('docker')),
  component('nerdctl', 'nerdctl_version', runtime('containerd')),
  component('crun', 'crun_version', 'crun_enabled'),
  component('youki', 'youki_version', 'youki_enabled'),
  component('Kata Containers', 'kata_containers_version', 'kata_containers_enabled'),
  component('gVisor', 'gvisor_version', 'gvisor_enabled'),
  component('Cilium CLI', 'cilium_cli_version', network('cilium'), 'cilium_deploy_additionally'),
  component('Weave', 'weave_version', network('weave')),
  component('Kube-OVN', 'kube_ovn_version', network('kube-ovn')),
  component('kube-router', 'kube_router_version', network('kube-router')),
  component('Contiv', 'contiv_version', network('contiv')),
  component('Multus', 'multus_version', 'kube_network_plugin_multus'),
  component('kube-vip', 'kube_vip_version', 'kube_vip_enabled'),
  component('MetalLB', 'metallb_version', 'metallb_enabled'),
  component('ingress-nginx', 'ingress_nginx_version', 'ingress_nginx_enabled'),
  component('Gateway API', 'gateway_api_version', 'gateway_api_enabled'),
  component('cert-manager', 'cert_manager_version', 'cert_manager_enabled'),
  component('Argo CD', 'argocd_version', 'argocd_enabled'),
  component('registry', 'registry_version', 'registry_enabled'),
  component('Krew', 'krew_version', 'krew_enabled'),
  component('netchecker', 'netcheck_version', 'deploy_netchecker'),
  component('scheduler plugins', 'scheduler_plugins_version', 'scheduler_plugins_enabled'),
  component('Node Feature Discovery', 'node_feature_discovery_version', 'node_feature_discovery_enabled'),
  component('Prometheus CRDs', 'prometheus_operator_crds_version', 'prometheus_operator_crds_enabled'),
  component('local-path provisioner', 'local_path_provisioner_version', 'local_path_provisioner_enabled'),
  component('local-volume provisioner', 'local_volume_provisioner_version', 'local_volume_provisioner_enabled'),
  component('CephFS provisioner', 'cephfs_provisioner_version', 'cephfs_provisioner_enabled'),
  component('RBD provisioner', 'rbd_provisioner_version', 'rbd_provisioner_enabled'),
  component('AWS EBS CSI', 'aws_ebs_csi_plugin_version', 'aws_ebs_csi_enabled'),
  component('Azure Disk CSI', 'azure_csi_plugin_version', 'azure_csi_enabled'),
  component('Cinder CSI', 'cinder_csi_plugin_version', 'cinder_csi_enabled'),
  component('GCP PD CSI', 'gcp_pd_csi_plugin_version', 'gcp_pd_csi_enabled'),
];

export function isUsed({ usedWhen }: ComponentKind, read: (name: string) => Value | undefined): boolean {
  if (!usedWhen) return true;
  return usedWhen.some((use) =>
    typeof use === 'string' ? isTrue(read(use)) : use.includes(toText(read(use[0]) ?? null), 1),
  );
}

/** The release's default at this Kubernetes version; undefined where it has none or cannot tell. */
export function componentVersion(release: Release, variable: string, kubeVersion: string): string | undefined {
  const steps = Object.hasOwn(release.versions, variable) ? release.versions[variable] : undefined;
  if (!Array.isArray(steps)) return steps;
  return steps.findLast(([from]) => compareVersions(from, kubeVersion) <= 0)?.[1] ?? undefined;
}

export function managesComponent(release: Release, variable: string): boolean {
  return Object.hasOwn(release.versions, variable) && isRead(release, variable);
}

/** The variables behind a component's default, apart from `kube_version` and facts. */
export function componentInputs(release: Release, variable: string): string[] {
  const isInput = (name: string): boolean => name !== 'kube_version' && !name.startsWith('ansible_');
  return variablesBehind(release, variable, isInput);
}
