import { describeState } from '../../../model/state.js';
import { instantOf } from '../../../model/time/periods.js';
import { describeMinutes, listWords, plural } from '../../../model/words.js';
import { type Differences, differencesOf, type Move, type Schedule } from '../schedule.js';
import { describeEnd, describeInstant } from './words.js';

export const MOVES_HEAD = ['cluster', 'run', 'announced', 'now', 'by', 'why'];

/** Such as "7 days later". */
export function describeShift({ slot, was }: Pick<Move, 'slot' | 'was'>): string {
  if (slot.start === was.start) return `${describeMinutes(slot.end - was.end)} longer`;
  return `${describeMinutes(Math.abs(slot.start - was.start))} ${slot.start > was.start ? 'later' : 'sooner'}`;
}

export function describeCause({ slot, cause: { constraint, cluster } }: Pick<Move, 'slot' | 'cause'>): string {
  return {
    missed: 'its slot has passed, and no run is recorded',
    nextRun: 'nextRun in kplan.yaml',
    duration: 'it takes longer than its slot',
    soak: slot.number > 1 ? `the soak after run ${slot.number - 1}` : 'the soak',
    waves: `it follows ${cluster}, of an earlier wave`,
    shared: `it follows ${cluster}, with a shared pin or version file`,
    concurrency: 'no room beside the other runs',
    releaseAge: 'the release is too young',
    windows: 'its slot is in no window',
    freezes: 'its slot is in a freeze',
  }[constraint];
}

/** Such as "Of the announced slots, 12 stay and 8 move. 1 run is new." Empty where none was announced. */
export function describeAnnouncement(schedule: Schedule): string[] {
  const differences = differencesOf(schedule);
  if (!differences) return [];
  const { kept, moved, added, dropped } = differences;
  const counts = [
    `${kept} ${kept === 1 ? 'stays' : 'stay'}`,
    ...(moved.length > 0 ? [`${moved.length} ${moved.length === 1 ? 'moves' : 'move'}`] : []),
    ...(dropped.length > 0 ? [`${dropped.length} ${dropped.length === 1 ? 'is' : 'are'} dropped`] : []),
  ];
  return [
    counts.length > 1 ? `Of the announced slots, ${listWords(counts)}.` : kept > 0 && 'No announced slot moves.',
    added.length > 0 && `${plural(added.length, 'run is', 'runs are')} new.`,
  ].filter((sentence) => sentence !== false);
}

/** A row for each slot that moved, is new or is dropped, under `MOVES_HEAD`. Times are in each cluster's zone. */
export function rowsOfDifferences({ moved, added, dropped }: Differences, { clusters, rules }: Schedule): string[][] {
  const zones = new Map(clusters.map(({ name, zone }) => [name, zone]));
  return [
    ...moved.map((move) => {
      const { cluster, slot, was } = move;
      const times = [was, slot].map(({ start }) => describeInstant(start, cluster.zone));
      return [cluster.name, String(slot.number), ...times, describeShift(move), describeCause(move)];
    }),
    ...added.map(({ cluster: { name, zone }, slot }) => [
      name,
      String(slot.number),
      '-',
      describeInstant(slot.start, zone),
      'new',
      `a run to ${describeEnd(slot)}`,
    ]),
    ...dropped.map(({ cluster, slot }) => [
      cluster,
      String(slot.run),
      describeInstant(instantOf(slot.start), zones.get(cluster) ?? rules.zone),
      '-',
      'dropped',
      `no run to ${describeState(slot)} is planned`,
    ]),
  ];
}
