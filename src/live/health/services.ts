import { finding, type Finding } from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import { type AggregatedApi, qualifiedName, type Snapshot, type Webhook } from '../snapshot/snapshot.js';
import { hasRuleFor, inNamespace } from './scopes.js';

/** The groups in which a run writes to kube-system. */
const WRITTEN_GROUPS = ['', 'apps', 'batch', 'policy', 'rbac.authorization.k8s.io', '*'];

function stopsRun({ scope }: Webhook, snapshot: Snapshot): boolean {
  const isWritten = scope.rules?.some(({ apiGroups }) => apiGroups.some((group) => WRITTEN_GROUPS.includes(group)));
  return hasRuleFor(scope, '', 'pods') || (isWritten === true && inNamespace(scope, snapshot, 'kube-system') !== false);
}

export function describeCallers(callers: readonly (Webhook | AggregatedApi)[]): string {
  const names = callers.map((each) =>
    'configuration' in each ? `the webhook ${each.name} of ${each.configuration}` : `the API ${each.name}`,
  );
  return listWords(names, 3);
}

/** What the API server must call, and cannot. One Service is one finding. */
export function servicesDown(snapshot: Snapshot): Finding[] {
  const webhooks = snapshot.webhooks.filter(({ failsClosed, backend }) => failsClosed && backend?.ready === 0);
  const apis = snapshot.aggregatedApis.filter(({ available, backend }) => !available || backend?.ready === 0);
  const byService = <Caller extends Webhook | AggregatedApi>(callers: Caller[]): [string, Caller[]][] => [
    ...groupBy(callers, ({ service }) => qualifiedName(service!)),
  ];
  return [
    ...byService(webhooks).map(([service, group]) =>
      finding('webhook-down', {
        severity: group.some((each) => stopsRun(each, snapshot)) ? 'blocker' : 'warning',
        message: `The Service ${service} has no ready backend, so every request is refused that goes to ${describeCallers(group)}.`,
        remedy: 'Bring its pods back, or delete the configuration if it was left behind.',
        subject: service,
      }),
    ),
    ...byService(apis).map(([service, group]) =>
      finding('aggregated-api-down', {
        message: `The Service ${service} does not answer for ${describeCallers(group)}. That breaks discovery, and so Helm and the deletion of namespaces.`,
        remedy: 'Bring its pods back, or delete the APIService if it was left behind.',
        subject: service,
      }),
    ),
  ];
}
