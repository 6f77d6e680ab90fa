// Time is counted in minutes. An instant is the minutes since 1970 in UTC.
export const HOUR = 60;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;
export const MILLISECONDS = 60_000;

/** The end is excluded. */
export interface Period {
  start: number;
  end: number;
}

/** How many items at the head of a list pass a test that, once failed, fails for all that follow. */
export function countLeading<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A set of instants, as sorted periods that do not touch. */
export class Periods {
  readonly all: Period[] = [];

  constructor(periods: Iterable<Period> = []) {
    for (const period of periods) this.add(period);
  }

  add({ start, end }: Period): void {
    if (end <= start) return;
    const first = countLeading(this.all, (period) => period.end < start);
    const touched = this.all.slice(
      first,
      countLeading(this.all, (period) => period.start <= end),
    );
    const merged = {
      start: Math.min(start, touched[0]?.start ?? start),
      end: Math.max(end, touched.at(-1)?.end ?? end),
    };
    this.all.splice(first, touched.length, merged);
  }

  remove({ start, end }: Period): void {
    const first = countLeading(this.all, (period) => period.end <= start);
    const cut = this.all.splice(first, countLeading(this.all, (period) => period.start < end) - first);
    for (const period of cut) {
      this.add({ start: period.start, end: start });
      this.add({ start: end, end: period.end });
    }
  }

  firstOverlap(start: number, end: number): Period | undefined {
    const next = this.all[countLeading(this.all, (period) => period.end <= start)];
    return next && next.start < end ? next : undefined;
  }
}

/** A begun minute counts as a whole one. `time` is a date, or ISO 8601 with an offset. */
export function instantOf(time: Date | string): number {
  return Math.ceil(new Date(time).getTime() / MILLISECONDS);
}

/** Both are YYYY-MM-DD. */
export function daysBetween(first: string, last: string): number {
  return (instantOf(last) - instantOf(first)) / DAY;
}
