import { stateAt } from '../catalog/refs.js';
import type { LoadedState } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { isWaived } from '../findings/waivers.js';
import { sameState } from '../model/state.js';
import { findPosition, type Position } from '../position/position.js';
import { Graph, withComponents } from '../route/graph.js';
import { requireRoute, type RouteRequest, tryRoute } from '../route/route.js';
import { isGiven, readTarget, releaseOf } from '../route/target.js';
import type { RunRequest } from '../run/edit-run.js';
import { type JudgedRun, judgeRun } from '../run/judge-run.js';
import { assemble } from './assemble.js';
import { judgeBestRoute } from './judge-route.js';
import { findOpening, type Opening } from './opening.js';
import { tooFarAhead } from './pending-run.js';
import type { Planning } from './plan.js';
import { type PlanRequest, readUnpin } from './request.js';

/** Judges the runs that follow from one opening. */
class Runs {
  readonly #request: PlanRequest;
  readonly #position: Position;
  readonly #routing: RouteRequest;
  readonly #unpin: readonly string[];

  constructor(request: PlanRequest, position: Position, routing: RouteRequest, unpin: readonly string[]) {
    this.#request = request;
    this.#position = position;
    this.#routing = routing;
    this.#unpin = unpin;
  }

  after(opening: Opening): JudgedRun[] {
    switch (opening.kind) {
      case 'nothing':
        return this.#onward([]);
      case 'change':
        return this.#withChange();
      case 'pending':
      case 'too-far':
        return this.#onward(opening.state ? [this.#pending(opening.state)] : []);
      case 'waiting': {
        const runs = this.#route(opening.route, opening.routing, [], opening.held);
        if (runs[0]) runs[0].run.pending = true;
        return runs;
      }
    }
  }

  #judge(previous: JudgedRun | undefined, more: Pick<RunRequest, 'to' | 'next' | 'pending' | 'leadsTo'>): JudgedRun {
    const { invocation, callsOf } = this.#request;
    const { before, isBeforeExact, declared } = this.#position;
    const from = previous ? { before: previous.transition.after, continues: true } : { before, isBeforeExact };
    return judgeRun({ inventory: declared.inventory, invocation, callsOf, unpin: this.#unpin, ...from, ...more });
  }

  #blocks = ({ severity, code }: Finding): boolean =>
    severity === 'blocker' && !isWaived(code, this.#request.waivers, this.#request.view.cluster.name);

  #pending(to: LoadedState): JudgedRun {
    const { next, knowledge } = this.#request;
    const given = next && stateAt(knowledge.catalog.load(next.tag), next.kubeVersion);
    const following = given ?? (sameState(to, this.#position.start) ? tryRoute(this.#routing)?.[0] : undefined);
    return this.#judge(undefined, { to, next: following, pending: true });
  }

  /** `first`, and the runs from there to the target. */
  #onward(first: JudgedRun[]): JudgedRun[] {
    if (this.#request.pendingOnly) return first;
    const routing = first[0] ? { ...this.#routing, present: withComponents(first[0].transition.after) } : this.#routing;
    return this.#route(requireRoute(routing), routing, first);
  }

  #route(
    route: readonly LoadedState[],
    routing: RouteRequest,
    pending: readonly JudgedRun[],
    held?: LoadedState,
  ): JudgedRun[] {
    return judgeBestRoute(route, routing, {
      judge: (previous, to, next) => this.#judge(previous, { to, next, pending: false }),
      pending,
      present: routing.graph.settings,
      held,
      unpin: this.#unpin,
      blocks: this.#blocks,
    });
  }

  /** A run of its own, unless the user is heading for an upgrade, or only the upgrade gets past a blocker. */
  #withChange(): JudgedRun[] {
    const { takesChangeAlong, target, pendingOnly } = this.#request;
    const alone = (): JudgedRun =>
      this.#judge(undefined, { to: this.#routing.start, leadsTo: tryRoute(this.#routing)?.[0], pending: true });
    if (pendingOnly) return [alone()];
    // Without a record, nothing says that an edit in the work tree has been decided on.
    const own = takesChangeAlong || isGiven(target) || !this.#position.record ? undefined : alone();
    const blockersOf = ({ run }: JudgedRun): number => run.findings.filter(this.#blocks).length;
    if (own && blockersOf(own) === 0) return this.#onward([own]);
    const along = this.#onward([]);
    return along[0] && (!own || blockersOf(along[0]) < blockersOf(own)) ? along : this.#onward([own ?? alone()]);
  }
}

export function planCluster(request: PlanRequest): Planning {
  const { catalog } = request.knowledge;
  const unpin = readUnpin(request);
  const position = findPosition(request);
  const { start, declared, pending } = position;
  const target = readTarget(catalog, request.target, request.view.cluster.target);
  const named = [start.release, pending?.release, releaseOf(target, catalog)].filter((each) => each !== undefined);
  const graph = new Graph(declared.inventory.at(start.release, start.kubeVersion), named);
  const origin = withComponents(position.before);
  const routing: RouteRequest = { graph, target, start: origin, present: origin };

  const opening = findOpening(request, position, routing);
  const judged = new Runs(request, position, routing, unpin).after(opening);
  const first = judged[0]?.run;
  const isTooFarAhead = opening.kind === 'too-far';
  const tooFar = isTooFarAhead ? tooFarAhead(opening.broken, position, first ?? tryRoute(routing)?.[0] ?? start) : [];
  const change = opening.kind === 'change' && (position.record || first?.pending) ? opening.change : undefined;
  return {
    plan: assemble(request, position, judged, tooFar, change),
    position,
    transitions: judged.map(({ transition }) => transition),
    isTooFarAhead,
  };
}
