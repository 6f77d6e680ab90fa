import { KplanError } from '../../model/errors.js';
import type { MoveCause } from './announced.js';
import type { Member, MemberRun } from './member.js';
import { type Booking, bookingOf } from './next-run.js';
import { freezesOf, type Hold, noticeOf, type Rules, windowsOf } from './rules.js';
import { Calendar, HORIZON, longestOpening } from './time/calendar.js';
import { Load } from './time/load.js';
import { instantOf, type Period, Periods } from '../../model/time/periods.js';
import { Zone } from '../../model/time/zone.js';
import type { Task, Wait } from './waits.js';

export interface Placed extends Period {
  task: Task;
  /** Undefined for a run at the very start. */
  heldBy?: Hold;
  /** For a run at the time that `nextRun:` gives: the rules that this breaks. */
  breaks?: Hold[];
  /** For a run that starts at another time than was announced, or ends later. */
  movedBy?: MoveCause;
}

/** The first minute for a new slot, and the time by which a slot that has ended is missed. */
export interface Clock {
  start: number;
  now: number;
}

interface Bound<Cause extends Hold = Hold> {
  from: number;
  hold?: Cause;
}

/** Slots start and end on the quarter hour, as people book them. */
const STEP = 15;

function roundUp(minutes: number): number {
  return Math.ceil(minutes / STEP) * STEP;
}

/** A calendar, and by a run's length the starts that are known not to work, until a held slot is released. */
interface Openings {
  calendar: Calendar;
  longest: number;
  tried: Map<number, Periods>;
}

class Placer {
  readonly placed = new Map<Task, Placed>();
  readonly #rules: Rules;
  readonly #start: number;
  readonly #now: number;
  readonly #load: Load;
  /** Whether each found its time full. */
  readonly #reserved = new Map<Task, boolean>();
  /** Announced slots that no other run may take. */
  readonly #held = new Map<Task, Period>();
  readonly #tried: [minutes: number, starts: Periods][] = [];
  readonly #openings = new Map<Member | string, Openings>();
  /** For each queue, the run that ends last among its first one, two, three and so on. */
  readonly #latest = new Map<Wait['queue'], Placed[]>();

  /** A slot was held in vain, so other runs may have gone around it for nothing. */
  hasReleased = false;

  constructor(rules: Rules, { start, now }: Clock) {
    this.#now = now;
    this.#rules = rules;
    this.#start = start;
    this.#load = new Load(rules.concurrency);
  }

  /** An exact time is taken before any other run chooses. */
  reserve(task: Task): void {
    const booking = this.#bookingOf(task);
    if (!booking?.isExact) return;
    const slot = { start: booking.start, end: booking.start + this.#lengthOf(task) };
    this.#reserved.set(task, this.#load.full.firstOverlap(slot.start, slot.end) !== undefined);
    this.#load.book(slot);
  }

  /** An announced slot is taken next, unless a rule forbids it whatever the other runs do. */
  hold(task: Task): void {
    const slot = this.#reserved.has(task) ? undefined : this.#announcedSlot(task);
    if (!slot || 'constraint' in slot) return;
    this.#held.set(task, slot);
    this.#load.book(slot);
  }

  place(task: Task): void {
    const booking = this.#bookingOf(task);
    const kept = booking?.isExact ? undefined : this.#keep(task);
    const placed =
      kept && !('constraint' in kept)
        ? { task, ...kept, ...(booking ? { breaks: [] } : { heldBy: { constraint: 'announced' as const } }) }
        : booking
          ? this.#placeBooked(task, booking)
          : this.#placeEarliest(task);
    const announced = this.#announcedOf(task);
    const cause: MoveCause = kept && 'constraint' in kept ? kept : { constraint: 'nextRun' };
    if (!announced) this.placed.set(task, placed);
    else if (placed.start !== announced.start) this.placed.set(task, { ...placed, movedBy: cause });
    else
      this.placed.set(task, {
        ...placed,
        movedBy: placed.end > announced.end ? { constraint: 'duration' } : undefined,
      });
  }

  #announcedOf({ run }: Task): Period | undefined {
    return this.#rules.ignoresAnnounced ? undefined : run.announced;
  }

  #bookingOf(task: Task): Booking | undefined {
    if (task.number !== 1) return undefined;
    const announced = this.#announcedOf(task);
    // An announced run that is under way keeps its booking.
    const start = announced && announced.end > this.#now ? Math.min(announced.start, this.#start) : this.#start;
    return bookingOf(task.member, this.#rules, start);
  }

