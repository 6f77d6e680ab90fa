import { hasFinished, type Needs, type Node, type Pod, type PodTerm } from '../../../live/snapshot/snapshot.js';
import { Cache } from '../../../model/cache.js';
import type { PodIndex } from './pod-index.js';
import { labelOf, selects, toleratesTaints } from '../../../live/selectors.js';

/** How many pods that a term selects are in each topology domain. No domain is listed with zero. */
type Tally = Map<string, number>;

function count(tally: Tally, domain: string | undefined, change: number): void {
  if (domain === undefined) return;
  const total = (tally.get(domain) ?? 0) + change;
  if (total > 0) tally.set(domain, total);
  else tally.delete(domain);
}

function isSelectedBy({ selector, namespaces }: PodTerm, pod: Pod): boolean {
  return (namespaces?.includes(pod.namespace) ?? true) && selects(selector, pod);
}

type Spread = NonNullable<Needs['spread']>[number];

/** A tally, and the nodes whose pods count for it. */
interface Membership {
  tally: Tally;
  topologyKey: string;
  counts: (node: Node) => boolean;
}

/** The nodes that a spread rule looks at. */
interface Eligible {
  /** With no batch cordoned. */
  nodes: ReadonlySet<Node>;
  dropsCordoned: boolean;
  /** The number of nodes in each domain, less those of the present batch where they are dropped. */
  sizes: Tally;
  topologyKey: string;
}

const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' } as const;

/** The rules that depend on where other pods are: affinity, anti-affinity and topology spread. */
export class Neighbours {
  readonly #pods: PodIndex;
  readonly #nodes: ReadonlyMap<string, Node>;
  readonly #cache = new Cache();
  readonly #memberships = new Map<Pod, Membership[]>();
  readonly #eligible = new Map<string, Eligible>();
  /** Where the pods of the present batch are now: nowhere, or on another node. */
  readonly #moved = new Map<Pod, Node | undefined>();
  readonly #cordoned = new Set<Node>();

  constructor(pods: PodIndex, nodes: ReadonlyMap<string, Node>) {
    this.#pods = pods;
    this.#nodes = nodes;
  }

  move(pod: Pod, to: Node | undefined): void {
    this.#count(pod, -1);
    this.#moved.set(pod, to);
    this.#count(pod, 1);
  }

