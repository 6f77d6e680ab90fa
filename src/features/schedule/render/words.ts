import { groupBy } from '../../../model/collections.js';
import { describeState } from '../../../model/state.js';
import { describeMinutes, listWords, plural } from '../../../model/words.js';
import { BASES, describeComponent, describeRelease, describeVerdict, isUnchanged } from '../../../render/plan-words.js';
import type { Freeze } from '../../../repository/cluster.js';
import type { Constraint } from '../../../repository/config/config.js';
import type { FinishedRun } from '../member.js';
import { type Defaulted, noticeOf, type Rules } from '../rules.js';
import { findingsOfSchedule, type Schedule, type ScheduledCluster, type Slot } from '../schedule.js';
import { DAY, type Period } from '../../../model/time/periods.js';
import { describeDay, describeWindow } from '../time/words.js';
import { spellWall, type Zone } from '../../../model/time/zone.js';

/** The commands around a run, with the user's flags. `apply` is absent where the edits are all made. */
export interface RunCommands {
  apply?: string;
  preflight: string;
  verify: string;
}

export interface SchedulePage {
  schedule: Schedule;
  verbose: boolean;
  /** `--save` has made it the announced one. */
  isSaved?: boolean;
  commandsOf: (cluster: ScheduledCluster, slot: Slot) => RunCommands;
}

/** The day on which something ends: midnight belongs to the day before. */
export function describeFinish(finish: number, zone: Zone): string {
  return describeDay(finish - 1, zone);
}

function clockAt(instant: number, zone: Zone): string {
  return spellWall(zone.wallAt(instant)).slice(11);
}

/** Such as "Thu 2027-01-07 20:43". */
export function describeInstant(instant: number, zone: Zone): string {
  return `${describeDay(instant, zone)} ${clockAt(instant, zone)}`;
}

/** Such as "Thu 2027-01-07 20:00-20:43". */
export function describeTime({ start, end }: Period, zone: Zone): string {
  const until = end - start < DAY ? '-' : ` to ${describeDay(end, zone)} `;
  return `${describeDay(start, zone)} ${clockAt(start, zone)}${until}${clockAt(end, zone)}`;
}

export function describeHeadline(schedule: Schedule): string {
  const { clusters, unreadable, finish, rules } = schedule;
  const runs = clusters.reduce((total, { slots }) => total + slots.length, 0);
  const without = unreadable.length > 0 ? `, without ${listWords(unreadable)}, which cannot be planned` : '';
  return finish === undefined
    ? `Nothing to run on ${plural(clusters.length, 'cluster')}${without}`
    : `${plural(runs, 'run')} on ${plural(clusters.length, 'cluster')}, done on ${describeFinish(finish, rules.zone)}${without}`;
}

export function describeFindingCounts(schedule: Schedule): string {
  return describeVerdict({ ...schedule, findings: findingsOfSchedule(schedule) }).replace(/\.$/, '');
}

export function describeConstraint(constraint: Constraint, rules: Rules): string {
  return {
    soak: `the soak of ${describeMinutes(rules.soak)}`,
    concurrency: `the concurrency of ${rules.concurrency}`,
    releaseAge: `the minimum release age of ${describeMinutes(rules.minimumReleaseAge ?? 0)}`,
    windows: 'the maintenance windows',
    freezes: rules.freezes.length > 1 ? 'the freezes' : 'the freeze',
    waves: 'the order of the waves',
    shared: 'the sharing of a pin or version file',
    notice: 'the notice',
    announced: 'the announced schedule',
  }[constraint];
}

/** Whole sentences on what decides the finish, and on a deadline that is met. One that is missed is a finding. */
export function describeOutlook({ costs: [cost], rules, finish, deadline, announcement }: Schedule): string[] {
  const met = deadline?.met ? [`The deadline, ${deadline.day}, is met.`] : [];
  // Announced slots stay when a rule is lifted, so that no rule would seem to matter.
  if (finish === undefined || (!cost && announcement)) return met;
  if (!cost) return ['No single rule limits that date: removing any one of them would not make it earlier.', ...met];
  const [without, usual] = [describeFinish(cost.finishWithout, rules.zone), describeFinish(finish, rules.zone)];
  const sooner = without === usual ? `${describeMinutes(finish - cost.finishWithout)} sooner` : `on ${without}`;
  return [
    `The limiting rule is ${describeConstraint(cost.constraint, rules)}. Without it, the runs would finish ${sooner}.`,
    ...met,
  ];
}

export function describeFreeze({ from, to, reason }: Freeze): string {
  return `${from === to ? from : `${from} to ${to}`}${reason === undefined ? '' : ` (${reason})`}`;
}

function describeLengths(clusters: readonly ScheduledCluster[]): string | false {
  const slots = clusters.flatMap((cluster) => cluster.slots).sort((a, b) => a.minutes - b.minutes);
  const [shortest, longest] = [slots[0], slots.at(-1)];
  if (!shortest || !longest) return false;
  return shortest.minutes === longest.minutes
    ? `about ${describeMinutes(longest.minutes)}: ${longest.basis}`
    : `about ${describeMinutes(shortest.minutes)} to ${describeMinutes(longest.minutes)}; the longest is ${longest.basis}`;
}

