import { finding, type Finding } from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import { describeState } from '../../model/state.js';
import { instantOf } from '../../model/time/periods.js';
import { listWords } from '../../model/words.js';
import { type Announced, type AnnouncedSlot, SCHEDULE_FILE } from '../../repository/announced.js';
import { matchSlots } from './announced.js';
import { describeCause, describeShift } from './render/moves.js';
import { describeInstant } from './render/words.js';
import type { Appointment, Schedule } from './schedule.js';

const MOST_CLUSTERS = 10;

/** Where each announced slot lies in a schedule. One that is dropped has null, and one that is made is absent. */
function fatesIn({ clusters, unreadable }: Schedule, announced: Announced): Map<AnnouncedSlot, Appointment | null> {
  const fates = new Map<AnnouncedSlot, Appointment | null>();
  const known = new Set([...clusters.map(({ name }) => name), ...unreadable]);
  for (const [name, slots] of announced) for (const slot of known.has(name) ? [] : slots) fates.set(slot, null);
  for (const cluster of clusters) {
    const { ofRuns, dropped } = matchSlots(cluster, announced.get(cluster.name) ?? []);
    for (const { slot } of dropped) fates.set(slot, null);
    for (const [at, slot] of ofRuns.entries()) if (slot) fates.set(slot, { cluster, slot: cluster.slots[at]! });
  }
  return fates;
}

function describeFate(announced: AnnouncedSlot, fate: Appointment | null): string {
  if (!fate)
    return `Run ${announced.run}, to ${describeState(announced)} on ${announced.start.slice(0, 10)}, is dropped.`;
  const { cluster, slot } = fate;
  const was = { start: instantOf(announced.start), end: instantOf(announced.end) };
  const [from, to] = [was, slot].map(({ start }) => describeInstant(start, cluster.zone));
  const why = slot.movedBy ? describeCause({ slot, cause: slot.movedBy }) : `the change to ${SCHEDULE_FILE}`;
  return `Run ${announced.run} moves from ${from} to ${to} (${describeShift({ slot, was })}: ${why}).`;
}

/**
 * The slots of `announced` that a change moves or drops, as one finding for each cluster. What has moved without the change
 * is left out; the schedule from before it is asked for only where that matters.
 */
export async function movedByChange(
  announced: Announced,
  after: Schedule,
  scheduleBefore: () => Promise<Schedule | undefined>,
): Promise<Finding[]> {
  const fates = fatesIn(after, announced);
  const startOf = (fate: Appointment | null | undefined): number | null | undefined => fate && fate.slot.start;
  const differing = [...announced].flatMap(([name, slots]) =>
    slots.flatMap((slot) => {
      const fate = fates.get(slot);
      return fate === undefined || startOf(fate) === instantOf(slot.start) ? [] : { name, slot, fate };
    }),
  );
  const before = differing.length > 0 ? await scheduleBefore() : undefined;
  const earlier = before && fatesIn(before, announced);
  const moved = differing.filter(({ slot, fate }) => startOf(earlier?.get(slot)) !== startOf(fate));
  const groups = [...groupBy(moved, ({ name }) => name)];
  const isSaved =
    !after.announcement?.dropped.length &&
    moved.every(({ fate }) => !fate || fate.slot.announced?.start === fate.slot.start);
  const remedy = isSaved
    ? 'Once it is merged, send what `kplan schedule --format notices` prints.'
    : 'If that is meant, run `kplan schedule --save`, commit the file, and send new notices.';
  const rest = groups.slice(MOST_CLUSTERS).map(([name]) => name);
  return [
    ...groups.slice(0, MOST_CLUSTERS).map(([name, group]) => ({
      cluster: name,
      message: `This changes what was announced for ${name}. ${group.map(({ slot, fate }) => describeFate(slot, fate)).join(' ')}`,
    })),
    ...(rest.length > 0 ? [{ message: `This also changes what was announced for ${listWords(rest)}.` }] : []),
  ].map((details) => finding('announced-slot-moves', { ...details, remedy }));
}
