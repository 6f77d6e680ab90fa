import type { Code } from '../../../findings/codes.js';
import { finding, type Finding } from '../../../findings/finding.js';
import { type Budget, type Pod, qualifiedName } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { listWords, plural } from '../../../model/words.js';
import type { Obstacle } from './placement.js';
import type { DrainSettings } from './settings.js';
import { lastingFinalizers, type NodeDrain, type Refusal } from './simulate.js';

interface Refused {
  pod: Pod;
  refusal: Refusal;
  settings: DrainSettings;
}

export const OBSTACLES: Readonly<Record<Obstacle, string>> = {
  room: 'no other node has room',
  volume: 'the volume is bound to the nodes being drained',
  constraints: 'selectors, node affinity or taints rule out every other node',
  neighbours: 'pod affinity or spread rules forbid every other node that has room',
};

function whatKubesprayDoes({ timeout, retries, ...settings }: DrainSettings, { cause, overridden }: Refusal): string {
  const attempt = cause === 'several-budgets' ? 'fails the drain at once' : `waits ${timeout}`;
  const steps = [attempt, retries > 0 && `retries ${retries === 1 ? 'once' : `${retries} times`}`];
  if (overridden) {
    steps.push('then deletes the pods regardless, because drain_fallback_enabled is set');
  } else {
    steps.push(settings.uncordonsAfterFailure ? 'uncordons the node' : 'leaves the node cordoned');
    steps.push(settings.stopsAfterFailure ? 'stops the run' : 'upgrades it with the pods still on it');
  }
  return `Kubespray ${listWords(steps.filter((step) => step !== false))}.`;
}

function explainExhausted(budget: Budget, pods: string): [why: string, remedy: string] {
  const { currentHealthy, desiredHealthy, expectedPods } = budget;
  const name = `The budget ${qualifiedName(budget)}`;
  const counts = `${currentHealthy} healthy, ${desiredHealthy} required`;
  if (expectedPods === 0 || currentHealthy > desiredHealthy) {
    return [
      `${name} keeps ${pods}: its status allows no disruption, because it is out of date or cannot be computed.`,
      'Give the budget a whole-number minAvailable, which needs no replica count, or delete it for the run.',
    ];
  }
  return [
    `${name} keeps ${pods}: it allows no disruption (${counts}).`,
    currentHealthy < expectedPods
      ? 'Fix the unready pods, or relax the budget. With unhealthyPodEvictionPolicy: AlwaysAllow they may go.'
      : 'Add a replica, or relax the budget so that one pod may go.',
  ];
}

function explain({ cause, budgets, obstacle }: Refusal, pod: Pod, pods: string): [why: string, remedy: string] {
  const [budget] = budgets;
  if (cause === 'no-kubelet') {
    return [
      `No kubelet will end ${pods}: the node is NotReady, and upgrade_node_always_cordon has it drained.`,
      'Fix or remove the node, or unset upgrade_node_always_cordon.',
    ];
  }
  if (cause === 'finalizer' || !budget) {
    return [
      `The finalizer ${listWords(lastingFinalizers(pod))} holds ${pods} until something removes it.`,
      'Remove the finalizer. If a running controller does that on deletion, waive drain-finalizer.',
    ];
  }
  if (cause === 'several-budgets') {
    return [
      `The budgets ${listWords(budgets.map(qualifiedName))} each select ${pods}, and eviction refuses a pod that has more than one.`,
      'Narrow their selectors, or delete all but one.',
    ];
  }
  if (cause === 'budget-exhausted') return explainExhausted(budget, pods);
  const allows = `it allows ${plural(budget.disruptionsAllowed, 'disruption')}`;
  const reason = obstacle && obstacle !== 'no-controller' ? OBSTACLES[obstacle] : 'they have no controller';
  return [
    `The budget ${qualifiedName(budget)} keeps ${pods}: ${allows}, and the pods that go first do not come back, because ${reason}.`,
    obstacle === 'no-controller'
      ? 'Run the pods under a controller, or relax the budget.'
      : 'Make room on other nodes, drain fewer at once with --serial, or relax the budget.',
  ];
}

function codeOf({ cause, overridden }: Refusal): Code {
  if (overridden) return 'drain-overrides-budget';
  return cause === 'finalizer' ? 'drain-finalizer' : 'drain-blocked';
}

function causeKey({ pod, refusal, settings }: Refused): string {
  const about =
    refusal.cause === 'no-kubelet'
      ? pod.node
      : [pod.namespace, refusal.cause === 'finalizer' && lastingFinalizers(pod)];
  return JSON.stringify([
    refusal.cause,
    refusal.overridden,
    settings.stopsAfterFailure,
    about,
    refusal.budgets.map(({ name }) => name),
  ]);
}

/** One finding for each thing to fix, however many nodes it holds up. */
export function drainBlockers(drains: readonly NodeDrain[]): Finding[] {
  const refused = drains.flatMap(({ evictions, settings }) =>
    evictions.flatMap(({ pod, refusal }): Refused[] => (refusal ? [{ pod, refusal, settings }] : [])),
  );
  return [...groupBy(refused, causeKey).values()].map((group) => {
    const [{ pod, refusal, settings }] = group;
    const pods = listWords(
      group.map((each) => `${qualifiedName(each.pod)} on ${each.pod.node}`),
      3,
    );
    const [why, remedy] = explain(refusal, pod, pods);
    const message = `${why} ${whatKubesprayDoes(settings, refusal)}`;
    return finding(codeOf(refusal), { message, remedy, severity: settings.stopsAfterFailure ? undefined : 'warning' });
  });
}
