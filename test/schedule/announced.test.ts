import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { announcedWith } from '../../src/features/schedule/save.js';
import { appointmentsOf, differencesOf } from '../../src/features/schedule/schedule.js';
import { formatAnnounced, parseAnnounced } from '../../src/repository/announced.js';
import { brokenRule, conflictsOf, DAY, fleets, OPTIONS, STEP } from './generated.js';
import { ALWAYS, member, minutesOf, scheduleOf } from './members.js';

const isoOf = (minutes: number) => new Date(minutes * 60_000).toISOString();
/** Through the file's text, as a later command gets it. */
const saved = (schedule) => parseAnnounced(formatAnnounced(announcedWith(schedule)), 'saved');
const timesOf = (schedule) =>
  Object.fromEntries(
    appointmentsOf(schedule).map(({ cluster, slot }) => [`${cluster.name} ${slot.number}`, [slot.start, slot.end]]),
  );

/** The members once each run that `endOf` gives a time has been made and recorded. */
function afterRuns(members, schedule, endOf) {
  return members.map((each) => {
    const { slots } = schedule.clusters.find(({ name }) => name === each.name);
    const count = [...slots, undefined].findIndex((slot) => !slot || endOf(slot) === undefined);
    const done = slots.slice(0, count).map((slot) => ({ ...slot, end: endOf(slot), stands: true }));
    const last = done.at(-1);
    const position = last && { from: { tag: last.tag, kubeVersion: last.kubeVersion }, fromRelease: last.release };
    return { ...each, ...position, finished: [...each.finished, ...done], runs: each.runs.slice(count) };
  });
}

test('a saved schedule that is followed on time never moves', () => {
  let [compared, underWay] = [0, 0];
  fc.assert(
    fc.property(fleets, fc.boolean(), ({ members, config, start }, savesAgain) => {
      const first = scheduleOf(members, config, start);
      const times = timesOf(first);
      let announced = saved(first);
      const instants = appointmentsOf(first).flatMap(({ slot }) => [slot.start, slot.start + 10, slot.end]);
      for (const now of new Set([minutesOf(start), ...instants].sort((a, b) => a - b))) {
        const left = afterRuns(members, first, ({ end }) => (end <= now ? end : undefined));
        const later = scheduleOf(left, config, isoOf(Math.ceil(now / 60) * 60), { announced, now });
        const ahead = Object.entries(times).filter(([, [, end]]) => end > now);
        expect(timesOf(later)).toEqual(Object.fromEntries(ahead));
        expect(differencesOf(later)).toEqual({ kept: ahead.length, moved: [], added: [], dropped: [] });
        if (savesAgain) announced = saved(later);
        compared += ahead.length;
        underWay += ahead.filter(([, [begins]]) => begins < now).length;
      }
    }),
    { ...OPTIONS, numRuns: Math.ceil(OPTIONS.numRuns / 2) },
  );
  expect(compared).toBeGreaterThan(1000);
  expect(underWay).toBeGreaterThan(100);
}, 600_000);

test('after a slip, only the slots that break a rule move, and the new ones break none', () => {
  const counts = { kept: 0, missed: 0, followed: 0 };
  const slips = fc.record({ which: fc.nat(), late: fc.constantFrom(STEP, DAY, 7 * DAY), isMade: fc.boolean() });
  fc.assert(
    fc.property(fleets, slips, (fleet, { which, late, isMade }) => {
      const { members, config } = fleet;
      const first = scheduleOf(members, config, fleet.start);
      const all = appointmentsOf(first).map(({ slot }) => slot);
      fc.pre(all.length > 0);
      // The runs before it were made on time. It was made late or not at all, and none was made since.
      const slipped = all[which % all.length];
      const now = slipped.end + late;
      const endOf = (slot) =>
        slot === slipped ? (isMade ? now : undefined) : slot.end <= slipped.start ? slot.end : undefined;
      const left = afterRuns(members, first, endOf);
      const later = scheduleOf(left, config, isoOf(now), { announced: saved(first) });
      const runs = later.clusters.flatMap(({ name, slots }) => {
        const original = members.find((each) => each.name === name);
        const own = { ...original, runs: left.find((each) => each.name === name).runs };
        const { finished } = left.find((each) => each.name === name);
        const place = (run) => ({ ...run, number: run.number - finished.length, member: own });
        return [...finished.map((run) => ({ ...place(run), start: run.end, isDone: true })), ...slots.map(place)];
      });
      const judged = { config, start: isoOf(now) };
      for (const run of runs.filter(({ isDone }) => !isDone)) {
        const { announced, start } = run;
        expect(brokenRule(run, start, runs, judged, conflictsOf(run))).toBeUndefined();
        expect(start).toBeGreaterThanOrEqual(announced.start);
        expect(run.movedBy !== undefined).toBe(start !== announced.start);
        if (start === announced.start) counts.kept++;
        else {
          // A run that has moved into its slot since is no reason.
          const unlimited = { ...judged, config: { ...config, concurrency: Infinity } };
          const rule = brokenRule(run, announced.start, runs, unlimited);
          expect(rule, `${run.member.name} ${run.number} ${run.movedBy.constraint}`).toBeDefined();
          expect(run.movedBy.constraint === 'missed').toBe(rule === 'start');
          counts[rule === 'start' ? 'missed' : 'followed']++;
        }
      }
      // Once the moves are saved, they are the announced schedule.
      expect(timesOf(scheduleOf(left, config, isoOf(now), { announced: saved(later) }))).toEqual(timesOf(later));
    }),
    OPTIONS,
  );
  expect(Math.min(...Object.values(counts)), JSON.stringify(counts)).toBeGreaterThan(30);
}, 600_000);

