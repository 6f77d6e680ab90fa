import { pick } from '../../model/collections.js';
import { requirementsOf } from './needs.js';
import type { Conditions, KubeObject, LabelSelector, Texts } from './objects.js';
import { addQuantities } from './quantity.js';
import type { AggregatedApi, Policy, PolicyBinding, Quota, Scope, Webhook } from './snapshot.js';

// The objects that can refuse a request. Expressions and addresses may hold anything, and are left out.

type Rules = Partial<NonNullable<Scope['rules']>[number]>[];
type Service = { namespace: string; name: string };

interface Matching {
  resourceRules?: Rules;
  excludeResourceRules?: Rules;
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
}

interface Admitting {
  failurePolicy?: string;
  matchConditions?: unknown[];
}

export interface WebhooksObject extends KubeObject {
  webhooks?: (Matching & Admitting & { name: string; rules?: Rules; clientConfig?: { service?: Service } })[];
}
export type PolicyObject = KubeObject<
  Admitting & { matchConstraints?: Matching; paramKind?: { apiVersion: string; kind: string } }
>;
export type BindingObject = KubeObject<{ policyName: string; validationActions?: string[]; matchResources?: Matching }>;
export type ApiServiceObject = KubeObject<{ service?: Service | null }, { conditions?: Conditions }>;
export type QuotaObject = KubeObject<
  {
    hard?: Texts;
    scopes?: string[];
    scopeSelector?: { matchExpressions?: { scopeName: string; operator: string; values?: string[] }[] };
  },
  { used?: Texts }
>;
export type LimitRangeObject = KubeObject<{ limits?: { type: string; default?: Texts; defaultRequest?: Texts }[] }>;

/** A group of Kubernetes' own has no dot, or ends in k8s.io. */
export function isCustomGroup(apiVersion: string | undefined): boolean {
  return apiVersion !== undefined && /\..*(?<!\.k8s\.io)\//.test(apiVersion);
}

function rulesOf(rules: Rules | undefined): Scope['rules'] {
  return rules?.map(({ apiGroups = [], resources = [], operations = [] }) => ({ apiGroups, resources, operations }));
}

function scopeOf(matching: Matching = {}, { matchConditions }: Admitting = {}): Scope {
  return {
    rules: rulesOf(matching.resourceRules),
    excluded: rulesOf(matching.excludeResourceRules),
    namespaces: requirementsOf(matching.namespaceSelector ?? {}),
    objects: requirementsOf(matching.objectSelector ?? {}),
    conditional: Boolean(matchConditions?.length) || undefined,
  };
}

export function digestWebhooks({ metadata, webhooks = [] }: WebhooksObject, validates: boolean): Webhook[] {
  return webhooks.map((each) => ({
    name: each.name,
    configuration: metadata.name,
    validates,
    failsClosed: each.failurePolicy !== 'Ignore',
    scope: scopeOf({ ...each, resourceRules: each.rules ?? [] }, each),
    service: each.clientConfig?.service && pick(each.clientConfig.service, 'namespace', 'name'),
  }));
}

export function digestPolicy({ metadata, spec = {} }: PolicyObject): Policy {
  return {
    name: metadata.name,
    failsClosed: spec.failurePolicy !== 'Ignore',
    scope: scopeOf({ resourceRules: [], ...spec.matchConstraints }, spec),
    parameters: isCustomGroup(spec.paramKind?.apiVersion) ? spec.paramKind?.kind : undefined,
  };
}

export function digestBinding({ spec }: BindingObject): PolicyBinding[] {
  return spec?.validationActions?.includes('Deny')
    ? [{ policy: spec.policyName, scope: scopeOf(spec.matchResources) }]
    : [];
}

/** One with no service is the API server's own. */
export function digestApiService({ metadata, spec, status }: ApiServiceObject): AggregatedApi[] {
  const available = status?.conditions?.find(({ type }) => type === 'Available')?.status !== 'False';
  return spec?.service ? [{ name: metadata.name, available, service: pick(spec.service, 'namespace', 'name') }] : [];
}

export function digestQuota({ metadata, spec = {}, status }: QuotaObject): Quota {
  const { hard, scopes = [], scopeSelector: { matchExpressions = [] } = {} } = spec;
  return {
    name: metadata.name,
    hard: addQuantities({}, hard),
    used: addQuantities({}, status?.used),
    scopes: [
      ...scopes.map((key) => ({ key, operator: 'Exists' })),
      ...matchExpressions.map(({ scopeName: key, operator, values }) => ({ key, operator, values })),
    ],
  };
}

/** As a quota names them. A default limit is the default request too. */
export function defaultedBy({ spec }: LimitRangeObject): string[] {
  return (spec?.limits ?? []).flatMap((limit) => [
    ...Object.keys(limit.default ?? {}).map((name) => `limits.${name}`),
    ...Object.keys({ ...limit.default, ...limit.defaultRequest }).map((name) => `requests.${name}`),
  ]);
}
