import { verdictOf } from '../../../findings/finding.js';
import { pick } from '../../../model/collections.js';
import { plainState } from '../../../model/state.js';
import type { Period } from '../../../model/time/periods.js';
import type { Window } from '../../../repository/cluster.js';
import type { Result } from '../../../schemas/common.js';
import type { scheduleSchema } from '../../../schemas/schedule.js';
import { noticeOf, type Rules } from '../rules.js';
import {
  type Appointment,
  appointmentsOf,
  type Differences,
  differencesOf,
  findingsOfSchedule,
  finishedOf,
  type Schedule,
  type ScheduledCluster,
} from '../schedule.js';
import { WEEKDAYS } from '../time/words.js';
import { spellClock, type Zone } from '../../../model/time/zone.js';
import { describeCause } from './moves.js';

type Json = Result<typeof scheduleSchema>;

function windowsJson(windows: readonly Window[], zone: Zone): Json['rules']['windows'] {
  return windows.map(({ days, start, end, timezone = zone.name }) => ({
    days: days.map((day) => WEEKDAYS[day - 1]?.toLowerCase() ?? ''),
    start: spellClock(start),
    end: spellClock(end),
    timezone,
  }));
}

function periodJson({ start, end }: Period, zone: Zone): { start: string; end: string } {
  return { start: zone.spell(start), end: zone.spell(end) };
}

function differencesJson({ kept, moved, added, dropped }: Differences): Json['announced'] {
  const runOf = ({ cluster: { name, zone }, slot }: Appointment): NonNullable<Json['announced']>['added'][number] => ({
    cluster: name,
    run: slot.number,
    ...plainState(slot),
    ...periodJson(slot, zone),
  });
  return {
    kept,
    moved: moved.map((move) => ({
      ...runOf(move),
      was: periodJson(move.was, move.cluster.zone),
      minutes: move.slot.start - move.was.start,
      cause: move.cause,
      reason: describeCause(move),
    })),
    added: added.map(runOf),
    dropped: dropped.map(({ cluster, slot }) => ({
      cluster,
      ...pick(slot, 'run', 'tag', 'kubeVersion', 'start', 'end'),
    })),
  };
}

function clusterJson(cluster: ScheduledCluster, rules: Rules): Json['clusters'][number] {
  const { zone, finish, windows } = cluster;
  return {
    ...pick(cluster, 'name', 'standing', 'basis', 'from', 'to', 'endsPastEndOfLife', 'findings'),
    owner: cluster.owner ?? null,
    wave: cluster.wave ?? null,
    runs: cluster.slots.length,
    finish: finish === undefined ? null : zone.spell(finish),
    daysPastEndOfLife: cluster.daysPastEndOfLife ?? null,
    moreDaysPastEndOfLife: cluster.moreDaysPastEndOfLife ?? null,
    timezone: zone.name,
    windows: windows ? windowsJson(windows, zone) : null,
    freezes: cluster.freezes ?? [],
    noticeMinutes: noticeOf(cluster, rules),
    shares: cluster.shares.map(({ kind, description }) => ({ kind, description })),
  };
}

function slotJson({ cluster: { name, zone }, slot }: Appointment): Json['slots'][number] {
  return {
    cluster: name,
    ...pick(
      slot,
      'id',
      'kind',
      'pending',
      'from',
      'tag',
      'kubeVersion',
      'components',
      'vulnerabilities',
      'edits',
      'findings',
    ),
    ...periodJson(slot, zone),
    announced: slot.announced ? periodJson(slot.announced, zone) : null,
    run: slot.number,
    booked: slot.isBooked,
    estimatedMinutes: slot.minutes,
    blocked: slot.blockers.length > 0,
    durationBasis: slot.basis,
    heldBy: slot.heldBy ?? null,
  };
}

export function scheduleJson(schedule: Schedule): Json {
  const { rules, start, finish, costs, deadline, unreadable, findings, notChecked } = schedule;
  const { zone } = rules;
  const differences = differencesOf(schedule);
  const options = deadline?.ways.map((way) => ({
    changes: way.easings.map(({ constraint, words }) => ({ constraint, change: words })),
    finish: zone.spell(way.finish),
  }));
  return {
    verdict: verdictOf({ findings: findingsOfSchedule(schedule), notChecked }),
    start: zone.spell(start),
    finish: finish === undefined ? null : zone.spell(finish),
    decidedBy: costs[0]?.constraint ?? null,
    constraints: costs.map(({ constraint, finishWithout }) => ({
      constraint,
      finishWithout: zone.spell(finishWithout),
    })),
    deadline: deadline ? { date: deadline.day, met: deadline.met, options: options ?? [] } : null,
    rules: {
      timezone: zone.name,
      windows: windowsJson(rules.windows, zone),
      freezes: rules.freezes,
      soakMinutes: rules.soak,
      noticeMinutes: rules.notice,
      concurrency: rules.concurrency,
      minimumReleaseAgeMinutes: rules.minimumReleaseAge ?? null,
      defaults: rules.defaulted,
    },
    announced: differences ? differencesJson(differences) : null,
    clusters: schedule.clusters.map((cluster) => clusterJson(cluster, rules)),
    unreadable,
    finished: finishedOf(schedule).map(({ cluster, run }) => ({
      cluster: cluster.name,
      run: run.number,
      ...pick(run, 'at', 'kind', 'from', 'tag', 'kubeVersion', 'basis', 'minutes', 'note'),
    })),
    slots: appointmentsOf(schedule).map(slotJson),
    findings,
    notChecked,
  };
}