/** The rules in force, with the defaults marked. */
export function describeRules({ rules, start, clusters }: Schedule): [label: string, text: string][] {
  const { zone, minimumReleaseAge } = rules;
  const marked = (key: Defaulted, text: string): string => (rules.defaulted.includes(key) ? `${text} (default)` : text);
  const windows = rules.windows.map((window) => describeWindow(window, zone.name)).join('; ') || 'none';
  const own = clusters.filter((cluster) => cluster.windows).map(({ name }) => name);
  const ahead = (some: readonly Freeze[] = []): string[] =>
    some.filter(({ to }) => to >= zone.dayAt(start)).map(describeFreeze);
  const ownFreezes = groupBy(
    clusters.flatMap(({ name, freezes }) => ahead(freezes).map((text) => ({ name, text }))),
    ({ text }) => text,
  );
  const freezes = [
    ...ahead(rules.freezes),
    ...[...ownFreezes].map(([text, group]) => `${text} for ${listWords(group.map(({ name }) => name))}`),
  ];
  const ownNotices = groupBy(
    clusters.filter(({ notice }) => notice !== undefined),
    (cluster) => noticeOf(cluster, rules),
  );
  const notices = [
    ...(rules.notice > 0 ? [describeMinutes(rules.notice)] : []),
    ...[...ownNotices].map(
      ([minutes, group]) => `${describeMinutes(minutes)} for ${listWords(group.map(({ name }) => name))}`,
    ),
  ];
  const waveless = clusters.filter(({ wave }) => wave === undefined).map(({ name }) => name);
  const rows: [string, string | false][] = [
    ['Start', describeInstant(start, zone)],
    ['Time zone', marked('timezone', zone.name)],
    ['Windows', marked('windows', windows) + (own.length > 0 ? `; own windows for ${listWords(own)}` : '')],
    ['Freezes', freezes.length > 0 && freezes.join('; ')],
    ['Notice', notices.length > 0 && notices.join('; ')],
    ['Soak', marked('soak', describeMinutes(rules.soak))],
    ['Concurrency', marked('concurrency', `${plural(rules.concurrency, 'cluster')} at a time`)],
    ['Release age', minimumReleaseAge !== undefined && `at least ${describeMinutes(minimumReleaseAge)}`],
    ['No wave', waveless.length > 0 && waveless.length < clusters.length && `${listWords(waveless)}: after all waves`],
    ['Run length', describeLengths(clusters)],
  ];
  return rows.flatMap(([label, text]): [string, string][] => (text === false ? [] : [[label, text]]));
}

export function describeWave(wave: number | undefined): string {
  return wave === undefined ? 'No wave' : `Wave ${wave}`;
}

export function describeStart({ from, basis, slots: [first] }: ScheduledCluster): string {
  return `${describeState(from)}, ${BASES[basis]}${first?.pending ? `; the run to ${describeState(first)} is pending` : ''}`;
}

/** For a table: `530 (+87)`, with a closing `!` where the count goes on at the target. */
export function countPastEndOfLife({
  daysPastEndOfLife,
  moreDaysPastEndOfLife: more,
  endsPastEndOfLife,
}: ScheduledCluster): string {
  return `${daysPastEndOfLife ?? '?'}${more === 0 ? '' : ` (+${more ?? '?'})`}${endsPastEndOfLife ? ' !' : ''}`;
}

export function explainEndOfLife(clusters: readonly ScheduledCluster[]): string {
  return [
    clusters.some(({ moreDaysPastEndOfLife: more }) => more !== 0) && '(+N) N more days until its last run.',
    clusters.some(({ endsPastEndOfLife }) => endsPastEndOfLife) && '! The target is past its end of life too.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function describePastEndOfLife(cluster: ScheduledCluster): string {
  const { daysPastEndOfLife: days, moreDaysPastEndOfLife: more, endsPastEndOfLife } = cluster;
  const now =
    days === undefined
      ? 'its end of life is not known'
      : days === 0
        ? 'it is supported at the start'
        : `it is ${plural(days, 'day')} past its end of life at the start`;
  const ahead = more ? `, with ${plural(more, days ? 'more day' : 'day')} past an end of life until its last run` : '';
  return `${now}${ahead}${endsPastEndOfLife ? ', and its target is past its end of life when the schedule ends' : ''}`;
}

export function describeFinished(run: FinishedRun): string {
  const marks = [
    run.stands ? 'done' : 'undone',
    run.kind === 'settings' && 'settings only',
    run.basis === 'verified' && 'verified',
  ];
  return `${describeState(run)} ${marks.filter(Boolean).join(', ')}`;
}

export function describeEnd({ release, kubeVersion }: Slot): string {
  return `${describeRelease(release)} / ${kubeVersion}`;
}

export function marksOf({ blockers, kind, pending, announced, start }: Slot): string[] {
  const isMoved = announced !== undefined && announced.start !== start;
  return [
    blockers.length > 0 && 'blocked',
    isMoved && 'moved',
    pending && 'pending',
    kind === 'settings' && 'settings only',
  ].filter((mark) => mark !== false);
}

/** What a run waits for, in a few words. */
export function describeHold({ heldBy, isBooked }: Slot): string {
  if (!heldBy) return isBooked ? 'nextRun' : '';
  return {
    soak: 'soak',
    concurrency: 'a free slot',
    releaseAge: 'release age',
    windows: 'a window',
    freezes: 'freeze',
    waves: `${heldBy.cluster} (wave)`,
    shared: `${heldBy.cluster} (shared)`,
    notice: 'notice',
    announced: 'its announced slot',
  }[heldBy.constraint];
}

export function changesOf({ from, tag, kubeVersion, components }: Slot): string[] {
  return [
    ...(from.tag === tag ? [] : [`Kubespray ${from.tag} -> ${tag}`]),
    ...(from.kubeVersion === kubeVersion ? [] : [`Kubernetes ${from.kubeVersion} -> ${kubeVersion}`]),
    ...components.filter((component) => !isUnchanged(component)).map(describeComponent),
  ];
}
