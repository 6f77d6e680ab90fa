import fc from 'fast-check';
import { DateTime } from 'luxon';
import { compareVersions, minorOf } from '../../src/model/version.js';
import { member, minutesOf } from './members.js';

export const OPTIONS = { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 150) };
// Every generated time is a multiple of it, so looking at each step is looking at all times.
export const STEP = 30;
export const DAY = 1440;

// Clocks that change at 02:00, at midnight, by half an hour, and never.
const zone = fc.constantFrom(
  'Europe/Berlin',
  'America/New_York',
  'America/Santiago',
  'Australia/Lord_Howe',
  'Asia/Kolkata',
);
export const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const steps = (min, max) => fc.integer({ min, max }).map((count) => count * STEP);
const windows = fc.array(
  fc
    .record({
      days: fc.oneof(fc.constant([6, 7]), fc.subarray([1, 2, 3, 4, 5, 6, 7], { minLength: 1 })),
      start: fc.oneof(steps(0, 6), steps(0, 47)),
      length: fc.oneof(steps(4, 8), steps(4, 48)),
      timezone: fc.option(zone, { nil: undefined, freq: 2 }),
    })
    .map(({ length, ...window }) => ({ ...window, end: (window.start + length) % DAY })),
  { minLength: 1, maxLength: 2 },
);

const move = fc.constantFrom(
  [1, 0, 1, 0],
  [1, 0, 1, 0],
  [0, 0, 1, 0],
  [1, 0, 0, 0],
  [0, 1, 0, 1],
  [0, 0, 0, 0],
  [1, 0, 2, 0],
);
export const states = fc
  .tuple(fc.integer({ min: 28, max: 29 }), fc.integer({ min: 31, max: 33 }), fc.array(move, { maxLength: 3 }))
  .map(([line, minor, moves]) => {
    const points = [[line, 0, minor, 0]];
    for (const each of moves) points.push(points.at(-1).map((part, index) => part + each[index]));
    return points.map(([a, b, c, d]) => `v2.${a}.${b}/1.${c}.${d}`).join(' ');
  });

export const fleets = fc
  .record({
    start: fc.constantFrom('2027-03-08', '2027-03-26', '2027-04-02', '2027-08-30', '2027-10-01', '2027-10-29'),
    clusters: fc.array(
      fc.record({
        states,
        minutes: steps(1, 4),
        wave: maybe(fc.integer({ min: 1, max: 3 })),
        windows: maybe(windows),
        timezone: maybe(zone),
        pin: fc.constantFrom(undefined, 'a', 'a', 'b'),
        file: fc.constantFrom(undefined, undefined, 'f'),
        freezes: fc.array(fc.tuple(fc.nat(20), fc.nat(3)), { maxLength: 1 }),
        notice: maybe(fc.constantFrom(0, 2 * DAY)),
      }),
      { minLength: 1, maxLength: 6, size: 'max' },
    ),
    timezone: zone,
    windows,
    freezes: fc.array(fc.tuple(fc.nat(20), fc.nat(6)), { maxLength: 2 }),
    soak: fc.constantFrom(0, 90, DAY, 7 * DAY),
    concurrency: fc.integer({ min: 1, max: 3 }),
    notice: maybe(fc.constantFrom(DAY, 14 * DAY)),
    minimumReleaseAge: maybe(fc.constantFrom(0, 5 * DAY)),
  })
  .map(({ start, clusters, freezes, ...config }) => {
    const dayAfter = (days) => DateTime.fromISO(start, { zone: 'UTC' }).plus({ days }).toISODate();
    const dates = { 'v2.30.0': `${dayAfter(2)}T12:00:00Z` };
    const datesOf = (some) => some.map(([first, more]) => ({ from: dayAfter(first), to: dayAfter(first + more) }));
    return {
      start: `${start}T00:00:00Z`,
      members: clusters.map(({ states, ...more }, index) =>
        member(`c${index}`, states, { ...more, freezes: datesOf(more.freezes), dates }),
      ),
      config: {
        ...config,
        freezes: datesOf(freezes),
      },
    };
  });

