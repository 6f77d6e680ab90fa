import { endOfLife } from '../../../knowledge/knowledge.js';
import { minorOf } from '../../../model/version.js';
import type { Freeze } from '../../../repository/cluster.js';
import { supportEnds } from '../end-of-life.js';
import type { Rules } from '../rules.js';
import type { Schedule, ScheduledCluster } from '../schedule.js';
import { DAY, MILLISECONDS, WEEK, type Period } from '../../../model/time/periods.js';
import { weekdayOf, type Zone } from '../../../model/time/zone.js';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

export interface Tick {
  at: number;
  label: string;
}

export interface EndOfLife {
  minor: string;
  day: string;
  at: number;
}

/** A part of a cluster's time on one minor, all of it on one side of the end of life. */
export interface Band extends Period {
  minor: string;
  unsupported: boolean;
}

/** Of each minor that a cluster runs at some time, the earliest first. */
export function endsOfLife({ clusters, rules }: Schedule): EndOfLife[] {
  const versions = new Set(clusters.flatMap(({ stays }) => stays.map(({ kubeVersion }) => kubeVersion)));
  return [...new Set([...versions].map(minorOf))]
    .flatMap((minor) => {
      const day = endOfLife(rules, minor);
      return day === undefined ? [] : [{ minor, day, at: rules.zone.days(day).end }];
    })
    .sort((a, b) => a.at - b.at);
}

/** From the midnight before the start, or before a run that is under way, to a little after the finish. */
export function rangeOf({ start, finish = start, clusters, rules: { zone } }: Schedule): Period {
  const first = clusters.reduce((earliest, { slots }) => Math.min(earliest, slots[0]?.start ?? start), start);
  const from = zone.days(zone.dayAt(first)).start;
  return { start: from, end: Math.max(finish + Math.ceil((finish - from) / 20), from + WEEK) };
}

export function clip<Part extends Period>(part: Part, range: Period): Part[] {
  const [start, end] = [Math.max(part.start, range.start), Math.min(part.end, range.end)];
  return start < end ? [{ ...part, start, end }] : [];
}

export function freezesIn(range: Period, freezes: readonly Freeze[], zone: Zone): (Period & { freeze: Freeze })[] {
  return freezes.flatMap((freeze) => clip({ ...zone.days(freeze.from, freeze.to), freeze }, range));
}

export function bandsOf({ stays }: ScheduledCluster, range: Period, rules: Rules): Band[] {
  const bands: Band[] = [];
  for (const { kubeVersion, start, end } of stays) {
    const minor = minorOf(kubeVersion);
    const ends = supportEnds(minor, rules) ?? Infinity;
    const parts = [
      { minor, start, end: Math.min(end, ends), unsupported: false },
      { minor, start: Math.max(start, ends), end, unsupported: true },
    ];
    for (const part of parts.flatMap((each) => clip(each, range))) {
      const last = bands.at(-1);
      if (last?.minor === minor && last.unsupported === part.unsupported) last.end = part.end;
      else bands.push(part);
    }
  }
  return bands;
}

/** At most `most` round dates: days, Mondays, months or years. */
export function ticksOf(range: Period, zone: Zone, most: number): Tick[] {
  const [first, last] = [zone.wallAt(range.start), zone.wallAt(range.end)];
  const least = (last - first) / DAY / most;
  const dateOf = (wall: number): Date => new Date(wall * MILLISECONDS);
  const ticks: Tick[] = [];
  const days = [1, 2, 7, 14].find((step) => step >= least);
  if (days !== undefined) {
    const toMonday = days < 7 ? 0 : ((8 - weekdayOf(first)) % 7) * DAY;
    for (let wall = Math.floor(first / DAY) * DAY + toMonday; wall < last; wall += days * DAY) {
      ticks.push({
        at: zone.instantOf(wall),
        label: `${dateOf(wall).getUTCDate()} ${MONTHS[dateOf(wall).getUTCMonth()]}`,
      });
    }
    return ticks;
  }
  const months = [1, 2, 3, 6].find((step) => step * 30 >= least) ?? 12 * Math.ceil(least / 365);
  for (let month = 0; ; month += months) {
    const wall = Date.UTC(dateOf(first).getUTCFullYear(), month) / MILLISECONDS;
    if (wall >= last) return ticks;
    const label = month % 12 === 0 ? String(dateOf(wall).getUTCFullYear()) : (MONTHS[month % 12] ?? '');
    if (wall >= first) ticks.push({ at: zone.instantOf(wall), label });
  }
}
