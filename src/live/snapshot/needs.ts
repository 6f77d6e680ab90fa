import type { AffinityTerm, LabelSelector, NodeSelector, PodSpec } from './objects.js';
import { addQuantities } from './quantity.js';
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

/** Init containers run one at a time, beside the sidecars that started before them. */
function requestsOf(spec: PodSpec): Amounts {
  const total: Amounts = {};
  const peaks: Amounts[] = [];
  for (const { resources, restartPolicy } of spec.initContainers ?? []) {
    peaks.push(addQuantities(restartPolicy === 'Always' ? total : { ...total }, resources?.requests));
  }
  for (const { resources } of spec.containers ?? []) addQuantities(total, resources?.requests);
  for (const peak of peaks) for (const name in peak) total[name] = Math.max(total[name] ?? 0, peak[name] ?? 0);
  if (spec.resources?.requests) Object.assign(total, addQuantities({}, spec.resources.requests));
  return addQuantities(total, spec.overhead);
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

export function unlessEmpty<Item>(items: Item[] | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}

function hostPortsOf({ containers = [] }: PodSpec): string[] | undefined {
  const found: string[] = [];
  for (const { ports = [] } of containers) {
    for (const { hostPort, protocol = 'TCP' } of ports) if (hostPort) found.push(`${hostPort}/${protocol}`);
  }
  return unlessEmpty(found);
}

/** A pod that is never placed again only takes up room. */
export function roomTakenBy(spec: PodSpec): Needs {
  return { requests: requestsOf(spec), hostPorts: hostPortsOf(spec) };
}

export function needsOf(spec: PodSpec, namespace: string, labels: Readonly<Record<string, string>> = {}): Needs {
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const nodeTerms = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const podTerms = (rules: typeof podAffinity): PodTerm[] | undefined =>
    unlessEmpty(rules?.requiredDuringSchedulingIgnoredDuringExecution?.map((term) => podTermOf(term, namespace)));
  const spread = spec.topologySpreadConstraints
    ?.filter((rule) => rule.whenUnsatisfiable === 'DoNotSchedule')
    .map((rule) => {
      const term = podTermOf(rule, namespace);
      const matchLabels = Object.fromEntries(
        Object.entries(labels).filter(([key]) => rule.matchLabelKeys?.includes(key)),
      );
      return {
        ...term,
        selector: [...term.selector, ...requirementsOf({ matchLabels })],
        maxSkew: rule.maxSkew,
        honoursTaints: rule.nodeTaintsPolicy === 'Honor',
        ignoresAffinity: rule.nodeAffinityPolicy === 'Ignore' || undefined,
        minDomains: rule.minDomains,
      };
    });
  return {
    requests: requestsOf(spec),
    hostPorts: hostPortsOf(spec),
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
    const shared = known.get(key);
    if (!shared) known.set(key, needs);
    return shared ?? needs;
  };
}
