import { selects } from '../selectors.js';
import type { Scope, Snapshot } from '../snapshot/snapshot.js';

// Which requests a webhook or a policy takes. Undefined is an answer that cannot be told.

const NAME_LABEL = 'kubernetes.io/metadata.name';

/** For the creation of an object. */
export function hasRuleFor({ rules, excluded = [] }: Scope, group: string, resource: string): boolean {
  const has = (values: readonly string[], wanted: string): boolean =>
    values.some((each) => ['*', '*/*', wanted, `${wanted}/*`].includes(each));
  const matches = (some: NonNullable<Scope['rules']>): boolean =>
    some.some((rule) => has(rule.operations, 'CREATE') && has(rule.apiGroups, group) && has(rule.resources, resource));
  return (rules === undefined || matches(rules)) && !matches(excluded);
}

/** Of a namespace other than kube-system, only the name is known. */
export function inNamespace({ namespaces }: Scope, { systemLabels }: Snapshot, namespace: string): boolean | undefined {
  const known = namespace === 'kube-system' ? systemLabels : undefined;
  const decidable = namespaces.filter(({ key }) => known !== undefined || key === NAME_LABEL);
  if (!selects(decidable, { labels: { ...known, [NAME_LABEL]: namespace } })) return false;
  return decidable.length === namespaces.length || undefined;
}

export interface Creation {
  group: string;
  resource: string;
  namespace: string;
  labels: Record<string, string>;
}

export function takes(scope: Scope, snapshot: Snapshot, creation: Creation): boolean | undefined {
  const { group, resource, namespace } = creation;
  const isInside = inNamespace(scope, snapshot, namespace);
  if (isInside === false || !hasRuleFor(scope, group, resource) || !selects(scope.objects, creation)) return false;
  return scope.conditional ? undefined : isInside;
}
