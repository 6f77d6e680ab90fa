import type { Finding, Report } from '../../findings/finding.js';
import type { Announced } from '../../repository/announced.js';
import type { Dropped, MoveCause } from './announced.js';
import type { Stay } from './end-of-life.js';
import type { FinishedRun, Member, MemberRun, Share } from './member.js';
import type { Hold, Rules } from './rules.js';
import { DAY, instantOf, type Period } from '../../model/time/periods.js';
import type { Zone } from '../../model/time/zone.js';
import type { Cost, Scenario } from './what-if.js';

/** A run at its time. Waivers are applied as they will be on that day. */
export interface Slot extends MemberRun, Period {
  /** The same while the run's time moves, and once the runs before it are recorded. */
  id: string;
  /** Its place among the cluster's runs, from 1. Recorded runs count, so it stays when one is done. */
  number: number;
  /** It is the cluster's next run. */
  isNext: boolean;
  /** `nextRun:` gave it its time. */
  isBooked: boolean;
  heldBy?: Hold;
  /** Why it starts at another time than was announced, or ends later. */
  movedBy?: MoveCause;
  /** Its unwaived blockers, and for a first run those of the cluster. */
  blockers: Finding[];
}

export interface ScheduledCluster extends Member {
  standing: Member['basis'] | 'pending';
  zone: Zone;
  /** Those that another cluster has too. */
  shares: Share[];
  slots: Slot[];
  /** Undefined with nothing to run. */
  finish?: number;
  stays: Stay[];
  /** At the start, and from then until its last run. */
  daysPastEndOfLife?: number;
  moreDaysPastEndOfLife?: number;
  /** Its target is past its end of life by the time that the schedule ends. */
  endsPastEndOfLife: boolean;
}

export interface Deadline {
  /** The last day, as YYYY-MM-DD. */
  day: string;
  met: boolean;
  /** What would have to give: any one of these. */
  ways: Scenario[];
}

export interface Schedule extends Report {
  rules: Rules;
  start: number;
  /** Undefined with nothing to run. */
  finish?: number;
  /** By wave. */
  clusters: ScheduledCluster[];
  /** The names of those that could not be planned. */
  unreadable: string[];
  /** The first decides the finish. Empty where no one rule does. */
  costs: Cost[];
  deadline?: Deadline;
  /** Undefined where no schedule was saved before this one. */
  announcement?: { slots: Announced; dropped: Dropped[] };
}

export interface Appointment {
  cluster: ScheduledCluster;
  slot: Slot;
}

/** Every run, by its start. */
export function appointmentsOf({ clusters }: Schedule): Appointment[] {
  return clusters
    .flatMap((cluster) => cluster.slots.map((slot) => ({ cluster, slot })))
    .sort((a, b) => a.slot.start - b.slot.start);
}

/** A run that starts at another time than was announced, or ends later. */
export interface Move extends Appointment {
  was: Period;
  cause: MoveCause;
}

/** How a schedule differs from the announced one. */
export interface Differences {
  kept: number;
  moved: Move[];
  added: Appointment[];
  dropped: Dropped[];
}

/** Undefined where none was announced. */
export function differencesOf(schedule: Schedule): Differences | undefined {
  if (!schedule.announcement) return undefined;
  const all = appointmentsOf(schedule);
  const moved = all.flatMap(({ cluster, slot }) =>
    slot.announced && slot.movedBy ? { cluster, slot, was: slot.announced, cause: slot.movedBy } : [],
  );
  const added = all.filter(({ slot }) => !slot.announced);
  return {
    kept: all.length - moved.length - added.length,
    moved: moved.sort((a, b) => a.was.start - b.was.start),
    added,
    dropped: schedule.announcement.dropped,
  };
}

export function hasDifferences({ moved, added, dropped }: Differences): boolean {
  return moved.length + added.length + dropped.length > 0;
}

export function isAsAnnounced(schedule: Schedule): boolean {
  const differences = differencesOf(schedule);
  return differences ? !hasDifferences(differences) : schedule.finish === undefined;
}

const RECENT = 90 * DAY;

/** Each cluster's last recorded run, and its others of the 90 days before the start. */
export function recentRuns({ finished }: Member, start: number): FinishedRun[] {
  return finished.filter(({ end }, at) => at === finished.length - 1 || end >= start - RECENT);
}

/** Those of every cluster, by their end. */
export function finishedOf({ clusters, start }: Schedule): { cluster: ScheduledCluster; run: FinishedRun }[] {
  return clusters
    .flatMap((cluster) => recentRuns(cluster, start).map((run) => ({ cluster, run })))
    .sort((a, b) => a.run.end - b.run.end);
}

export function findingsOfCluster({ findings, slots }: ScheduledCluster): Finding[] {
  return [...findings, ...slots.flatMap((slot) => slot.findings)];
}

export function findingsOfSchedule({ findings, clusters }: Schedule): Finding[] {
  return [...findings, ...clusters.flatMap(findingsOfCluster)];
}

/** The start that its users were told before this one, whether or not the move has been saved yet. */
export function earlierStartOf({ announced, start }: Slot): number | undefined {
  if (announced && announced.start !== start) return announced.start;
  return announced?.slot.movedFrom === undefined ? undefined : instantOf(announced.slot.movedFrom);
}
