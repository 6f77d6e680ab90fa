import { finding, type Finding } from '../../../findings/finding.js';
import { takes } from '../../../live/health/scopes.js';
import { describeCallers } from '../../../live/health/services.js';
import { calledServices } from '../../../live/snapshot/backends.js';
import { qualifiedName, type Snapshot } from '../../../live/snapshot/snapshot.js';
import { groupBy, pick } from '../../../model/collections.js';
import { listWords } from '../../../model/words.js';
import { isBlocked, type NodeDrain } from './simulate.js';

/** The webhooks and aggregated APIs that one batch leaves without a backend. */
export function evictedBackends(snapshot: Snapshot, drains: readonly NodeDrain[]): Finding[] {
  const called = calledServices(snapshot).filter(({ backend }) => backend && backend.ready > 0);
  const names = new Set(called.flatMap(({ backend }) => backend!.pods));
  const evictions = new Map(
    (names.size > 0 ? drains : []).flatMap(({ evictions: all, batch }) =>
      all
        .filter((each) => names.has(each.pod.name) && !each.paced && !isBlocked(each))
        .map(({ pod }) => [qualifiedName(pod), { pod, batch }] as const),
    ),
  );
  return [...groupBy(called, ({ service }) => qualifiedName(service!))].flatMap(([service, callers]) => {
    const [{ service: own, backend }] = callers;
    const gone = backend!.pods.map((name) => evictions.get(qualifiedName({ ...own, name })));
    const [first] = gone;
    if (!first || gone.some((each) => each?.batch !== first.batch)) return [];
    const replacement = { group: '', resource: 'pods', ...pick(first.pod, 'namespace', 'labels') };
    const refusesItself = callers.some((each) => 'scope' in each && takes(each.scope, snapshot, replacement));
    const outcome = refusesItself
      ? 'It then refuses its own replacement, and never comes back.'
      : 'Until the replacement is ready, every request to it fails.';
    return finding('backend-evicted', {
      severity: refusesItself ? 'blocker' : 'warning',
      message: `The drain of ${listWords([...new Set(gone.map((each) => each!.pod.node!))])} evicts every backend of ${service}, which serves ${describeCallers(callers)}. ${outcome}`,
      remedy: `Give it a replica on another node and a budget${refusesItself ? ', or leave its own namespace out of the webhook' : ''}.`,
      subject: service,
    });
  });
}
