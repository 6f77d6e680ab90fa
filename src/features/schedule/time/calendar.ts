import type { Freeze, Window } from '../../../repository/cluster.js';
import { DAY, type Period, Periods, WEEK } from '../../../model/time/periods.js';
import { midnightOf, type Stretch, weekdayOf, Zone } from '../../../model/time/zone.js';

export type ZonedWindow = Required<Window>;

/** No run is placed after it, so that every search ends. */
export const HORIZON: number = midnightOf('3000-01-01');

/** A window is open whenever the wall clock says so: an hour less or more on the night of a clock change. */
function openIn({ start, end, offset }: Stretch, window: Window): Period[] {
  const length = window.end - window.start + (window.end > window.start ? 0 : DAY);
  const periods: Period[] = [];
  for (let midnight = (Math.floor((start + offset) / DAY) - 1) * DAY; midnight < end + offset; midnight += DAY) {
    if (!window.days.includes(weekdayOf(midnight))) continue;
    const opens = midnight + window.start - offset;
    periods.push({ start: Math.max(opens, start), end: Math.min(opens + length, end) });
  }
  return periods;
}

/** The longest that some windows stay open in a week with no clock change. Windows that touch count as one. */
export function longestOpening(windows: readonly ZonedWindow[], around: number): number {
  const open = windows.flatMap((window) =>
    openIn({ start: 0, end: 2 * WEEK, offset: Zone.named(window.timezone).offsetAt(around) }, window),
  );
  const longest = Math.max(0, ...new Periods(open).all.map(({ start, end }) => end - start));
  return longest < WEEK ? longest : Infinity;
}

/** When a cluster may be worked on. */
export class Calendar {
  readonly #windows: readonly ZonedWindow[];
  readonly #frozen: Periods;
  readonly #weeks = new Map<number, Period[]>();

  /** A freeze holds while it is one of its days in any of `freezeZones`. */
  constructor(windows: readonly ZonedWindow[], freezes: readonly Freeze[], freezeZones: readonly Zone[]) {
    this.#windows = windows;
    this.#frozen = new Periods(freezeZones.flatMap((zone) => freezes.map(({ from, to }) => zone.days(from, to))));
  }

  /** The earliest start from `from` on that is inside a window. Infinite where there is none. */
  earliestOpen(from: number, minutes: number): number {
    let [start, end] = [from, from];
    for (let week = Math.floor(from / WEEK); week * WEEK < HORIZON; week++) {
      for (const period of this.#openIn(week)) {
        if (period.end <= from) continue;
        if (period.start > end) start = period.start;
        end = period.end;
        if (end - start >= minutes) return start;
      }
    }
    return Infinity;
  }

  /** Like `earliestOpen`, and in no freeze. */
  earliest(from: number, minutes: number): number {
    for (let start = from; ;) {
      start = this.earliestOpen(start, minutes);
      const freeze = this.#frozen.firstOverlap(start, start + minutes);
      if (!freeze) return start;
      start = freeze.end;
    }
  }

  isFrozen({ start, end }: Period): boolean {
    return this.#frozen.firstOverlap(start, end) !== undefined;
  }

  #openIn(week: number): Period[] {
    const open =
      this.#weeks.get(week) ??
      new Periods(
        this.#windows.flatMap((window) =>
          Zone.named(window.timezone)
            .stretchesOf(week)
            .flatMap((stretch) => openIn(stretch, window)),
        ),
      ).all;
    this.#weeks.set(week, open);
    return open;
  }
}
