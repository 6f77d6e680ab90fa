import { NODES } from '../layout.js';
import { waitUntil } from '../programs.js';
import type { Lab } from '../rig/lab.js';

// What the cluster says of itself, asked without kplan.

export interface ClusterNode {
  name: string;
  kubelet: string;
  isReady: boolean;
  isCordoned: boolean;
}

interface Item {
  metadata: { name: string; deletionTimestamp?: string };
  spec: { nodeName?: string; unschedulable?: boolean };
  status: { conditions?: { type: string; status: string }[]; nodeInfo?: { kubeletVersion: string } };
}

async function list(lab: Lab, ...args: string[]): Promise<Item[]> {
  const printed = await lab.start(['kubectl', 'get', ...args, '--output=json'], { isQuiet: true }).succeeds();
  return (JSON.parse(printed) as { items: Item[] }).items;
}

function isReady({ metadata, status }: Item): boolean {
  const ready = status.conditions?.find(({ type }) => type === 'Ready');
  return ready?.status === 'True' && metadata.deletionTimestamp === undefined;
}

export async function clusterNodes(lab: Lab): Promise<ClusterNode[]> {
  return (await list(lab, 'nodes')).map((node) => ({
    name: node.metadata.name,
    kubelet: node.status.nodeInfo!.kubeletVersion.slice(1),
    isReady: isReady(node),
    isCordoned: node.spec.unschedulable === true,
  }));
}

/** The nodes on which a pod of workload.yaml is ready. */
export async function workloadNodes(lab: Lab): Promise<string[]> {
  return (await list(lab, 'pods', '--selector=app=web')).filter(isReady).map(({ spec }) => spec.nodeName!);
}

export async function waitUntilSettled(lab: Lab): Promise<void> {
  const answers = async (): Promise<boolean> =>
    (await lab.start(['kubectl', 'get', '--raw=/readyz']).ended).status === 0;
  await waitUntil('the API server is ready', answers);
  await waitUntil('every node and pod is ready', async () => (await list(lab, 'nodes,pods', '-A')).every(isReady));
}

/** For a scenario that needs the nodes and not Kubernetes. An emulated control plane takes most of a core when idle. */
export async function freezeKubernetes(lab: Lab): Promise<void> {
  const script = `
    cd /sys/fs/cgroup
    for group in kubepods.slice system.slice/{etcd,kubelet}.service; do
      if [ -d $group ]; then echo 1 >$group/cgroup.freeze; fi
    done`;
  await Promise.all(NODES.map((node) => lab.runOn(node, script)));
}