  /** Puts the last batch back, and cordons these nodes. */
  startBatch(cordoned: readonly Node[]): void {
    for (const pod of this.#moved.keys()) this.move(pod, this.#nodes.get(pod.node ?? ''));
    this.#moved.clear();
    for (const node of [...this.#cordoned, ...cordoned]) this.#toggleCordon(node);
  }

  #toggleCordon(node: Node): void {
    const pods = this.#pods.on(node.name);
    for (const pod of pods) this.#count(pod, -1);
    const wasCordoned = this.#cordoned.delete(node);
    if (!wasCordoned) this.#cordoned.add(node);
    for (const pod of pods) this.#count(pod, 1);
    for (const { nodes, dropsCordoned, sizes, topologyKey } of this.#eligible.values())
      if (dropsCordoned && nodes.has(node)) count(sizes, labelOf(node, topologyKey), wasCordoned ? 1 : -1);
  }

  #count(pod: Pod, change: number): void {
    const memberships = this.#memberships.get(pod);
    const node = memberships && this.#nodeOf(pod);
    if (!node) return;
    for (const { tally, topologyKey, counts } of memberships)
      if (counts(node)) count(tally, labelOf(node, topologyKey), change);
  }

  /** A test for the nodes that may take a pod. `selected` gives those that its selectors admit. */
  rulesFor(pod: Pod, selected: () => readonly Node[]): (node: Node) => boolean {
    const { affinity = [], antiAffinity = [], spread = [] } = pod.needs;
    const rules = [
      ...antiAffinity.map((term) => this.#apart(term)),
      ...affinity.map((term) => this.#together(term, pod)),
      ...spread.map((term) => this.#evenly(term, pod, selected)),
    ];
    return (node) => rules.every((rule) => rule(node));
  }

  #apart(term: PodTerm): (node: Node) => boolean {
    const tally = this.#tally(term);
    return (node) => {
      const domain = labelOf(node, term.topologyKey);
      return domain === undefined || !tally.has(domain);
    };
  }

  #together(term: PodTerm, pod: Pod): (node: Node) => boolean {
    const tally = this.#tally(term);
    // The first pod of a group that wants to be with itself may go anywhere.
    const first = tally.size === 0 && isSelectedBy(term, pod);
    return (node) => {
      const domain = labelOf(node, term.topologyKey);
      return domain !== undefined && (first || tally.has(domain));
    };
  }

  #evenly(term: Spread, pod: Pod, selected: () => readonly Node[]): (node: Node) => boolean {
    const eligible = this.#cache.get(term, 'eligible', () => this.#findEligible(term, pod.needs, selected));
    const tally = this.#tally(term, eligible);
    const { sizes } = eligible;
    // With too few domains, or an empty one, the emptiest counts as zero.
    const isZero = sizes.size < (term.minDomains ?? 1) || tally.size < sizes.size;
    const fewest = isZero ? 0 : [...tally.values()].reduce((least, each) => Math.min(least, each), Infinity);
    const own = isSelectedBy(term, pod) ? 1 : 0;
    return (node) => {
      const domain = labelOf(node, term.topologyKey);
      return domain !== undefined && (tally.get(domain) ?? 0) + own - fewest <= term.maxSkew;
    };
  }

  /** A cordoned or tainted node counts, with its pods, unless the rule honours taints. */
  #findEligible(
    { topologyKey, honoursTaints, ignoresAffinity }: Spread,
    needs: Needs,
    selected: () => readonly Node[],
  ): Eligible {
    const { nodeSelector, nodeAffinity, tolerations, spread = [] } = needs;
    const keys = spread.map((each) => each.topologyKey);
    const id = JSON.stringify([
      topologyKey,
      keys,
      !ignoresAffinity && [nodeSelector, nodeAffinity],
      honoursTaints && [tolerations],
    ]);
    const known = this.#eligible.get(id);
    if (known) return known;
    const dropsCordoned = honoursTaints && !toleratesTaints(needs, { taints: [CORDON] });
    const nodes = (ignoresAffinity ? [...this.#nodes.values()] : selected())
      .filter((node) => keys.every((key) => labelOf(node, key) !== undefined))
      .filter((node) => (!honoursTaints || toleratesTaints(needs, node)) && !(dropsCordoned && node.cordoned));
    const eligible = { nodes: new Set(nodes), dropsCordoned, sizes: new Map(), topologyKey };
    for (const node of nodes)
      if (!dropsCordoned || !this.#cordoned.has(node)) count(eligible.sizes, labelOf(node, topologyKey), 1);
    this.#eligible.set(id, eligible);
    return eligible;
  }

  #nodeOf(pod: Pod): Node | undefined {
    return this.#moved.has(pod) ? this.#moved.get(pod) : this.#nodes.get(pod.node ?? '');
  }

  #tally(term: PodTerm, eligible?: Eligible): Tally {
    const key = (): string => JSON.stringify([term.selector, term.topologyKey, term.namespaces]);
    return this.#cache.get(term, 'tally', () =>
      this.#cache.get(eligible ?? this, key(), () => this.#countMembers(term, eligible)),
    );
  }

  #countMembers({ selector, namespaces, topologyKey }: PodTerm, eligible: Eligible | undefined): Tally {
    const counts = (node: Node): boolean =>
      !eligible || (eligible.nodes.has(node) && !(eligible.dropsCordoned && this.#cordoned.has(node)));
    const membership = { tally: new Map(), topologyKey, counts };
    for (const pod of this.#pods.select(selector, namespaces)) {
      if (hasFinished(pod) || pod.terminating) continue;
      const node = this.#nodeOf(pod);
      if (node && counts(node)) count(membership.tally, labelOf(node, topologyKey), 1);
      this.#memberships.set(pod, [...(this.#memberships.get(pod) ?? []), membership]);
    }
    return membership.tally;
  }
}
