import { pick } from '../model/collections.js';
import type { Seen, SeenAddon } from '../repository/evidence.js';
import { allows } from './chart-constraint.js';
import { controlPlaneVersions, runtimeOf } from './seen-versions.js';
import { type Node, qualifiedName, type Snapshot, type SnapshotAddon } from './snapshot/snapshot.js';

export function isControlPlaneNode({ labels }: Node): boolean {
  return 'node-role.kubernetes.io/control-plane' in labels || 'node-role.kubernetes.io/master' in labels;
}

function seenAddon({
  project,
  version,
  namespace,
  release,
  chart,
  chartVersion,
  kubeVersion,
}: SnapshotAddon): SeenAddon {
  if (release === undefined) return { project, version };
  return {
    project,
    version,
    chart: {
      release: qualifiedName({ namespace, name: release }),
      name: [chart ?? 'no chart', chartVersion].filter(Boolean).join(' '),
      constraint: kubeVersion,
      allows: (candidate) => (kubeVersion === undefined ? undefined : allows(kubeVersion, candidate)),
    },
  };
}

/** The part of a snapshot that a plan is judged with. */
export function seenIn(snapshot: Snapshot): Seen {
  return {
    uid: snapshot.uid,
    nodes: snapshot.nodes.map((node) => ({
      ...pick(node, 'name', 'osImage', 'kernelVersion', 'architecture', 'kubeletVersion'),
      runtime: runtimeOf(node)?.name.replace('cri-o', 'crio'),
      isControlPlane: isControlPlaneNode(node),
    })),
    hosts: new Map(
      snapshot.hosts
        .filter(({ failure }) => !failure)
        .map((host) => [host.name, pick(host, 'facts', 'files', 'cgroupVersion', 'libc', 'signs')]),
    ),
    controlPlane: controlPlaneVersions(snapshot),
    addons: snapshot.addons.map(seenAddon),
    addonGaps: snapshot.gaps.flatMap(({ part, why }) => (part === 'addons' ? (why ?? '') : [])),
  };
}
