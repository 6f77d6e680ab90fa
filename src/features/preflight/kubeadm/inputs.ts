import { finding, type Finding } from '../../../findings/finding.js';
import { controlPlaneOf } from '../../../inventory/node-hosts.js';
import type { Settings } from '../../../inventory/settings.js';
import { staticPods } from '../../../live/health/control-plane.js';
import type { Examined } from '../../../live/health/examined.js';
import { namesOf } from '../../../live/health/hosts.js';
import { isControlPlaneNode } from '../../../live/seen.js';
import { CONTROL_PLANE_PROGRAMS } from '../../../live/seen-versions.js';
import { wasRead } from '../../../live/snapshot/snapshot.js';
import { compareVersions } from '../../../model/version.js';
import { listWords } from '../../../model/words.js';
import { AFTER_THE_DRAIN, KUBEADM, releaseHas, severityOfCheck } from './knowledge.js';

// What `kubeadm upgrade` reads before it changes anything.

function lacks(subject: string, what: string, remedy: string, severity?: Finding['severity']): Finding {
  return finding('kubeadm-lacks-input', { severity, message: `${what} ${AFTER_THE_DRAIN}`, remedy, subject });
}

function configMap({ snapshot }: Examined): Finding[] {
  const isUnread = snapshot.gaps.some(
    ({ part, forbidden, why }) => part === 'kubeadm' && !(forbidden ?? why)?.includes('/coredns'),
  );
  if (snapshot.kubeadmConfig || (isUnread && snapshot.kubeadmConfig === undefined)) return [];
  const state = snapshot.kubeadmConfig === null ? 'holds no ClusterConfiguration that can be read' : 'does not exist';
  const remedy =
    'On the first control-plane node, run `kubeadm init phase upload-config kubeadm --config /etc/kubernetes/kubeadm-config.yaml`.';
  // With no sign of kubeadm at all, this may be a proxy or a virtual cluster before the real one.
  const showsKubeadm = staticPods(snapshot).length > 0 || snapshot.nodes.some(isControlPlaneNode);
  return [
    lacks(
      'config',
      `kubeadm reads the ConfigMap kube-system/kubeadm-config, which ${state}.`,
      remedy,
      showsKubeadm ? 'blocker' : 'warning',
    ),
  ];
}

function socketAnnotations({ snapshot, nodeHosts, settings }: Examined, after: Settings): Finding[] {
  const othersHaveIt = snapshot.nodes.some(({ namesSocket }) => namesSocket);
  const nodes = controlPlaneOf(nodeHosts, settings, isControlPlaneNode).filter(
    ({ namesSocket = !othersHaveIt }) => !namesSocket,
  );
  if (nodes.length === 0 || compareVersions(after.kubeVersion, KUBEADM.needsSocketAnnotationBelow) >= 0) return [];
  const annotation = 'kubeadm.alpha.kubernetes.io/cri-socket';
  const remedy = `Run \`kubectl annotate node NAME ${annotation}=SOCKET\`, with the runtime's socket, such as unix:///var/run/containerd/containerd.sock.`;
  return [
    lacks('socket', `kubeadm reads the annotation ${annotation}, which is missing on ${namesOf(nodes)}.`, remedy),
  ];
}

/** kubeadm finds its own Node by the name in the kubelet's certificate. */
function nodeNames({ snapshot, settings }: Examined): Finding[] {
  const [hosts, nodes] = [
    settings.variables.asSet(settings.hosts('kube_control_plane')),
    new Set(snapshot.nodes.map(({ name }) => name)),
  ];
  const strangers = snapshot.hosts.flatMap(({ name, certificates }) => {
    const subject = certificates.find(({ path }) => /kubelet(?:\.conf|-client-current\.pem)$/.test(path))?.subject;
    const node = /CN=system:node:([^,]+)/.exec(subject ?? '')?.[1];
    return hosts.has(name) && node !== undefined && !nodes.has(node) ? `${node} (on ${name})` : [];
  });
  if (strangers.length === 0 || !wasRead(snapshot, 'nodes')) return [];
  const remedy = "Issue kubelet.conf again for the node's name, with `kubeadm kubeconfig user`.";
  return [
    lacks(
      'name',
      `kubeadm takes the node's name from the kubelet's certificate, and no Node is named ${listWords(strangers)}.`,
      remedy,
    ),
  ];
}

function manifests({ snapshot, settings }: Examined, after: Settings): Finding[] {
  const hosts = settings.variables.asSet(settings.hosts('kube_control_plane'));
  const missing = snapshot.hosts
    .filter(({ name, failure }) => hosts.has(name) && !failure)
    .flatMap(({ name, files }) =>
      CONTROL_PLANE_PROGRAMS.filter(
        (program) => !Object.keys(files).some((path) => path.endsWith(`/manifests/${program}.yaml`)),
      ).map((program) => `${program}.yaml on ${name}`),
    );
  const severity = severityOfCheck(after, 'StaticPodManifest');
  const remedy =
    'Put it back, or run `kubeadm init phase control-plane all --config /etc/kubernetes/kubeadm-config.yaml` there.';
  return severity && missing.length > 0
    ? [lacks('manifest', `kubeadm needs the static pod manifest ${listWords(missing)}.`, remedy, severity)]
    : [];
}

/** Where the static pods show it, the finding about the control plane does. */
function readyNodes({ snapshot, nodeHosts, settings, isHalfDone }: Examined, after: Settings): Finding[] {
  const nodes = controlPlaneOf(nodeHosts, settings, isControlPlaneNode).filter(({ ready }) => !ready);
  const severity = severityOfCheck(after, 'ControlPlaneNodesReady');
  if (!severity || nodes.length === 0 || (staticPods(snapshot).length > 0 && !isHalfDone)) return [];
  return [
    lacks(
      'ready',
      `kubeadm needs every control-plane node Ready, and ${namesOf(nodes)} is not.`,
      "Look at its kubelet's log.",
      severity,
    ),
  ];
}

export function missingInputs(examined: Examined, after: Settings): Finding[] {
  const fromCluster = releaseHas(after, 'readsConfigMap')
    ? [configMap(examined), socketAnnotations(examined, after), nodeNames(examined)]
    : [];
  return [...fromCluster.flat(), ...manifests(examined, after), ...readyNodes(examined, after)];
}
