import type { Code } from '../../../findings/codes.js';
import { finding, type Finding } from '../../../findings/finding.js';
import { hasFinished, type Pod, type Snapshot, workloadOf } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { listWords } from '../../../model/words.js';
import { OBSTACLES } from './blockers.js';
import { isBlocked, type NodeDrain, type SkipReason } from './simulate.js';

type Wording = (names: string) => { message: string; remedy: string };

/** One finding for each namespace, which is as a rule one team. */
function byNamespace(code: Code, pods: readonly Pod[], word: Wording): Finding[] {
  return [...groupBy(pods, (pod) => pod.namespace).values()].map((own) => {
    const names = [...groupBy(own, (pod) => pod.owner ?? pod.name).values()].map(([pod, ...more]) =>
      pod.owner ? `${workloadOf(pod)} (${more.length > 0 ? `${more.length + 1} pods` : pod.name})` : workloadOf(pod),
    );
    return finding(code, word(listWords(names)));
  });
}

const SKIPS: Partial<Record<SkipReason, [Code, Wording]>> = {
  cordoned: [
    'node-cordoned',
    (nodes) => ({
      message: `Already cordoned: ${nodes}. Kubespray upgrades such a node without a drain, and leaves it cordoned.`,
      remedy: 'Uncordon it first, or set upgrade_node_always_cordon.',
    }),
  ],
  'not-ready': [
    'node-not-ready',
    (nodes) => ({
      message: `NotReady: ${nodes}. Kubespray upgrades such a node without a drain, and stops if it cannot reach it.`,
      remedy: 'Fix or remove it first.',
    }),
  ],
  'drains-off': [
    'drains-off',
    (nodes) => ({
      message: `drain_nodes is false for ${nodes}: the runtime and the kubelet are replaced under running pods.`,
      remedy: 'Kubernetes supports a new kubelet minor only on a drained node. Remove the setting.',
    }),
  ],
};

function skipWarnings(drains: readonly NodeDrain[]): Finding[] {
  return [...groupBy(drains, (drain) => drain.skipped)].flatMap(([reason, group]) => {
    const [code, word] = (reason && SKIPS[reason]) ?? [];
    return code && word ? [finding(code, word(listWords(group.map(({ node }) => node.name))))] : [];
  });
}

/** The workloads that have no ready pod left while one batch drains. A budget would have paced the evictions. */
function outages(snapshot: Snapshot, drains: readonly NodeDrain[]): { single: Pod[]; together: Pod[] } {
  const keyOf = (pod: Pod): string => `${pod.namespace}/${pod.owner}`;
  const serves = (pod: Pod): boolean => pod.ready && !pod.terminating && pod.owner?.startsWith('Job/') === false;
  const replicas = groupBy(snapshot.pods.filter(serves), keyOf);
  const batchOf = new Map<Pod, number | undefined>();
  for (const { evictions, batch } of drains) {
    for (const eviction of evictions) {
      if (!eviction.lost && !eviction.paced && !isBlocked(eviction)) batchOf.set(eviction.pod, batch);
    }
  }
  const down = [...replicas.values()].filter((pods) =>
    pods.every((pod) => batchOf.has(pod) && batchOf.get(pod) === batchOf.get(pods[0])),
  );
  return {
    single: down.filter((pods) => pods.length === 1).flat(),
    together: down.filter((pods) => pods.length > 1).flat(),
  };
}

function availabilityWarnings(snapshot: Snapshot, drains: readonly NodeDrain[]): Finding[] {
  const [only] = drains;
  if (only && drains.length === 1) {
    const message = `${only.node.name} is the only node, so its drain is the downtime: every workload stops until it is uncordoned.`;
    return only.skipped
      ? []
      : [finding('single-node', { message, remedy: 'Announce an outage, or add a node first.' })];
  }
  const waiting = drains.flatMap(({ evictions }) => evictions.filter((eviction) => eviction.obstacle));
  const { single, together } = outages(snapshot, drains);
  return [
    ...[...groupBy(waiting, (eviction) => eviction.obstacle ?? 'room')].flatMap(([obstacle, evictions]) =>
      byNamespace(
        'no-room',
        evictions.map(({ pod }) => pod),
        (names) => ({
          message: `Replacements for ${names} stay Pending until the batch is uncordoned: ${OBSTACLES[obstacle]}.`,
          remedy: 'Add a node that suits them, drain fewer at once with --serial, or accept the gap.',
        }),
      ),
    ),
    ...byNamespace('single-replica', single, (names) => ({
      message: `Only one replica is ready, and it is down until its replacement is ready: ${names}.`,
      remedy: 'Add a replica and a budget, or accept the gap.',
    })),
    ...byNamespace('replicas-in-one-batch', together, (names) => ({
      message: `Every ready replica is evicted in the same batch: ${names}.`,
      remedy: 'Add a budget, spread the replicas over more nodes, or drain fewer at once with --serial.',
    })),
  ];
}

/** What the drains cost although they succeed. */
export function drainWarnings(snapshot: Snapshot, drains: readonly NodeDrain[]): Finding[] {
  const evictions = drains
    .flatMap((drain) => drain.evictions)
    .filter(({ pod }) => !hasFinished(pod) && !pod.terminating);
  const lost = evictions.filter((eviction) => eviction.lost).map(({ pod }) => pod);
  const withData = evictions.filter(({ pod }) => pod.emptyDir).map(({ pod }) => pod);
  return [
    ...skipWarnings(drains),
    ...byNamespace('bare-pod', lost, (names) => ({
      message: `Deleted permanently, with no controller to make a replacement: ${names}.`,
      remedy: 'Use a Deployment or a StatefulSet, or keep the manifest to apply it again.',
    })),
    ...availabilityWarnings(snapshot, drains),
    ...byNamespace('emptydir-data', withData, (names) => ({
      message: `The drain deletes the emptyDir data of ${names}.`,
      remedy: 'Copy out what is more than a cache.',
    })),
  ];
}
