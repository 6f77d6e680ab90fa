import type { AffinityTerm, LabelSelector, NodeSelector, PodSpec } from './objects.js';
import { parseAmounts } from './quantity.js';
import type { Needs, PodTerm, Requirement } from './snapshot.js';

type Amounts = Needs['requests'];

export function requirementsOf({ matchLabels, matchExpressions }: LabelSelector): Requirement[] {
  return [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(matchExpressions ?? []).map(({ key, operator, values }) => ({ key, operator, values })),
  ];
}

/** An empty term matches no node, unlike an empty label selector. */
export function nodeTermsOf({ nodeSelectorTerms }: NodeSelector): Requirement[][] {
  return (nodeSelectorTerms ?? [])
    .map((term) =>
      requirementsOf({ matchExpressions: [...(term.matchExpressions ?? []), ...(term.matchFields ?? [])] }),
    )
    .filter((term) => term.length > 0);
}

function merge(a: Amounts, b: Amounts, combine: (a: number, b: number) => number): Amounts {
  const merged = { ...a };
  for (const [name, amount] of Object.entries(b)) merged[name] = combine(a[name] ?? 0, amount);
  return merged;
}

function sum(a: Amounts, b: Amounts): Amounts {
  return merge(a, b, (left, right) => left + right);
}

/** Init containers run one at a time, beside the sidecars that started before them. */
function requestsOf(spec: PodSpec): Amounts {
  let running: Amounts = {};
  let peak: Amounts = {};
  for (const container of spec.initContainers ?? []) {
    const together = sum(running, parseAmounts(container.resources?.requests));
    if (container.restartPolicy === 'Always') running = together;
    peak = merge(peak, together, Math.max);
  }
  for (const container of spec.containers ?? []) running = sum(running, parseAmounts(container.resources?.requests));
  const podLevel = parseAmounts(spec.resources?.requests);
  return sum({ ...merge(running, peak, Math.max), ...podLevel }, parseAmounts(spec.overhead));
}

function podTermOf(term: AffinityTerm, own: string): PodTerm {
  const namespaces = term.namespaces?.length ? term.namespaces : [own];
  return {
    selector: requirementsOf(term.labelSelector ?? {}),
    topologyKey: term.topologyKey,
    // Without a selector a term matches no pod. A namespace selector is taken to match every namespace.
    namespaces: !term.labelSelector ? [] : term.namespaceSelector ? undefined : namespaces,
  };
}

function unlessEmpty<Item>(items: Item[] | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}

/** A pod that is never placed again only takes up room. */
export function roomTakenBy(spec: PodSpec): Needs {
  const hostPorts = (spec.containers ?? [])
    .flatMap((container) => container.ports ?? [])
    .filter((port) => port.hostPort)
    .map((port) => `${port.hostPort}/${port.protocol ?? 'TCP'}`);
  return { requests: requestsOf(spec), hostPorts: unlessEmpty(hostPorts) };
}

export function needsOf(spec: PodSpec, namespace: string): Needs {
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const nodeTerms = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const podTerms = (rules: typeof podAffinity): PodTerm[] | undefined =>
    unlessEmpty(rules?.requiredDuringSchedulingIgnoredDuringExecution?.map((term) => podTermOf(term, namespace)));
  const spread = spec.topologySpreadConstraints
    ?.filter((rule) => rule.whenUnsatisfiable === 'DoNotSchedule')
    .map((rule) => ({
      ...podTermOf(rule, namespace),
      maxSkew: rule.maxSkew,
      honoursTaints: rule.nodeTaintsPolicy === 'Honor',
    }));
  return {
    ...roomTakenBy(spec),
    nodeSelector: spec.nodeSelector ? requirementsOf({ matchLabels: spec.nodeSelector }) : undefined,
    nodeAffinity: nodeTerms ? nodeTermsOf(nodeTerms) : undefined,
    tolerations: spec.tolerations?.map(({ key, operator, value, effect }) => ({ key, operator, value, effect })),
    affinity: podTerms(podAffinity),
    antiAffinity: podTerms(podAntiAffinity),
    spread: unlessEmpty(spread),
  };
}

/** Gives equal needs one object, which saves memory and lets placement remember its answers. */
export function needsSharer(): (needs: Needs) => Needs {
  const known = new Map<string, Needs>();
  return (needs) => {
    const key = JSON.stringify(needs);
    if (!known.has(key)) known.set(key, needs);
    return known.get(key) ?? needs;
  };
}
