import { finding, type Finding, mergeReports, type Report } from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { unreadyComponents } from './components.js';
import { judgeControlPlane } from './control-plane.js';
import type { Examined } from './examined.js';
import { judgeHosts, namesOf } from './hosts.js';
import { servicesDown } from './services.js';

function etcdFindings({ etcdHealthy }: Snapshot): Finding[] {
  if (etcdHealthy !== false) return [];
  const message = "The API server's /readyz reports that etcd is not healthy.";
  return [finding('etcd-unhealthy', { message, remedy: 'Fix etcd first: a run restarts its members.' })];
}

const PRESSURES: Record<string, [isBlocker: boolean, effect: string]> = {
  DiskPressure: [true, 'Its kubelet evicts pods and deletes images, also those that a run has just pulled.'],
  NetworkUnavailable: [true, 'No pod that needs the pod network starts there.'],
  MemoryPressure: [false, 'Its kubelet evicts pods, so it has no room for those of a drained node.'],
  PIDPressure: [false, 'Its kubelet evicts pods, and takes no new ones.'],
};

function pressureFindings({ nodeHosts, earlier }: Examined): Finding[] {
  const already = new Set(earlier?.nodes.flatMap(({ name, pressures = [] }) => pressures.map((each) => name + each)));
  const all = nodeHosts.nodes.flatMap(({ name, pressures = [] }) => pressures.map((type) => ({ name, type })));
  return [...groupBy(all, ({ type }) => type)].map(([type, nodes]) => {
    const [isBlocker, effect] = PRESSURES[type] ?? [false, ''];
    return finding('node-under-pressure', {
      severity: isBlocker && nodes.some(({ name }) => !already.has(name + type)) ? 'blocker' : 'warning',
      message: `${type} on ${namesOf(nodes)}. ${effect}`,
      remedy: 'See `kubectl describe node`, and fix the cause.',
      subject: type,
    });
  });
}

/** Whether the cluster works now. `preflight`, `verify` and `status --live` all ask this. */
export function judgeHealth(examined: Examined): Report {
  const { snapshot } = examined;
  return mergeReports([
    { findings: etcdFindings(snapshot) },
    judgeControlPlane(examined),
    { findings: [...unreadyComponents(examined), ...pressureFindings(examined), ...servicesDown(snapshot)] },
    judgeHosts(examined),
  ]);
}
