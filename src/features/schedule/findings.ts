import { endOfLife } from '../../knowledge/knowledge.js';
import {
  finding,
  type Finding,
  notChecked,
  type NotChecked,
  notCheckedOfClusters,
  usualGap,
} from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import { describeState, sameState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import type { Fleet } from './fleet.js';
import type { Member, Share } from './member.js';
import type { Conflict } from './order.js';
import type { Rules } from './rules.js';
import type { Deadline, ScheduledCluster } from './schedule.js';
import type { Zone } from '../../model/time/zone.js';
import type { Scenario } from './what-if.js';

function namesOf(clusters: readonly { name: string }[]): string {
  return listWords([...new Set(clusters.map(({ name }) => name))]);
}

export function orderConflict({ task, rule, passed }: Conflict): Finding {
  const others = namesOf(passed.map(({ member }) => member));
  const message =
    rule === 'waves'
      ? `This run takes ${describeState(task.run)} without waiting for ${others}, of an earlier wave: a shared pin or version file cannot move on to what is needed there until this run is made.`
      : `This run does not wait for ${others}, because the pins and version files that they share ask for opposite orders.`;
  const remedy = 'Give these clusters pins and version files of their own, or bring them to one state first.';
  return finding('order-conflict', { message, remedy });
}

/** A share has one value, so it drags along a cluster whose plan ends sooner. */
export function differingTargets(share: Share, members: readonly Member[]): Finding[] {
  const ends = groupBy(members, ({ to }) => (share.kind === 'pin' ? to.tag : to.kubeVersion));
  if (ends.size === 1) return [];
  const which = [...ends].map(([end, group]) => `${end} (${namesOf(group)})`);
  return [
    finding('shared-targets-differ', {
      message: `${share.description} is shared by clusters whose plans end at ${listWords(which)}. Moving it makes runs pending that are not on this schedule.`,
      remedy: `Give them one target, or each its own ${share.kind === 'pin' ? 'pin' : 'kube_version'}.`,
    }),
  ];
}

/** It is reported, because a mistyped target would otherwise read as a fleet that is up to date. */
export function clustersPastTarget(clusters: readonly ScheduledCluster[]): Finding[] {
  const past = clusters.filter(({ isPastTarget }) => isPastTarget);
  if (past.length === 0) return [];
  const message = `The target that was given is older than ${namesOf(past)}. No cluster goes down to it.`;
  return [finding('cluster-past-target', { message })];
}

export function targetsPastEndOfLife(clusters: readonly ScheduledCluster[], rules: Rules): Finding[] {
  const late = clusters.filter(({ endsPastEndOfLife }) => endsPastEndOfLife);
  return [...groupBy(late, ({ to }) => describeState(to))].map(([state, group]) =>
    finding('target-past-end-of-life', {
      message: `The target of ${namesOf(group)}, ${state}, is past its end of life (${endOfLife(rules, group[0].to.kubeVersion)}) when this schedule ends.`,
      remedy: 'Choose a later target. `kplan catalog sync` adds the releases that kplan lacks.',
    }),
  );
}

function describeWay({ easings, finish }: Scenario, zone: Zone): string {
  const changes = easings.map(({ words }) => words);
  return `${listWords(changes, changes.length)} (finishes ${zone.dayAt(finish - 1)})`;
}

export function missedDeadline({ day, ways }: Deadline, finish: number, zone: Zone): Finding {
  const options = ways.map((way) => describeWay(way, zone)).join('; or ');
  const remedy =
    ways.length === 0
      ? 'Relaxing the rules is not enough: start sooner, or choose a nearer target.'
      : `To meet it, allow ${options}.`;
  return finding('deadline-missed', {
    message: `The last run ends on ${zone.dayAt(finish - 1)}, after ${day}.`,
    remedy,
  });
}

export function notCheckedOf(fleet: Fleet, shown: readonly Member[], rules: Rules): NotChecked[] {
  const hasRuns = shown.some(({ runs }) => runs.length > 0);
  const absent = [...fleet.leftOut, ...(fleet.only === undefined ? [] : fleet.unreadable.map(({ name }) => name))];
  const why = fleet.leftOut.length > 0 ? '-i names one inventory' : 'they cannot be planned';
  const minors = shown.flatMap(({ from, runs }) => [from, ...runs].map(({ kubeVersion }) => kubeVersion));
  const undated = fleet.members.filter(({ finished, from }) => !finished.some((run) => sameState(run, from)));
  const unlisted = [...new Set(minors)].filter((version) => endOfLife(rules, version) === undefined);
  return [
    ...notCheckedOfClusters(shown),
    absent.length > 0 &&
      notChecked('other-clusters', `The waves and slots of other clusters (${listWords(absent)}), because ${why}.`),
    unlisted.length > 0 &&
      notChecked(
        'end-of-life-unknown',
        `The end of life of Kubernetes ${listWords(unlisted)}, which kplan does not list.`,
      ),
    hasRuns &&
      rules.soak > 0 &&
      undated.length > 0 &&
      notChecked(
        'earlier-soak',
        `The soak of the last run of ${namesOf(undated)}, for which the record has no time. \`kplan record --at TIME\` gives it one.`,
      ),
    usualGap('live-cluster', 'The live clusters (kplan preflight).', 'the live clusters (kplan preflight)'),
  ].filter((item) => item !== false);
}
