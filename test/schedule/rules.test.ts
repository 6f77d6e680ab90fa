import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { brokenRule, clockAt, conflictsOf, DAY, fleets, OPTIONS, states, STEP } from './generated.js';
import { member, minutesOf, scheduleOf } from './members.js';

function runsOf({ members, config, start }) {
  return scheduleOf(members, config, start).clusters.flatMap(({ name, slots }) =>
    slots.map((slot) => ({ ...slot, member: members.find((each) => each.name === name) })),
  );
}

test('every run gets a slot that keeps every rule, or says which order it cannot keep', () => {
  let [acrossChanges, conflicts] = [0, 0];
  fc.assert(
    fc.property(fleets, (fleet) => {
      const all = runsOf(fleet);
      expect(all.length).toBe(fleet.members.flatMap(({ runs }) => runs).length);
      expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
      for (const run of all) {
        expect(run.end - run.start).toBe(run.minutes);
        expect(brokenRule(run, run.start, all, fleet, conflictsOf(run))).toBeUndefined();
        const offsetAt = (instant) => DateTime.fromMillis(instant * 60_000, { zone: fleet.config.timezone }).offset;
        if (offsetAt(run.start - DAY) !== offsetAt(run.end + DAY)) acrossChanges++;
        conflicts += conflictsOf(run).length;
      }
    }),
    OPTIONS,
  );
  expect(acrossChanges).toBeGreaterThan(10);
  expect(conflicts).toBeGreaterThan(0);
});

test('no run could start sooner', () => {
  fc.assert(
    fc.property(fleets, (fleet) => {
      const all = runsOf(fleet);
      for (const run of all) {
        for (let start = minutesOf(fleet.start); start < run.start; start += STEP) {
          if (!brokenRule(run, start, all, fleet))
            expect.fail(`${run.member.name} could start run ${run.number} at ${start}`);
        }
      }
    }),
    OPTIONS,
  );
});

test('clusters with one plan and one pin take each run together, whatever their waves', () => {
  fc.assert(
    fc.property(fleets, states, (fleet, plan) => {
      const members = fleet.members.map(({ name, wave }) => member(name, plan, { wave, pin: 'shared' }));
      const all = runsOf({ ...fleet, members });
      for (const run of all) {
        expect(run.blockers).toEqual([]);
        expect(all.filter((other) => other.number < run.number && other.end > run.start)).toEqual([]);
      }
    }),
    OPTIONS,
  );
});

test('what a missed deadline offers does meet it', () => {
  fc.assert(
    fc.property(fleets, fc.nat(20), ({ members, config, start }, days) => {
      const by = DateTime.fromISO(start, { zone: 'UTC' }).plus({ days }).toISODate();
      const { deadline, rules, finish } = scheduleOf(members, config, start, { by });
      const isInTime = (end) => end === undefined || clockAt(end - 1, config.timezone).day <= by;
      expect(deadline.met).toBe(isInTime(finish));
      for (const { easings } of deadline.ways) {
        const eased = Object.assign({}, rules, ...easings.map((easing) => easing.rules));
        expect(isInTime(scheduleOf(members, config, start, { rules: eased }).finish)).toBe(true);
      }
    }),
    { ...OPTIONS, numRuns: Math.ceil(OPTIONS.numRuns / 3) },
  );
});
