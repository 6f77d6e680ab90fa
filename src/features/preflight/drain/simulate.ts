import {
  hasFinished,
  wasRead,
  type Budget,
  type Node,
  type Pod,
  type Snapshot,
} from '../../../live/snapshot/snapshot.js';
import { compareVersions } from '../../../model/version.js';
import { Placement, type Obstacle } from './placement.js';
import { PodIndex } from './pod-index.js';
import { selects } from '../../../live/selectors.js';
import type { DrainOrder, DrainSettings } from './settings.js';

export type SkipReason = 'not-in-inventory' | 'not-ready' | 'cordoned' | 'drains-off';

/** Why a pod does not leave its node. */
export interface Refusal {
  cause: 'budget-exhausted' | 'budget-used-up' | 'several-budgets' | 'finalizer' | 'no-kubelet';
  budgets: Budget[];
  /** For `budget-used-up`: why the pods that went first do not come back. */
  obstacle?: Obstacle | 'no-controller';
  /** The fallback drain deletes the pod all the same. */
  overridden?: boolean;
}

export interface Eviction {
  pod: Pod;
  refusal?: Refusal;
  /** Nothing makes a new pod. */
  lost?: boolean;
  /** Its replacement waits until the batch is uncordoned. */
  obstacle?: Obstacle;
  /** A budget keeps other pods of its kind running meanwhile. */
  paced?: boolean;
}

export interface NodeDrain {
  node: Node;
  /** From 1. */
  batch?: number;
  settings: DrainSettings;
  skipped?: SkipReason;
  evictions: Eviction[];
}

/** Kubernetes' own controllers remove these. */
const PASSING_FINALIZERS = new Set(['batch.kubernetes.io/job-tracking', 'foregroundDeletion', 'orphan']);

/** Eviction used to skip a budget whose selector is `{}`. The fix came in late patches, so this errs to blocking. */
const EMPTY_SELECTOR_COUNTS_FROM = '1.26';

export function lastingFinalizers(pod: Pod): string[] {
  return pod.finalizers?.filter((name) => !PASSING_FINALIZERS.has(name)) ?? [];
}

export function isBlocked({ refusal }: Eviction): boolean {
  return refusal !== undefined && !refusal.overridden;
}

function skipReason(node: Node, settings: DrainSettings): SkipReason | undefined {
  if (!settings.alwaysCordon && !node.ready) return 'not-ready';
  if (!settings.alwaysCordon && node.cordoned) return 'cordoned';
  return settings.enabled ? undefined : 'drains-off';
}

function budgetsByPod(budgets: readonly Budget[], pods: PodIndex, kubeVersion: string): Map<Pod, Budget[]> {
  const emptyCounts = compareVersions(kubeVersion, EMPTY_SELECTOR_COUNTS_FROM) >= 0;
  const byPod = new Map<Pod, Budget[]>();
  for (const budget of budgets) {
    if (!budget.selector || (budget.selector.length === 0 && !emptyCounts)) continue;
    const alone = [budget];
    for (const pod of pods.select(budget.selector, [budget.namespace])) {
      byPod.set(pod, byPod.get(pod)?.concat(budget) ?? alone);
    }
  }
  return byPod;
}

/** The healthy pods that a budget is short of, because they were evicted and have not come back. */
type Shortfalls = Map<Budget, { count: number; obstacle: Refusal['obstacle'] }>;

function addShortfall(shortfalls: Shortfalls, budget: Budget, obstacle: Refusal['obstacle']): void {
  shortfalls.set(budget, { count: (shortfalls.get(budget)?.count ?? 0) + 1, obstacle });
}

class Simulation {
  readonly #pods: PodIndex;
  readonly #placement: Placement;
  readonly #budgets: Map<Pod, Budget[]>;
  /** Undefined where they are not known. */
  readonly #daemonSets: Set<string> | undefined;
  readonly #lostForGood: Shortfalls = new Map();
  readonly #waitingInBatch: Shortfalls = new Map();

  constructor(snapshot: Snapshot, kubeVersion: string) {
    this.#pods = new PodIndex(snapshot.pods);
    this.#placement = new Placement(snapshot, this.#pods);
    this.#budgets = budgetsByPod(snapshot.budgets, this.#pods, kubeVersion);
    const daemonSets = snapshot.workloads.filter(({ kind }) => kind === 'DaemonSet');
    // With none at all, it is likelier that they were left out of a file than that all were deleted.
    const known = wasRead(snapshot, 'workloads') && (daemonSets.length > 0 || snapshot.takenAt !== undefined);
    this.#daemonSets = known ? new Set(daemonSets.map((set) => `${set.namespace}/DaemonSet/${set.name}`)) : undefined;
  }

