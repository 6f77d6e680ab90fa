import { groupBy } from '../../model/collections.js';
import { instantOf } from '../../model/time/periods.js';
import { type Announced, type AnnouncedSlot, promiseOf, slotsAhead } from '../../repository/announced.js';
import type { Constraint } from '../../repository/config/config.js';
import type { Fleet } from './fleet.js';
import type { Member } from './member.js';

/** Why a run does not keep its announced slot. `duration` is for one that has grown longer than the slot. */
export interface MoveCause {
  constraint: Exclude<Constraint, 'notice' | 'announced'> | 'missed' | 'nextRun' | 'duration';
  /** The cluster that it now waits for. */
  cluster?: string;
}

/** An announced slot whose run is neither made nor planned any more. */
export interface Dropped {
  cluster: string;
  slot: AnnouncedSlot;
}

/** The slot that was announced for each of a cluster's runs, and the slots that no run has. */
export function matchSlots(
  { name, from, finished, runs }: Pick<Member, 'name' | 'from' | 'finished' | 'runs'>,
  slots: readonly AnnouncedSlot[],
): { ofRuns: (AnnouncedSlot | undefined)[]; dropped: Dropped[] } {
  const ahead = groupBy(slotsAhead(slots, from, finished.length), promiseOf);
  // Runs that promise the same are matched from the end, because runs leave and join a plan at its start.
  const ofRuns = runs
    .toReversed()
    .map((run) => ahead.get(promiseOf(run))?.pop())
    .reverse();
  return { ofRuns, dropped: [...ahead.values()].flat().map((slot) => ({ cluster: name, slot })) };
}

function withAnnounced(member: Member, slots: readonly AnnouncedSlot[]): { member: Member; dropped: Dropped[] } {
  const { ofRuns, dropped } = matchSlots(member, slots);
  const runs = member.runs.map((run, at) => {
    const slot = ofRuns[at];
    return slot ? { ...run, announced: { start: instantOf(slot.start), end: instantOf(slot.end), slot } } : run;
  });
  return { member: { ...member, runs }, dropped };
}

/** The members with their announced slots, and the slots that no run has. A cluster that cannot be planned loses none. */
export function matchAnnounced(
  { members, unreadable, leftOut }: Fleet,
  announced: Announced,
): { members: Member[]; dropped: Dropped[] } {
  const matched = members.map((member) => withAnnounced(member, announced.get(member.name) ?? []));
  const known = new Set([...[...members, ...unreadable].map(({ name }) => name), ...leftOut]);
  const gone = [...announced].flatMap(([cluster, slots]) =>
    known.has(cluster) ? [] : slots.map((slot) => ({ cluster, slot })),
  );
  return {
    members: matched.map(({ member }) => member),
    dropped: [...matched.flatMap(({ dropped }) => dropped), ...gone],
  };
}
