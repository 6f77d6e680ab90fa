import { type Finding, isBlocking, notChecked } from '../../findings/finding.js';
import { FIXED } from '../../inventory/recorded-settings.js';
import { KplanError } from '../../model/errors.js';
import { minorOf, minorsBetween } from '../../model/version.js';
import { listWords, plural } from '../../model/words.js';
import { estimateDuration } from '../../plan/duration.js';
import type { Plan, Planning } from '../../plan/plan.js';
import { reportOf, summarise } from '../../plan/summary.js';
import type { ComparedRebuild, Rebuild } from './result.js';

/** From this many lines of Kubespray on, one install is less work than the runs. */
const FAR_BEHIND = 5;

/** What other features know of the old cluster. */
export interface Circumstances {
  /** When its last run ends by the fleet's schedule, or why there is no schedule. */
  calendar: { finish?: string; days?: number } | KplanError;
  /** The nodes' operating systems that are past their end of life. */
  endedSystems: string[];
}

function irreversible({ start, to, runs }: Plan): string[] {
  const minors = minorsBetween(start.kubeVersion, to.kubeVersion);
  const etcd = runs.flatMap(({ components }) =>
    components.filter(
      ({ variable, from, to: next }) => variable === 'etcd_version' && from && next && minorsBetween(from, next) > 0,
    ),
  );
  return [
    ...(minors > 0 ? [`${plural(minors, 'Kubernetes minor')}`] : []),
    ...etcd.map(({ to: next }) => `etcd's move to ${minorOf(next!)}`),
  ];
}

/** The first reason that holds decides. */
function recommend(
  plan: Plan,
  rebuild: Rebuild,
  { endedSystems }: Circumstances,
): Pick<ComparedRebuild, 'recommended' | 'reason'> {
  const { findings } = reportOf(plan);
  const fixed = findings.filter(isBlocking).flatMap(({ variable = '' }) => (FIXED.includes(variable) ? variable : []));
  const isSystemBlocked = findings.some(
    (each) =>
      each.subject === 'nodes' && (each.code === 'os-dropped' || each.code === 'el8-python-too-old') && !each.waived,
  );
  const lines = new Set(plan.runs.map(({ release }) => release.line).filter((line) => line !== plan.start.release.line))
    .size;
  const reason = [
    fixed.length > 0 && `${listWords([...new Set(fixed)])} must change, which a running cluster cannot do.`,
    endedSystems.length > 0 &&
      `${listWords(endedSystems)} is past its end of life, so every node needs a new system anyway.`,
    isSystemBlocked && `${plan.to.tag} does not support the nodes' operating system, so they need a new one anyway.`,
    lines >= FAR_BEHIND &&
      `It is ${lines} releases behind, and one install takes the place of ${plural(plan.runs.length, 'run')} across every node.`,
  ].find((each) => each !== false);
  if (reason !== undefined) return { recommended: 'rebuild', reason };
  const machines = rebuild.machines === null ? 'a second set of machines' : plural(rebuild.machines, 'more machine');
  return {
    recommended: 'in-place',
    reason: `${plan.runs.length === 0 ? 'It is at its target' : `It takes ${plural(plan.runs.length, 'run')}`}, where a rebuild needs ${machines} and a move of every workload.`,
  };
}

/** Both ways to the plan's target. */
export function compareWays(
  { plan, position, transitions }: Planning,
  rebuild: Rebuild,
  circumstances: Circumstances,
): ComparedRebuild {
  const { calendar } = circumstances;
  const { runs, nodeDrains, blockers } = summarise(plan);
  const seconds = transitions.map(
    ({ after }) => estimateDuration(after, plan.cluster, { history: position.record?.history }).seconds,
  );
  // The new cluster has the same problem in another file, perhaps by another check, or as a warning.
  const remains = ({ code, variable }: Finding): boolean =>
    rebuild.findings.some(
      (each) =>
        (each.code === code && each.variable === variable) ||
        (variable !== undefined && each.variable === variable && isBlocking(each)),
    );
  const gaps =
    calendar instanceof KplanError
      ? [notChecked('other-clusters', `The calendar time in place. ${calendar.message}`)]
      : [];
  return {
    ...recommend(plan, rebuild, circumstances),
    inPlace: {
      runs,
      nodeDrains,
      minutes: seconds.reduce((total, each) => total + Math.ceil(each / 60), 0),
      finish: calendar instanceof KplanError ? null : (calendar.finish ?? null),
      days: calendar instanceof KplanError ? null : (calendar.days ?? null),
      blockers,
      irreversible: irreversible(plan),
    },
    blockersGone: reportOf(plan).findings.filter((each) => isBlocking(each) && !remains(each)),
    ...rebuild,
    notChecked: [...rebuild.notChecked, ...gaps],
  };
}