const clocks = new Map();
export function clockAt(instant, zone) {
  const key = `${instant} ${zone}`;
  if (!clocks.has(key)) {
    const time = DateTime.fromMillis(instant * 60_000, { zone });
    clocks.set(key, { weekday: time.weekday, minute: time.hour * 60 + time.minute, day: time.toISODate() });
  }
  return clocks.get(key);
}

const minor = ({ kubeVersion }) => Number(kubeVersion.split('.')[1]);
const wave = (cluster) => cluster.wave ?? Infinity;

/** Whether the share has to serve `other` before it moves on to `run`. */
function comesFirst(kind, other, run) {
  const held = (state) => (kind === 'pin' ? state.tag : minorOf(state.kubeVersion));
  if (compareVersions(held(other), held(run)) < 0) return true;
  const fields = kind === 'pin' ? ['tag', 'kubeVersion'] : ['kubeVersion', 'tag'];
  const order = fields.map((field) => compareVersions(other[field], run.from[field])).find(Boolean) ?? 0;
  const settingsRuns = ({ runs }, count) =>
    count - 1 - runs.slice(0, count).findLastIndex((each) => each.kind !== 'settings');
  return (order || settingsRuns(other.member, other.number) - settingsRuns(run.member, run.number - 1)) <= 0;
}

/** The first rule that a run would break at some start, said from the rules alone and with no cleverness. */
export function brokenRule(run, start, all, fleet, excused = []) {
  const { config } = fleet;
  const { member } = run;
  const others = all.filter((other) => other !== run);
  if ((run.announced?.start === start ? start + run.minutes - 1 : start) < minutesOf(fleet.start)) return 'start';
  const isAnnounced = run.announced?.start === start;
  if (!isAnnounced && start < minutesOf(fleet.start) + (member.notice ?? config.notice ?? 0)) return 'notice';
  if (start < minutesOf(run.release.date) + (config.minimumReleaseAge ?? -Infinity)) return 'release age';
  for (const other of others) {
    if (other.member === member) {
      if (other.number < run.number && start < other.end + config.soak) return 'soak';
      continue;
    }
    const takeOneMinor = Math.max(minor(run.from), minor(other.from)) < Math.min(minor(run), minor(other));
    const enters = (each, part) => part(each.tag) !== part(each.from.tag) && part(each.tag);
    const takeOneRelease = [String, minorOf].some(
      (part) => enters(run, part) && enters(run, part) === enters(other, part),
    );
    const isEarlier = wave(other.member) < wave(member) && (takeOneMinor || takeOneRelease);
    if (isEarlier && start < other.end + config.soak && !excused.includes('wave')) return 'wave';
    const shares = member.shares.filter(({ id }) => other.member.shares.some((share) => share.id === id));
    const isFirst = !other.isDone && shares.some(({ kind }) => comesFirst(kind, other, run));
    if (isFirst && start < other.end && !excused.includes('share')) return 'share';
  }
  const own = (member.windows ?? config.windows).map((each) => ({
    ...each,
    timezone: each.timezone ?? member.timezone ?? config.timezone,
  }));
  for (let instant = start; instant < start + run.minutes; instant += STEP) {
    const isOpen = own.some(({ days, start, end, timezone }) => {
      const { weekday, minute } = clockAt(instant, timezone);
      if (start < end) return days.includes(weekday) && minute >= start && minute < end;
      return (days.includes(weekday) && minute >= start) || (days.includes(((weekday + 5) % 7) + 1) && minute < end);
    });
    if (!isOpen) return 'window';
    const days = [config, ...own].map(({ timezone }) => clockAt(instant, timezone).day);
    const freezes = [...config.freezes, ...(member.freezes ?? [])];
    if (days.some((day) => freezes.some(({ from, to }) => from <= day && day <= to))) return 'freeze';
    if (others.filter((other) => other.start <= instant && instant < other.end).length >= config.concurrency) {
      return 'concurrency';
    }
  }
  return undefined;
}

export const conflictsOf = (run) =>
  run.blockers
    .filter(({ code }) => code === 'order-conflict')
    .map(({ message }) => (message.includes('earlier wave') ? 'wave' : 'share'));