  /** The announced slot, if the calendar and the slots that are taken so far allow it. Otherwise why not. */
  #announcedSlot(task: Task): Period | MoveCause | undefined {
    const announced = this.#announcedOf(task);
    if (!announced) return undefined;
    const { start, end } = announced;
    const booking = this.#bookingOf(task);
    if (booking && (start < booking.start || start >= booking.end)) return { constraint: 'nextRun' };
    if (end <= this.#now) return { constraint: 'missed' };
    const { calendar } = this.#openingsOf(task.member);
    const obstacleUntil = (until: number): MoveCause | undefined => {
      if (calendar.isFrozen({ start, end: until })) return { constraint: 'freezes' };
      if (calendar.earliestOpen(start, until - start) > start) return { constraint: 'windows' };
      return this.#load.full.firstOverlap(start, until) && { constraint: 'concurrency' };
    };
    const obstacle = obstacleUntil(end);
    if (!obstacle && start + task.run.minutes <= end) return { start, end };
    // The estimate has changed, or the slot has less room. Its start is what people plan by.
    const until = start + this.#lengthOf(task);
    return obstacleUntil(until) ? (obstacle ?? { constraint: 'duration' }) : { start, end: until };
  }

  /** Like `#announcedSlot`, now that the runs which it waits for have their slots. The slot that it gives is taken. */
  #keep(task: Task): Period | MoveCause | undefined {
    const held = this.#held.get(task);
    const slot = held ?? this.#announcedSlot(task);
    if (!slot || ('constraint' in slot && slot.constraint !== 'concurrency')) return slot;
    const late = this.#waitsOf(task)
      .filter(({ from }) => from > this.#announcedOf(task)!.start)
      .sort((a, b) => b.from - a.from)[0]?.hold;
    if (late && held) this.#release(held);
    if (!late && !held && !('constraint' in slot)) this.#load.book(slot);
    return late ?? slot;
  }

  #release(slot: Period): void {
    this.hasReleased = true;
    this.#load.release(slot);
    for (const [minutes, starts] of this.#tried) starts.remove({ start: slot.start - minutes, end: slot.end });
  }

