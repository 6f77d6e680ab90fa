import type { Member } from './member.js';
import { orderRuns, type Conflict, type Order, type Priority } from './order.js';
import { type Clock, type Placed, placeRuns } from './place.js';
import type { Rules } from './rules.js';

/** Every run of a fleet at its time. A cluster's runs are in their order. */
export interface Arrangement {
  placed: Placed[];
  conflicts: Conflict[];
}

export function lastEnd(placed: readonly Placed[], start: number): number {
  return placed.reduce((latest, { end }) => Math.max(latest, end), start);
}

/** Earlier waves get the earlier slots, unless serving the longest plans first moves fewer slots or finishes on an earlier day. */
export function arranger(members: readonly Member[], clock: Clock): (rules: Rules) => Arrangement {
  const hasWaves = new Set(members.map(({ wave }) => wave)).size > 1;
  // An order holds no times, so most easings of the rules leave it as it is.
  const orders = new Map<string, Order>();
  const arrangeBy = (priority: Priority, rules: Rules): Arrangement => {
    const key = [priority, rules.ignoresWaves, rules.ignoresSharing].join();
    const order = orders.get(key) ?? orderRuns(members, rules, priority);
    orders.set(key, order);
    return { placed: placeRuns(order.tasks, rules, clock), conflicts: order.conflicts };
  };
  return (rules) => {
    const byRunsLeft = arrangeBy('runs-left', rules);
    if (!hasWaves || rules.ignoresWaves) return byRunsLeft;
    const byWave = arrangeBy('wave', rules);
    const lastDay = ({ placed }: Arrangement): string => rules.zone.dayAt(lastEnd(placed, clock.start) - 1);
    const moves = ({ placed }: Arrangement): number => placed.filter(({ movedBy }) => movedBy).length;
    if (moves(byRunsLeft) !== moves(byWave)) return moves(byRunsLeft) < moves(byWave) ? byRunsLeft : byWave;
    return lastDay(byRunsLeft) < lastDay(byWave) ? byRunsLeft : byWave;
  };
}
