import {
  hasFinished,
  qualifiedName,
  type Needs,
  type Node,
  type Pod,
  type Requirement,
  type Snapshot,
} from '../../../live/snapshot/snapshot.js';
import { LabelIndex } from './label-index.js';
import { Neighbours } from './neighbours.js';
import type { PodIndex } from './pod-index.js';
import { admits, nodeLabelOf, toleratesTaints } from '../../../live/selectors.js';

/** Why no other node takes a pod. */
export type Obstacle = 'volume' | 'constraints' | 'neighbours' | 'room';

type NodeTerms = readonly (readonly Requirement[])[];

/** A node with what is left of it. */
interface Room {
  node: Node;
  open: boolean;
  /** By resource. Absent where the node does not say what it has. */
  free?: Map<string, number>;
  hostPorts: string[];
}

/** A longer list comes from large batches, of which a run has few. */
const SHORTLIST_LENGTH = 200;

function occupy(room: Room, { requests, hostPorts = [] }: Needs, sign: 1 | -1): void {
  const { free } = room;
  for (const name in requests) free?.set(name, (free.get(name) ?? 0) - sign * (requests[name] ?? 0));
  free?.set('pods', (free.get('pods') ?? Infinity) - sign);
  // Pods leave in the reverse of the order in which they came.
  if (sign > 0) room.hostPorts.push(...hostPorts);
  else room.hostPorts.length -= hostPorts.length;
}

function hasRoom({ free, hostPorts: taken }: Room, { requests, hostPorts }: Needs): boolean {
  if (hostPorts?.some((port) => taken.includes(port))) return false;
  if (!free) return true;
  for (const name in requests) if ((requests[name] ?? 0) > Math.max(free.get(name) ?? 0, 0)) return false;
  return (free.get('pods') ?? 1) > 0;
}

function termsOf({ nodeSelector, nodeAffinity }: Needs): NodeTerms[] {
  return [nodeSelector && [nodeSelector], nodeAffinity].filter((terms) => terms !== undefined);
}

/** Finds nodes for evicted pods as the scheduler's filters would, a batch at a time. It preempts nothing. */
export class Placement {
  readonly #rooms = new Map<string, Room>();
  readonly #index: LabelIndex<Room>;
  readonly #neighbours: Neighbours;
  readonly #volumes: Map<string, NodeTerms>;
  readonly #selected = new Map<string, readonly Room[]>();
  readonly #candidates = new Map<Needs, readonly Room[]>();
  /** Needs that found no room in this batch. Room only shrinks, so they will find none later. */
  readonly #hopeless = new Map<Needs, Obstacle>();
  /** In a full cluster, the few nodes that could take these needs in any batch. */
  readonly #shortlists = new Map<Needs, readonly Room[]>();
  readonly #filledInBatch = new Set<Room>();
  #undo: (() => void)[] = [];
  /** Each search starts where the last one ended, which spreads the pods as the scheduler does. */
  #turn = 0;

  constructor({ nodes, boundClaims }: Snapshot, pods: PodIndex) {
    for (const node of nodes) {
      const free = node.allocatable && new Map(Object.entries(node.allocatable));
      const room: Room = { node, open: node.ready && !node.cordoned, free, hostPorts: [] };
      for (const pod of pods.on(node.name)) if (!hasFinished(pod)) occupy(room, pod.needs, 1);
      this.#rooms.set(node.name, room);
    }
    this.#index = new LabelIndex([...this.#rooms.values()], (room, key) => nodeLabelOf(room.node, key));
    this.#neighbours = new Neighbours(pods, new Map(nodes.map((node) => [node.name, node])));
    this.#volumes = new Map(boundClaims.map((claim) => [qualifiedName(claim), claim.nodeAffinity]));
  }

  /** Puts the last batch back, then cordons these nodes and takes these pods off them. */
  startBatch(cordoned: readonly string[], evicted: readonly Pod[]): void {
    for (const undo of this.#undo.reverse()) undo();
    this.#undo = [];
    this.#hopeless.clear();
    this.#filledInBatch.clear();
    this.#neighbours.startBatch(cordoned.flatMap((name) => this.#rooms.get(name)?.node ?? []));
    for (const room of cordoned.map((name) => this.#rooms.get(name))) {
      if (!room?.open) continue;
      room.open = false;
      this.#undo.push(() => (room.open = true));
    }
    for (const pod of evicted) this.#neighbours.move(pod, undefined);
  }

  /** Undefined when the pod's replacement has found a node. */
  place(pod: Pod): Obstacle | undefined {
    const { needs } = pod;
    this.#neighbours.move(pod, undefined);
    const volumes = (pod.claims ?? [])
      .map((name) => this.#volumes.get(`${pod.namespace}/${name}`))
      .filter((terms) => terms !== undefined);
    const known = this.#hopeless.get(needs);
    if (known) return known;
    const shortlist = this.#shortlists.get(needs);
    const candidates =
      volumes.length > 0 ? this.#select([...volumes, ...termsOf(needs)]) : (shortlist ?? this.#candidatesFor(needs));
    const neighboursAllow = this.#neighbours.rulesFor(pod, () => this.#candidatesFor(needs).map((room) => room.node));
    let obstacle: Obstacle = volumes.length > 0 ? 'volume' : shortlist ? 'room' : 'constraints';
    for (let tried = 0; tried < candidates.length; tried++) {
      const room = candidates[this.#turn++ % candidates.length];
      if (!room?.open || !toleratesTaints(needs, room.node)) continue;
      if (!hasRoom(room, needs)) {
        if (obstacle !== 'neighbours') obstacle = 'room';
      } else if (neighboursAllow(room.node)) {
        occupy(room, needs, 1);
        this.#undo.push(() => occupy(room, needs, -1));
        this.#filledInBatch.add(room);
        this.#neighbours.move(pod, room.node);
        return undefined;
      } else {
        obstacle = 'neighbours';
      }
    }
    if (volumes.length === 0 && obstacle !== 'neighbours') this.#rememberFailure(needs, obstacle, candidates);
    return obstacle;
  }

  #rememberFailure(needs: Needs, obstacle: Obstacle, candidates: readonly Room[]): void {
    this.#hopeless.set(needs, obstacle);
    if (obstacle !== 'room') return;
    const possible = candidates.filter((room) => this.#filledInBatch.has(room) || hasRoom(room, needs));
    if (possible.length <= SHORTLIST_LENGTH) this.#shortlists.set(needs, possible);
  }

  #candidatesFor(needs: Needs): readonly Room[] {
    const rooms = this.#candidates.get(needs) ?? this.#select(termsOf(needs));
    this.#candidates.set(needs, rooms);
    return rooms;
  }

  /** The nodes that every one of the rules admits. */
  #select(rules: readonly NodeTerms[]): readonly Room[] {
    const key = JSON.stringify(rules);
    let rooms = this.#selected.get(key);
    if (!rooms) {
      const certain = rules.flatMap((terms) => (terms.length === 1 ? (terms[0] ?? []) : []));
      rooms = this.#index.narrow(certain).filter((room) => rules.every((terms) => admits(terms, room.node)));
      this.#selected.set(key, rooms);
    }
    return rooms;
  }
}
