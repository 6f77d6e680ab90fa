// For the people whose workloads run on a cluster. It holds nothing internal: no command, path, Kubespray release or finding.
import type { RemovedApi } from '../../../knowledge/removed-apis.js';
import { findRemovedApi } from '../../../live/apis/removed.js';
import type { ApiWrite, Budget, Snapshot } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { readShippedData } from '../../../model/package-root.js';
import { instantOf } from '../../../model/time/periods.js';
import { minorsBetween } from '../../../model/version.js';
import { listWords } from '../../../model/words.js';
import { markdownCode, markdownText } from '../../../render/markdown.js';
import type { Dropped } from '../announced.js';
import { earlierStartOf, type Schedule, type ScheduledCluster, type Slot } from '../schedule.js';
import { describeDay } from '../time/words.js';
import { describeInstant, describeTime } from './words.js';

export interface BlockingBudget {
  budget: Budget;
  cause: 'budget-exhausted' | 'budget-used-up' | 'several-budgets';
}

/** What a snapshot shows of one cluster's workloads. */
export interface Tenants {
  cluster: string;
  snapshot: Snapshot;
  budgets: BlockingBudget[];
}

/** What runs there is the operators' to fix. */
const OPERATORS_NAMESPACE = 'kube-system';

function removes({ from, kubeVersion }: Slot, { removedIn }: RemovedApi): boolean {
  return minorsBetween(from.kubeVersion, removedIn) > 0 && minorsBetween(removedIn, kubeVersion) >= 0;
}

function describeVersion({ from, kubeVersion }: Slot): string {
  return from.kubeVersion === kubeVersion ? `stays at ${kubeVersion}` : `${from.kubeVersion} → ${kubeVersion}`;
}

function dates({ slots, zone }: ScheduledCluster, dropped: readonly Dropped[]): string[] {
  const blocked = slots.find(({ blockers }) => blockers.length > 0);
  const items = slots.map((slot) => {
    const earlier = earlierStartOf(slot);
    const notes = [
      earlier !== undefined && `Moved from ${describeInstant(earlier, zone)}.`,
      blocked && slot.number >= blocked.number && 'This date is provisional.',
    ];
    return [`- **${describeTime(slot, zone)}**: Kubernetes ${describeVersion(slot)}.`, ...notes]
      .filter(Boolean)
      .join(' ');
  });
  const cancelled = dropped.map(
    ({ slot }) =>
      `- The maintenance that was announced for ${describeInstant(instantOf(slot.start), zone)} is cancelled.`,
  );
  return ['## When', `All times are in the time zone ${zone.name}.`, [...items, ...cancelled].join('\n')];
}

function isDrained({ slots }: ScheduledCluster): boolean {
  return slots.some(({ drains }) => drains !== 0);
}

function effects(cluster: ScheduledCluster): string[] {
  const each = cluster.slots.length > 1 ? ' on each date' : '';
  const lost = 'Files in emptyDir volumes are lost, and a pod that has no controller does not come back.';
  const items = !isDrained(cluster)
    ? [`Each node is upgraded while your pods stay on it${each}. Their containers may restart.`]
    : cluster.workers === 1
      ? [
          `This cluster has a single node for workloads, so **your workloads are down** while it is upgraded${each}.`,
          lost,
        ]
      : [
          `Each node is drained once${each}: your pods are stopped there, and start again on another node.`,
          'A workload with one replica is down until its new pod is ready.',
          lost,
        ];
  const api = 'Connections to the Kubernetes API may drop, so avoid deployments at these times.';
  return ['## What you will notice', [...items, api].map((item) => `- ${item}`).join('\n')];
}

function describeSuccessor({ replacement, replacementComesWithRemoval }: RemovedApi): string {
  if (replacement === undefined) return 'It has no replacement, so stop using it.';
  return `Use ${markdownCode(replacement)}${replacementComesWithRemoval ? ', which comes with that upgrade' : ''}.`;
}

/** An alpha API is off unless the operators turn it on, so it is named only to a namespace that uses it. */
function removalsOf(slot: Slot, apis: readonly RemovedApi[]): string[] {
  const removed = apis.filter((api) => removes(slot, api) && !api.apiVersion.includes('alpha'));
  return [...groupBy(removed, ({ apiVersion, replacement }) => `${apiVersion} ${replacement}`).values()].map(
    (group) => {
      const kinds = listWords(
        group.map(({ kind }) => kind),
        Infinity,
      );
      return `${markdownCode(group[0].apiVersion)} goes away for ${kinds}. ${describeSuccessor(group[0])}`;
    },
  );
}

/** Things to do, under the start of the run that needs them. */
function byDeadline({ slots, zone }: ScheduledCluster, tasksOf: (slot: Slot) => string[]): string[] {
  return slots.flatMap((slot) => {
    const tasks = tasksOf(slot).map((task) => `- ${task}`);
    return tasks.length > 0 ? [`Before **${describeInstant(slot.start, zone)}**:`, tasks.join('\n')] : [];
  });
}

