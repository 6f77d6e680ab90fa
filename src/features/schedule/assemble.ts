import { daysPastEndOfLife } from '../../knowledge/knowledge.js';
import type { Announced } from '../../repository/announced.js';
import { unreadableCluster } from '../../workspace/fleet.js';
import { matchAnnounced } from './announced.js';
import * as findings from './findings.js';
import { type Finding, isBlocking } from '../../findings/finding.js';
import { applyWaivers, type Waiver } from '../../findings/waivers.js';
import { groupBy } from '../../model/collections.js';
import { type Arrangement, arranger, lastEnd } from './arrange.js';
import { expiriesBySlot } from './certificates.js';
import { moreDaysPastEndOfLife, staysOf, supportEnds } from './end-of-life.js';
import { requireFit } from './fit.js';
import type { Fleet } from './fleet.js';
import { type Member, type Share, waveOf } from './member.js';
import { brokenRule, passedBooking } from './next-run.js';
import type { Conflict } from './order.js';
import type { Placed } from './place.js';
import { type Rules, zoneOf } from './rules.js';
import type { Deadline, Schedule, ScheduledCluster, Slot } from './schedule.js';
import { slotId } from './slot-id.js';
import type { Task } from './waits.js';
import { costsOf, type Trial, waysToMeet } from './what-if.js';

export interface ScheduleRequest {
  rules: Rules;
  start: number;
  /** An announced slot that has ended by then is missed. Defaults to the start. */
  now?: number;
  /** The saved schedule. */
  announced?: Announced;
  /** The last day, as YYYY-MM-DD. */
  by?: string;
  waivers: readonly Waiver[];
}

interface Context extends ScheduleRequest {
  finish: number;
  conflicts: ReadonlyMap<Task, Conflict[]>;
  isShared: (share: Share) => boolean;
}

function scheduledCluster(member: Member, placed: readonly Placed[], context: Context): ScheduledCluster {
  const { name, from, to, basis } = member;
  const { rules, start, waivers } = context;
  const zone = zoneOf(member, rules);
  const asOf = (instant: number, some: readonly Finding[]): Finding[] =>
    applyWaivers({ findings: [...some] }, { list: waivers, today: zone.dayAt(instant) }, name).findings.map((each) => ({
      ...each,
      cluster: name,
    }));
  const own = asOf(placed[0]?.start ?? start, [...member.findings, ...passedBooking(member, rules, start)]);
  const expiries = expiriesBySlot(member.certificates, placed);
  const slots = placed.map(({ task, breaks, ...time }, index): Slot => {
    const { run, number } = task;
    const conflicts = context.conflicts.get(task)?.map(findings.orderConflict) ?? [];
    const found = asOf(time.start, [
      ...run.findings,
      ...expiries[index]!,

      ...new Map(conflicts.map((each) => [each.message, each])).values(),
      ...(breaks ?? []).map((hold) => brokenRule(hold, rules)),
    ]);
    const blockers = [...(number === 1 ? own : []), ...found].filter(isBlocking);
    return {
      ...run,
      ...time,
      id: slotId(task),
      number: member.finished.length + number,
      isNext: number === 1,
      isBooked: breaks !== undefined,
      findings: found,
      blockers,
    };
  });
  const stays = staysOf(from.kubeVersion, start, slots);
  return {
    ...member,
    standing: slots[0]?.pending ? 'pending' : basis,
    zone,
    shares: member.shares.filter(context.isShared),
    slots,
    finish: slots.at(-1)?.end,
    stays,
    daysPastEndOfLife: daysPastEndOfLife(rules, from.kubeVersion, rules.zone.dayAt(start)),
    moreDaysPastEndOfLife: moreDaysPastEndOfLife(stays, rules),
    endsPastEndOfLife: (supportEnds(to.kubeVersion, rules) ?? Infinity) <= context.finish,
    findings: own,
  };
}

function deadlineOf(day: string, finish: number | undefined, trial: Trial): Deadline {
  const limit = trial.rules.zone.days(day).end;
  const met = finish === undefined || finish <= limit;
  return { day, met, ways: met ? [] : waysToMeet(trial, limit) };
}

export function assembleSchedule(fleet: Fleet, request: ScheduleRequest): Schedule {
  const { only } = fleet;
  const { rules, start, now = start, by, waivers, announced } = request;
  const { members, dropped } = announced ? matchAnnounced(fleet, announced) : { ...fleet, dropped: [] };
  const isShown = ({ name }: { name: string }): boolean => only === undefined || name === only;
  requireFit(members, rules, start);
  const arrange = arranger(members, { start, now });
  const finishOf = ({ placed }: Arrangement): number =>
    lastEnd(
      placed.filter(({ task }) => isShown(task.member)),
      start,
    );
  const arrangement = arrange(rules);
  const shown = members.filter(isShown).sort((a, b) => waveOf(a) - waveOf(b));
  const finish = shown.some(({ runs }) => runs.length > 0) ? finishOf(arrangement) : undefined;
  const trial: Trial = { rules, members, finishUnder: (eased) => finishOf(arrange(eased)) };
  const deadline = by === undefined ? undefined : deadlineOf(by, finish, trial);

  const holders = members.flatMap((member) => member.shares.map((share) => ({ member, share })));
  const sharing = groupBy(holders, ({ share }) => share.id);
  const context: Context = {
    ...request,
    finish: finish ?? start,
    conflicts: groupBy(arrangement.conflicts, ({ task }) => task),
    isShared: ({ id }) => (sharing.get(id)?.length ?? 0) > 1,
  };
  const placedOf = groupBy(arrangement.placed, ({ task }) => task.member);
  const clusters = shown.map((member) => scheduledCluster(member, placedOf.get(member) ?? [], context));
  const unreadable = fleet.unreadable.filter(isShown);
  const ofFleet = [
    ...(finish !== undefined && deadline?.met === false ? [findings.missedDeadline(deadline, finish, rules.zone)] : []),
    ...unreadable.map((each) => unreadableCluster(each, 'it has no slots and no run waits for it')),
    ...[...sharing.values()].flatMap((group) => {
      const sharers = group.map(({ member }) => member);
      return sharers.some(isShown) ? findings.differingTargets(group[0].share, sharers) : [];
    }),
    ...findings.clustersPastTarget(clusters),
    ...findings.targetsPastEndOfLife(clusters, rules),
  ];
  const atStart = { list: waivers, today: rules.zone.dayAt(start) };
  return {
    rules,
    start,
    finish,
    clusters,
    unreadable: unreadable.map(({ name }) => name),
    costs: finish === undefined ? [] : costsOf(trial, finish),
    deadline,
    announcement: announced && {
      slots: announced,
      dropped: dropped.filter(({ cluster }) => isShown({ name: cluster })),
    },
    findings: applyWaivers({ findings: ofFleet }, atStart, only).findings,
    notChecked: findings.notCheckedOf(
      fleet,
      shown.map((member) => applyWaivers(member, atStart, member.name)),
      rules,
    ),
  };
}
