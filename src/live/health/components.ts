import { finding, type Finding } from '../../findings/finding.js';
import { listWords } from '../../model/words.js';
import { componentPods, visibleComponents } from '../seen-versions.js';
import { type Pod, wasRead } from '../snapshot/snapshot.js';
import type { Examined } from './examined.js';

function describeUnready(pods: readonly Pod[]): string {
  const nodes = [...new Set(pods.flatMap(({ node }) => node ?? []))];
  const reason = pods.find(({ waiting }) => waiting)?.waiting;
  return `${nodes.length > 0 ? `is not ready on ${listWords(nodes)}` : 'has found no node'}${reason ? ` (${reason})` : ''}`;
}

/** DNS, the network plugin and kube-proxy. With no ready pod at all, a drained pod does not come back to work. */
export function unreadyComponents({ snapshot, settings, isHalfDone }: Examined): Finding[] {
  if (!wasRead(snapshot, 'pods')) return [];
  const kinds = [...visibleComponents(settings), { name: 'kube-proxy', variable: 'kube_version', image: 'kube-proxy' }];
  const remedy = 'Give it time and ask again, or look at its log.';
  return kinds.flatMap(({ name, variable, image }) => {
    if (image === undefined || variable === 'etcd_version') return [];
    const { pods, isExpected } = componentPods(snapshot, image);
    const unready = pods.filter(({ ready }) => !ready);
    if (pods.length === 0 ? !isExpected : unready.length === 0) return [];
    const isDown = unready.length === pods.length;
    const message =
      pods.length === 0
        ? `${name} has no pod.`
        : `${name} has ${isDown ? 'no ready pod: it' : 'a pod that'} ${describeUnready(unready)}.`;
    return finding('component-not-ready', { severity: isDown && !isHalfDone ? 'blocker' : 'warning', message, remedy });
  });
}