describe('an announced slot', () => {
  const MONDAY = '2027-01-04T00:00:00Z';
  const TWO_RUNS = 'v2.29.1/1.33.7 v2.30.0/1.34.3 v2.31.0/1.35.4';
  const config = { windows: [{ days: [2], start: 20 * 60, end: 22 * 60 }], soak: 6 * DAY };
  const pair = (more = {}) => [member('a', TWO_RUNS, more), member('b', TWO_RUNS)];
  const announced = saved(scheduleOf(pair(), config, MONDAY));
  const movesOf = (members, rules, start = MONDAY) =>
    differencesOf(scheduleOf(members, { ...config, ...rules }, start, { announced })).moved.map(
      ({ cluster, slot, cause }) =>
        `${cluster.name}${slot.number} ${isoOf(slot.start).slice(5, 16)} ${cause.constraint}`,
    );

  test.each([
    ['the rules are eased', pair(), { windows: ALWAYS, soak: 0, concurrency: 2 }, []],
    ['a notice is asked for since', pair(), { notice: 30 * DAY }, []],
    ['a cluster joins', [member('0', TWO_RUNS), ...pair()], {}, []],
    ['runs have become shorter', pair({ minutes: 20 }), {}, []],
    ['a newer patch is out', [member('a', 'v2.29.1/1.33.7 v2.30.1/1.34.5 v2.31.0/1.35.4'), pair()[1]], {}, []],
    [
      'one cluster gets a freeze',
      pair({ freezes: [{ from: '2027-01-12', to: '2027-01-12' }] }),
      {},
      ['a2 01-19T20:00 freezes'],
    ],
    ['its run has grown', pair({ minutes: 90 }), {}, ['a1 01-19T20:00 duration', 'a2 01-26T20:00 duration']],
    ['its next run is booked', pair({ nextRun: { day: '2027-01-05', time: 18 * 60 } }), {}, ['a1 01-05T18:00 nextRun']],
    ['the booking is its own day', pair({ nextRun: { day: '2027-01-05' } }), { notice: 30 * DAY }, []],
    [
      'the window opens later',
      pair(),
      { windows: [{ days: [2], start: 21 * 60, end: 23 * 60 }] },
      ['a1 01-05T22:00 windows', 'a2 01-12T22:00 windows'],
    ],
  ])('where %s', (_, members, rules, moves) => {
    expect(movesOf(members, rules)).toEqual(moves);
  });

  test('that is missed goes to the slot that its next run loses, or as far as the notice asks', () => {
    const first = scheduleOf(pair(), config, MONDAY);
    const left = afterRuns(pair(), first, ({ start, end }) =>
      start === minutesOf('2027-01-05T21:00Z') ? end : undefined,
    );
    expect(movesOf(left, {}, '2027-01-06T00:00:00Z')).toEqual(['a1 01-12T20:00 missed', 'a2 01-19T20:00 soak']);
    expect(movesOf(left, { notice: 14 * DAY }, '2027-01-06T00:00:00Z')).toEqual([
      'a1 01-26T20:00 missed',
      'a2 02-02T20:00 soak',
    ]);
  });

  test('is dropped with its run or its cluster', () => {
    const schedule = scheduleOf([member('a', 'v2.29.1/1.33.7 v2.30.0/1.34.3')], config, MONDAY, { announced });
    expect(differencesOf(schedule).dropped.map(({ cluster, slot }) => cluster + slot.run)).toEqual(['a2', 'b1', 'b2']);
    expect([...saved(schedule)].map(([name, slots]) => [name, slots.length])).toEqual([['a', 1]]);
  });

  test('is named as what must give for a deadline', () => {
    const { deadline } = scheduleOf(pair(), { windows: ALWAYS, soak: 0 }, MONDAY, { announced, by: '2027-01-06' });
    expect(deadline.ways.map(({ easings }) => easings.map(({ constraint }) => constraint))).toEqual([['announced']]);
  });
});
