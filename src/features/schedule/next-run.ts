import { finding, type Finding } from '../../findings/finding.js';
import type { Period } from '../../model/time/periods.js';
import { describeMinutes } from '../../model/words.js';
import { instantIn } from '../../repository/config/typed-times.js';
import type { Member } from './member.js';
import { type Hold, type Rules, zoneOf } from './rules.js';

/** What `nextRun:` in kplan.yaml asks for: the starts that it allows, which are one minute or a whole day. */
export interface Booking extends Period {
  isExact: boolean;
}

function bookedStarts(member: Member, rules: Rules): Booking | undefined {
  const { nextRun } = member;
  if (!nextRun) return undefined;
  const zone = zoneOf(member, rules);
  if ('day' in nextRun && nextRun.time === undefined) return { ...zone.days(nextRun.day), isExact: false };
  const start = instantIn(zone, nextRun);
  return { start, end: start + 1, isExact: true };
}

/** A run that was recorded on that day or later is the one that was booked. */
function isSpent(member: Member, rules: Rules, { start }: Booking): boolean {
  const zone = zoneOf(member, rules);
  return member.finished.some(({ end }) => end >= zone.days(zone.dayAt(start)).start);
}

/** Undefined where there is none, or it is over. */
export function bookingOf(member: Member, rules: Rules, start: number): Booking | undefined {
  const booking = member.runs.length > 0 ? bookedStarts(member, rules) : undefined;
  return booking && booking.end > start && !isSpent(member, rules, booking) ? booking : undefined;
}

export function passedBooking(member: Member, rules: Rules, start: number): Finding[] {
  const booking = bookedStarts(member, rules);
  if (!booking || bookingOf(member, rules, start)) return [];
  const isDone = member.runs.length === 0 || isSpent(member, rules, booking);
  const day = zoneOf(member, rules).dayAt(booking.start);
  return [
    finding('next-run-passed', {
      severity: isDone ? 'info' : 'warning',
      message: `nextRun (${day}) is ignored, because ${isDone ? 'that run is done' : 'it is before the start and no run is recorded since'}.`,
      remedy: isDone ? 'Remove it from kplan.yaml.' : 'Record that run, or give it another date.',
    }),
  ];
}

export function brokenRule({ constraint, cluster }: Hold, rules: Rules): Finding {
  const why = {
    windows: 'it does not lie inside a maintenance window',
    freezes: 'it lies in a freeze',
    concurrency: `more than ${rules.concurrency} at a time would be upgrading`,
    soak: `the cluster's last run has not had its soak of ${describeMinutes(rules.soak)}`,
    releaseAge: 'the release is younger than minimumReleaseAge',
    waves: `${cluster}, of an earlier wave, has not taken this release or minor and soaked on it`,
    shared: `${cluster}, which shares a pin or a version file, must make its run first`,
    notice: 'its users get less notice than kplan.yaml asks for',
    announced: 'it was not announced',
  }[constraint];
  return finding('next-run-breaks-rule', {
    subject: constraint,
    message: `nextRun in kplan.yaml puts this run where ${why}.`,
    remedy: 'Move nextRun or remove it, unless that is meant.',
  });
}