  drainBatch(drains: readonly NodeDrain[]): void {
    for (const drain of drains) {
      if (drain.skipped) continue;
      const pods = this.#pods.on(drain.node.name);
      drain.evictions = pods.filter((pod) => this.#isDrained(pod, drain.settings)).map((pod) => ({ pod }));
    }
    this.#waitingInBatch.clear();
    const steps = drains.flatMap((drain) => drain.evictions.map((eviction) => ({ eviction, drain })));
    // Pods without a budget leave at once, the others each in its turn.
    this.#placement.startBatch(
      drains.map(({ node }) => node.name),
      steps.map(({ eviction }) => eviction.pod).filter((pod) => !this.#budgets.has(pod)),
    );
    // A pod that must be near others waits until they have found a node.
    const follows = ({ pod }: Eviction): number => Number(pod.needs.affinity !== undefined);
    steps.sort((a, b) => follows(a.eviction) - follows(b.eviction));
    for (const { eviction, drain } of steps) this.#evict(eviction, drain);
  }

  #isDrained(pod: Pod, { podSelector }: DrainSettings): boolean {
    if (pod.mirror || !selects(podSelector, pod)) return false;
    if (!pod.owner?.startsWith('DaemonSet/') || hasFinished(pod)) return true;
    return this.#daemonSets?.has(`${pod.namespace}/${pod.owner}`) === false;
  }

  #evict(eviction: Eviction, { node, settings }: NodeDrain): void {
    const { pod } = eviction;
    const over = hasFinished(pod) || pod.terminating;
    const budgets = over || pod.phase === 'Pending' ? [] : (this.#budgets.get(pod) ?? []);
    const refusal = this.#askBudgets(pod, budgets);
    eviction.refusal = refusal && { ...refusal, overridden: settings.fallback };
    if (isBlocked(eviction)) return;
    if (lastingFinalizers(pod).length > 0) eviction.refusal = { cause: 'finalizer', budgets: [] };
    // The API server deletes a finished pod itself; any other waits for its kubelet.
    else if (!node.ready && !hasFinished(pod)) eviction.refusal = { cause: 'no-kubelet', budgets: [] };
    if (over) return;

    eviction.lost = pod.owner === undefined || pod.owner.startsWith('DaemonSet/');
    if (!eviction.lost) eviction.obstacle = this.#placement.place(pod);
    const [budget] = budgets;
    if (!budget || !pod.ready) return;
    eviction.paced = !refusal && budget.desiredHealthy > 0;
    if (eviction.lost) addShortfall(this.#lostForGood, budget, 'no-controller');
    else if (eviction.obstacle) addShortfall(this.#waitingInBatch, budget, eviction.obstacle);
  }

  /** The eviction API's rules. A pod whose replacement finds a node gives its share of the budget back. */
  #askBudgets(pod: Pod, budgets: Budget[]): Refusal | undefined {
    const [budget] = budgets;
    if (!budget) return undefined;
    if (budgets.length > 1) return { cause: 'several-budgets', budgets };
    const lost = this.#lostForGood.get(budget);
    const waiting = this.#waitingInBatch.get(budget);
    const short = (lost?.count ?? 0) + (waiting?.count ?? 0);
    const met = budget.currentHealthy - short >= budget.desiredHealthy && budget.desiredHealthy > 0;
    if (!pod.ready && (budget.alwaysAllowsUnready || met)) return undefined;
    if (budget.disruptionsAllowed <= 0) return { cause: 'budget-exhausted', budgets };
    if (budget.disruptionsAllowed > short) return undefined;
    return { cause: 'budget-used-up', budgets, obstacle: (waiting ?? lost)?.obstacle };
  }
}

/** Every node, in the run's order. Each batch meets the cluster as it is now, less the pods that are gone for good. */
export function simulateDrains(snapshot: Snapshot, { batches, settingsOf, kubeVersion }: DrainOrder): NodeDrain[] {
  const simulation = new Simulation(snapshot, kubeVersion);
  const waiting = new Map(snapshot.nodes.map((node) => [node.name, node]));
  const drained = batches.flatMap((names, index) => {
    const drains = names.flatMap((name): NodeDrain[] => {
      const node = waiting.get(name);
      if (!node) return [];
      waiting.delete(name);
      const settings = settingsOf(name);
      return [{ node, batch: index + 1, settings, skipped: skipReason(node, settings), evictions: [] }];
    });
    simulation.drainBatch(drains);
    return drains;
  });
  const others = [...waiting.values()].map((node): NodeDrain => ({
    node,
    settings: settingsOf(node.name),
    skipped: 'not-in-inventory',
    evictions: [],
  }));
  return [...drained, ...others];
}
