import { stateAt } from '../catalog/refs.js';
import type { LoadedState } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { changeSinceRun, type PendingChange } from '../position/change.js';
import { rulesInTheWay } from '../position/pending.js';
import type { Position } from '../position/position.js';
import { type RouteRequest, tryRoute } from '../route/route.js';
import { isSkip } from '../route/rules.js';
import { pendingState, waitingRoute } from './pending-run.js';
import type { PlanRequest } from './request.js';

/** What the files ask for before any run of kplan's choosing. */
export type Opening =
  | { kind: 'nothing' }
  /** Settings or hosts have changed, and no version has. */
  | { kind: 'change'; change: PendingChange }
  | { kind: 'pending'; state: LoadedState }
  /** A shared pin moved to `held` for another cluster. This one's first run goes there or further. */
  | { kind: 'waiting'; held: LoadedState; route: LoadedState[]; routing: RouteRequest }
  /** No run reaches what the files ask for. `state` is the run that `apply` prepared, if it did. */
  | { kind: 'too-far'; broken: Finding[]; state?: LoadedState };

export function findOpening(request: PlanRequest, position: Position, routing: RouteRequest): Opening {
  const { pending, start, declared, prepared } = position;
  if (!pending) {
    const change = changeSinceRun(position);
    return change ? { kind: 'change', change } : { kind: 'nothing' };
  }
  const state = pendingState(pending, routing, request.view.pins.length > 0);
  if (pending.made === 'prepared') {
    const waiting = prepared?.waiting && !request.pendingOnly && waitingRoute(state, routing);
    return waiting ? { kind: 'waiting', held: state, ...waiting } : { kind: 'pending', state };
  }
  const broken = rulesInTheWay(start, state, declared, request.waivers);
  if (broken.length === 0 || (!broken.some(isSkip) && tryRoute({ ...routing, present: state })))
    return { kind: 'pending', state };
  return {
    kind: 'too-far',
    broken,
    state: prepared && stateAt(request.knowledge.catalog.load(prepared.tag), prepared.kubeVersion),
  };
}
