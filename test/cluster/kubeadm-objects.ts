import { node } from './objects.js';

// What kubeadm and Kubespray leave in a cluster, as far as kplan reads it.

export const SOCKET = 'kubeadm.alpha.kubernetes.io/cri-socket';
export const PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
export const COREFILE =
  '.:53 {\n  errors\n  health {\n    lameduck 5s\n  }\n  forward . /etc/resolv.conf {\n    prefer_udp\n  }\n}\n';

const system = (name, more = {}) => ({ name, namespace: 'kube-system', ...more });
const ready = (is) => ({ phase: 'Running', conditions: [{ type: 'Ready', status: is ? 'True' : 'False' }] });

export function kubeadmNode(name, number, options) {
  const labels = name.startsWith('cp') ? { 'node-role.kubernetes.io/control-plane': '' } : {};
  const made = node(name, { labels, spec: { podCIDRs: [`10.233.${64 + number}.0/24`] }, ...options });
  made.metadata.annotations = { [SOCKET]: 'unix:///var/run/containerd/containerd.sock' };
  made.status.addresses = [{ type: 'InternalIP', address: `198.51.100.${number}` }];
  return made;
}

export function staticPod(program, on, version, { isReady = true, flags = [] } = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: system(`${program}-${on}`, { annotations: { 'kubernetes.io/config.mirror': 'x' } }),
    spec: {
      nodeName: on,
      containers: [
        {
          name: program,
          image: `example.invalid/${program}:v${version}`,
          command: [program, '--profiling=False', ...flags],
        },
      ],
    },
    status: ready(isReady),
  };
}

export function kubeadmConfig(changes = {}) {
  const config = {
    clusterName: 'cluster.local',
    controlPlaneEndpoint: '198.51.100.1:6443',
    networking: { dnsDomain: 'cluster.local', serviceSubnet: '10.233.0.0/18', podSubnet: '10.233.64.0/18' },
    apiServer: { extraArgs: [{ name: 'service-node-port-range', value: '30000-32767' }] },
    ...changes,
  };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: system('kubeadm-config'),
    data: { ClusterConfiguration: JSON.stringify(config) },
  };
}

export function corefile(text = COREFILE) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: system('coredns'), data: { Corefile: text } };
}

/** Its pods are spread over the nodes. */
export function spreadDeployment(name, namespace, image, { replicas = 2, labels = { app: name } } = {}) {
  const apart = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          containers: [{ name, image }],
          affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
        },
      },
    },
  };
}