function duties(cluster: ScheduledCluster, apis: readonly RemovedApi[]): string[] {
  const forDrains = !isDrained(cluster)
    ? []
    : cluster.workers === 1
      ? ['Plan for the outage, and remove any PodDisruptionBudget that would keep a pod from being stopped.']
      : [
          'Run at least two replicas of whatever must stay up.',
          'Make sure that each PodDisruptionBudget lets one pod be stopped. One that does not holds up the upgrade.',
        ];
  const hasRemovals = cluster.slots.some((slot) => removalsOf(slot, apis).length > 0);
  return [
    '## What you must do',
    ...byDeadline(cluster, (slot) => [...(slot.isNext ? forDrains : []), ...removalsOf(slot, apis)]),
    hasRemovals
      ? 'Once an API is gone, manifests, Helm charts and programs that still use it fail. Objects that exist stay, if the API has a replacement.'
      : 'No stable or beta API goes away.',
  ];
}

function describeBudget({ budget, cause }: BlockingBudget): string {
  const { name, currentHealthy, desiredHealthy, expectedPods } = budget;
  const why = {
    'several-budgets':
      'covers pods that another one covers too, and such a pod cannot be moved. Keep one budget for each pod.',
    'budget-used-up': 'would stop the upgrade half way, as the pods that go first cannot start elsewhere. Relax it.',
    'budget-exhausted': `lets no pod be stopped (${currentHealthy} healthy, ${desiredHealthy} required). ${
      currentHealthy < expectedPods ? 'Fix the pods that are not ready' : 'Add a replica'
    }, or relax it.`,
  }[cause];
  return `The PodDisruptionBudget ${markdownCode(name)} ${why}`;
}

function describeUse(api: RemovedApi, writes: readonly ApiWrite[]): string {
  const names = [...new Set(writes.flatMap(({ name }) => name ?? []))].map(markdownCode);
  const releases = [...new Set(writes.flatMap(({ source, by }) => (source === 'helm' && by) || []))].map(markdownCode);
  const inHelm = releases.length > 0 ? ` (Helm release ${listWords(releases)})` : '';
  return `${api.kind} ${listWords(names, 20)}${inHelm} ${names.length > 1 ? 'use' : 'uses'} ${markdownCode(api.apiVersion)}, which goes away. ${describeSuccessor(api)}`;
}

function namespaces(cluster: ScheduledCluster, { snapshot, budgets }: Tenants): string[] {
  const writesOf = groupBy(snapshot.apiWrites, ({ namespace }) => namespace);
  const budgetsOf = groupBy(budgets, ({ budget }) => budget.namespace);
  const names = [...new Set([...writesOf.keys(), ...budgetsOf.keys()])].flatMap((name) => name ?? []);
  const sections = names
    .filter((name) => name !== OPERATORS_NAMESPACE)
    .sort()
    .flatMap((name) => {
      const uses = [...groupBy(writesOf.get(name) ?? [], ({ apiVersion, kind }) => findRemovedApi(apiVersion, kind))];
      const tasks = byDeadline(cluster, (slot) => [
        ...(slot.isNext ? (budgetsOf.get(name) ?? []).map(describeBudget) : []),
        ...uses.flatMap(([api, writes]) => (api && removes(slot, api) ? describeUse(api, writes) : [])),
      ]);
      return tasks.length > 0 ? [`### Namespace ${markdownText(name)}`, ...tasks] : [];
    });
  const { takenAt } = snapshot;
  const when = takenAt === undefined ? '' : ` on ${describeDay(instantOf(takenAt), cluster.zone)}`;
  const isWhole = !snapshot.gaps.some(({ part }) => ['nodes', 'pods', 'budgets', 'objects', 'helm'].includes(part));
  const found = sections.length > 0 ? 'found the following' : 'found nothing that a namespace must change';
  const limit = isWhole ? 'It cannot see your repositories or your programs' : 'It could not see everything';
  return [
    '## Your namespace',
    `A check of the cluster${when} ${found}. ${limit}, so check the list above yourself too.`,
    ...sections,
  ];
}

function notice(
  cluster: ScheduledCluster,
  dropped: readonly Dropped[],
  apis: readonly RemovedApi[],
  tenants: Tenants | undefined,
): string[] {
  const { name, from, to, slots } = cluster;
  const title = `# Planned maintenance of the Kubernetes cluster ${markdownText(name)}`;
  if (slots.length === 0) return dropped.length > 0 ? [title, ...dates(cluster, dropped)] : [];
  const goal =
    from.kubeVersion === to.kubeVersion
      ? `We will update the nodes. Kubernetes stays at ${to.kubeVersion}.`
      : `We will upgrade Kubernetes from ${from.kubeVersion} to ${to.kubeVersion}${slots.length > 1 ? `, in ${slots.length} steps` : ''}.`;
  return [
    title,
    goal,
    ...dates(cluster, dropped),
    ...effects(cluster),
    ...duties(cluster, apis),
    ...(tenants?.cluster === name ? namespaces(cluster, tenants) : []),
  ];
}

/** One notice for each cluster that has something to announce, complete in itself. */
export function scheduleForNotices({ clusters, announcement, start }: Schedule, tenants?: Tenants): string {
  const { apis } = readShippedData('removed-apis.json') as { apis: RemovedApi[] };
  const upcoming = (announcement?.dropped ?? []).filter(({ slot }) => instantOf(slot.end) > start);
  const droppedOf = groupBy(upcoming, ({ cluster }) => cluster);
  const notices = clusters.map((cluster) =>
    notice(cluster, droppedOf.get(cluster.name) ?? [], apis, tenants).join('\n\n'),
  );
  return notices.filter(Boolean).join('\n\n---\n\n') || 'No maintenance is planned.';
}