  #lengthOf({ member, run: { minutes } }: Task): number {
    return Math.max(minutes, Math.min(roundUp(minutes), this.#openingsOf(member).longest));
  }

  /** On a day, the first start that breaks no rule, else the first in a window, else the hour at which windows open. */
  #placeBooked(task: Task, booking: Booking): Placed {
    const minutes = this.#lengthOf(task);
    const openings = this.#openingsOf(task.member);
    const { calendar } = openings;
    const announced = this.#announcedOf(task);
    const bounds = this.#boundsOf(task);
    const from = roundUp(Math.max(booking.start, this.#start));
    const usual = booking.start + (windowsOf(task.member, this.#rules)[0]?.start ?? 0);
    const freeFrom = (ready: number): number =>
      this.#firstFree(openings, calendar.earliest(roundUp(ready), minutes), minutes);
    const starts = booking.isExact
      ? []
      : [
          freeFrom(Math.max(from, ...bounds.map((each) => each.from))),
          ...(announced && announced.start >= booking.start && announced.end > this.#now ? [announced.start] : []),
          freeFrom(from),
          calendar.earliestOpen(from, minutes),
          Math.max(usual, from),
        ];
    const start = starts.find((each) => each < booking.end) ?? booking.start;
    const slot = { start, end: start + minutes };
    const isFull = this.#reserved.get(task) ?? this.#load.full.firstOverlap(slot.start, slot.end) !== undefined;
    if (!this.#reserved.has(task)) this.#load.book(slot);
    const early = (start === announced?.start ? this.#waitsOf(task) : bounds)
      .filter((bound) => bound.from > start)
      .sort((a, b) => a.from - b.from);
    const breaks = [
      ...new Map(early.flatMap(({ hold }) => (hold ? [[hold.constraint, hold] as const] : []))).values(),
      ...(calendar.earliestOpen(start, minutes) > start ? [{ constraint: 'windows' } as const] : []),
      ...(calendar.isFrozen(slot) ? [{ constraint: 'freezes' } as const] : []),
      ...(isFull ? [{ constraint: 'concurrency' } as const] : []),
    ];
    return { task, ...slot, breaks };
  }

  #placeEarliest(task: Task): Placed {
    const minutes = this.#lengthOf(task);
    const openings = this.#openingsOf(task.member);
    // A run that moves never comes sooner than its users were told.
    const notSooner: Bound = { from: this.#announcedOf(task)?.start ?? -Infinity };
    const latest = [...this.#boundsOf(task), notSooner].reduce((last, bound) =>
      bound.from > last.from ? bound : last,
    );
    const ready = { ...latest, from: roundUp(latest.from) };
    const open = openings.calendar.earliestOpen(ready.from, minutes);
    const unfrozen = openings.calendar.earliest(open, minutes);
    const start = this.#firstFree(openings, unfrozen, minutes);
    if (start >= HORIZON) {
      const remedy = 'Check the start, and the freezes, soak, notice and minimumReleaseAge in kplan.yaml.';
      throw new KplanError(
        'no-slot',
        `Run ${task.number} of ${task.member.name} has no slot before the year 3000. ${remedy}`,
      );
    }
    const delay = start > unfrozen ? 'concurrency' : unfrozen > open ? 'freezes' : undefined;
    const byWindow: Hold | undefined = open > ready.from ? { constraint: 'windows' } : undefined;
    const heldBy: Hold | undefined = delay ? { constraint: delay } : (ready.hold ?? byWindow);
    const placed = { task, start, end: start + minutes, heldBy };
    this.#load.book(placed);
    return placed;
  }

  /** Those of a new slot, or of one that moves. */
  #boundsOf(task: Task): Bound[] {
    const notice: Bound = { from: this.#start + noticeOf(task.member, this.#rules), hold: { constraint: 'notice' } };
    return [{ from: this.#start }, ...(notice.from > this.#start ? [notice] : []), ...this.#waitsOf(task)];
  }

  /** Those that hold for an announced slot too. */
  #waitsOf({ member, previous, waits, follows, run }: Task): Bound<Hold & MoveCause>[] {
    const { soak, minimumReleaseAge } = this.#rules;
    const bounds: Bound<Hold & MoveCause>[] = [];
    const ends = previous ? [this.#placeOf(previous)] : member.finished.filter(({ stands }) => stands);
    for (const { end } of ends) bounds.push({ from: end + soak, hold: { constraint: 'soak' } });
    if (follows) bounds.push({ from: follows.end + soak, hold: { constraint: 'waves', cluster: follows.cluster } });
    if (minimumReleaseAge !== undefined) {
      const released = instantOf(run.release.date);
      bounds.push({ from: released + minimumReleaseAge, hold: { constraint: 'releaseAge' } });
    }
    for (const wait of waits) {
      const last = this.#lastOf(wait);
      const hold = { constraint: wait.rule, cluster: last?.task.member.name };
      if (last) bounds.push({ from: last.end + (wait.rule === 'waves' ? soak : 0), hold });
    }
    return bounds;
  }

  #lastOf({ queue, count }: Wait): Placed | undefined {
    const latest = this.#latest.get(queue) ?? [];
    this.#latest.set(queue, latest);
    for (const task of queue.slice(latest.length, count)) {
      const [next, last] = [this.#placeOf(task), latest.at(-1)];
      latest.push(last && last.end > next.end ? last : next);
    }
    return latest[count - 1];
  }

  #placeOf(task: Task): Placed {
    const placed = this.placed.get(task);
    if (!placed) throw new Error(`Run ${task.number} of ${task.member.name} is awaited before it has a slot.`);
    return placed;
  }

  /** Without `tried`, every run would look through all the windows that the runs before it have filled. */
  #firstFree({ calendar, tried }: Openings, from: number, minutes: number): number {
    const failed = tried.get(minutes) ?? new Periods();
    if (!tried.has(minutes)) this.#tried.push([minutes, failed]);
    tried.set(minutes, failed);
    for (let start = from; ;) {
      const obstacle = failed.firstOverlap(start, start + 1) ?? this.#load.full.firstOverlap(start, start + minutes);
      if (!obstacle) {
        failed.add({ start: from, end: start });
        return start;
      }
      start = calendar.earliest(obstacle.end, minutes);
    }
  }

  #openingsOf(member: Member): Openings {
    const own = this.#openings.get(member);
    if (own) return own;
    const windows = windowsOf(member, this.#rules);
    const freezes = freezesOf(member, this.#rules);
    const key = JSON.stringify([windows, member.freezes]);
    const zones = new Set([this.#rules.zone, ...windows.map(({ timezone }) => Zone.named(timezone))]);
    const openings = this.#openings.get(key) ?? {
      calendar: new Calendar(windows, freezes, [...zones]),
      longest: longestOpening(windows, this.#start),
      tried: new Map(),
    };
    this.#openings.set(key, openings).set(member, openings);
    return openings;
  }
}

function placeAround(held: readonly Task[], tasks: readonly Task[], rules: Rules, clock: Clock): Placer {
  const placer = new Placer(rules, clock);
  for (const task of tasks) placer.reserve(task);
  for (const task of held) placer.hold(task);
  for (const task of tasks) placer.place(task);
  return placer;
}

/** Where two announced slots no longer fit side by side, the one that has grown gives way, else the later one. */
function byClaim({ run: a }: Task, { run: b }: Task): number {
  const hasGrown = ({ announced, minutes }: MemberRun): number => Number(announced!.start + minutes > announced!.end);
  return hasGrown(a) - hasGrown(b) || a.announced!.start - b.announced!.start;
}

/** Keeps the announced slots that break no rule. Each other task, in turn, gets the earliest slot that is left. */
export function placeRuns(tasks: readonly Task[], rules: Rules, clock: Clock): Placed[] {
  const announced = tasks.filter(({ run }) => run.announced).sort(byClaim);
  const first = placeAround(announced, tasks, rules, clock);
  if (!first.hasReleased) return [...first.placed.values()];
  // A slot that is lost even where no run waits for room is not held, so that a run which slips can take it.
  const unhindered = placeAround(announced, tasks, { ...rules, concurrency: Infinity }, clock).placed;
  const possible = announced.filter((task) => unhindered.get(task)?.start === task.run.announced?.start);
  return [...placeAround(possible, tasks, rules, clock).placed.values()];
}
