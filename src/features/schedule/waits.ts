import { isReleaseTag } from '../../catalog/refs.js';
import type { ReleaseRef } from '../../catalog/release.js';
import { groupBy } from '../../model/collections.js';
import type { State } from '../../model/state.js';
import { minorOf, minorsBetween, nextMinor } from '../../model/version.js';
import { type Member, type MemberRun, type Share, waveOf } from './member.js';
import { countLeading } from '../../model/time/periods.js';

/** A run, with what must come before it. */
export interface Task {
  member: Member;
  run: MemberRun;
  /** Its place in the cluster's plan, from 1. */
  number: number;
  previous?: Task;
  waits: Wait[];
  /** The recorded run of an earlier wave that was the last to take what this one takes. */
  follows?: { cluster: string; end: number };
}

/** A wait for the first `count` tasks of a queue. Many waits share one queue, which keeps their number linear. */
export interface Wait {
  rule: 'waves' | 'shared';
  queue: readonly Task[];
  count: number;
}

export function tasksOf(members: readonly Member[]): Task[] {
  return members.flatMap((member) => {
    let previous: Task | undefined;
    return member.runs.map((run, index) => (previous = { member, run, number: index + 1, previous, waits: [] }));
  });
}

/**
 * The Kubespray tag, the line and the Kubernetes minors that a run enters. A pending run may skip a minor, which it then
 * takes too. A recorded run whose start is not known takes all that it ends with.
 */
function takenBy({ from, tag, kubeVersion }: State & { from?: State }): string[] {
  let minor = from?.kubeVersion ?? '';
  const count = minorsBetween(minor, kubeVersion);
  const minors = from
    ? Array.from({ length: Number.isFinite(count) ? count : 0 }, () => (minor = nextMinor(minor)))
    : [minorOf(kubeVersion)];
  const entersLine = isReleaseTag(tag) && (!from || minorOf(from.tag) !== minorOf(tag));
  return [...minors, ...(from?.tag === tag ? [] : [tag]), ...(entersLine ? [`line ${minorOf(tag)}`] : [])];
}

/** A run that takes a release or a minor waits for the runs in which earlier waves take it, or took it. */
export function addWaveWaits(tasks: readonly Task[], members: readonly Member[]): void {
  const byWave = (a: { member: Member }, b: { member: Member }): number => waveOf(a.member) - waveOf(b.member);
  const earlierThan = (task: Task, some: readonly { member: Member }[]): number =>
    countLeading(some, ({ member }) => waveOf(member) < waveOf(task.member));
  const finished = members.flatMap((member) =>
    member.finished
      .filter(({ stands, kind }) => stands && kind === 'upgrade')
      .flatMap((run) => takenBy(run).map((taken) => ({ member, end: run.end, taken }))),
  );
  const finishedBy = groupBy(finished.sort(byWave), ({ taken }) => taken);
  const takers = tasks.flatMap((task) => takenBy(task.run).map((taken) => ({ task, taken })));
  for (const [taken, group] of groupBy(takers, (each) => each.taken)) {
    const queue = group.map(({ task }) => task).sort(byWave);
    const done = finishedBy.get(taken) ?? [];
    let last: Task['follows'];
    let seen = 0;
    for (const task of queue) {
      const count = earlierThan(task, queue);
      if (count > 0) task.waits.unshift({ rule: 'waves', queue, count });
      for (const { member, end } of done.slice(seen, (seen = earlierThan(task, done))))
        if (end > (last?.end ?? -Infinity)) last = { cluster: member.name, end };
      if (last && last.end > (task.follows?.end ?? -Infinity)) task.follows = last;
    }
  }
}

/** How far a cluster has come, in the order in which a share moves. The first number is what the share holds. */
type SortKey = readonly [held: number, ...rest: number[]];

function sortKeyOf(kind: Share['kind'], release: ReleaseRef, kubeVersion: string, settingsRuns: number): SortKey {
  const sortable = (numbers: number[]): number => numbers.reduce((total, part) => total * 10_000 + part, 0);
  const tag = sortable([...release.line.split('.').map(Number), release.rank]);
  const version = kubeVersion.split('.').map(Number);
  return kind === 'pin'
    ? [tag, sortable(version), settingsRuns]
    : [sortable(version.slice(0, 2)), sortable(version), tag, settingsRuns];
}

function settingsRunsUpTo(task: Task | undefined): number {
  return task?.run.kind === 'settings' ? 1 + settingsRunsUpTo(task.previous) : 0;
}

function sortKeyAfter(kind: Share['kind'], member: Member, task: Task | undefined): SortKey {
  const { release, kubeVersion } = task?.run ?? { release: member.fromRelease, kubeVersion: member.from.kubeVersion };
  return sortKeyOf(kind, release, kubeVersion, settingsRunsUpTo(task));
}

function compare(a: SortKey, b: SortKey): number {
  return a.reduce((order, part, index) => order || part - (b[index] ?? 0), 0);
}

/**
 * Clusters on one pin or version file may be at different states, so their runs are matched by where they lead, not
 * by their numbers. A run waits for those that need the share at an older value, and for those that bring a cluster
 * no further than its own already is. Both lie strictly before it, so one share's waits never form a circle.
 */
export function addSharedWaits(tasks: readonly Task[]): void {
  const holders = tasks.flatMap((task) => task.member.shares.map((share) => ({ task, share })));
  for (const group of groupBy(holders, ({ share }) => share.id).values()) {
    const [first] = group;
    if (group.every(({ task }) => task.member === first.task.member)) continue;
    const { kind } = first.share;
    const sorted = group
      .map(({ task }) => ({ task, position: sortKeyAfter(kind, task.member, task) }))
      .sort((a, b) => compare(a.position, b.position));
    const queue = sorted.map(({ task }) => task);
    for (const { task, position } of sorted) {
      const reached = sortKeyAfter(kind, task.member, task.previous);
      const count = countLeading(
        sorted,
        (other) => other.position[0] < position[0] || compare(other.position, reached) <= 0,
      );
      if (count > 0) task.waits.push({ rule: 'shared', queue, count });
    }
  }
}
