import { compareReleases } from '../../catalog/refs.js';
import type { Release } from '../../catalog/release.js';
import type { Report } from '../../findings/finding.js';
import type { Settings } from '../../inventory/settings.js';
import { pick } from '../../model/collections.js';
import { plainState, type State } from '../../model/state.js';
import { instantOf, type Period } from '../../model/time/periods.js';
import { compareVersions } from '../../model/version.js';
import { describePlace } from '../../model/words.js';
import { estimateDuration } from '../../plan/duration.js';
import { afterFirstRun, type Planning } from '../../plan/plan.js';
import { reportOf } from '../../plan/summary.js';
import type { Position } from '../../position/position.js';
import type { Start } from '../../position/start.js';
import type { AnnouncedSlot } from '../../repository/announced.js';
import type { Cluster } from '../../repository/cluster.js';
import type { HistoryEntry } from '../../repository/record/record-entry.js';
import type { Run } from '../../run/run.js';
import type { FleetPlanning } from '../../workspace/fleet.js';
import { type Certificate, certificatesOf } from './certificates.js';

/** A run with its estimated length. */
export interface MemberRun extends Run {
  minutes: number;
  /** How `minutes` was estimated. */
  basis: string;
  /** Its slot in the saved schedule. */
  announced?: Period & { slot: AnnouncedSlot };
}

/** A run that the record has. */
export interface FinishedRun extends HistoryEntry {
  /** Its place among the cluster's runs, from 1. */
  number: number;
  end: number;
  /** False where the record was set back since. */
  stands: boolean;
}

/** Something that moves for all clusters that have it. */
export interface Share {
  kind: 'pin' | 'version-file';
  id: string;
  description: string;
}

const CLUSTER_KEYS = ['name', 'owner', 'wave', 'windows', 'timezone', 'nextRun', 'notice', 'freezes'] as const;

/** What the schedule keeps of a plan. A fleet may have thousands. */
export interface Member extends Report, Pick<Cluster, (typeof CLUSTER_KEYS)[number]> {
  from: State;
  fromRelease: Release;
  to: State;
  /** It is past what `--to` or `--to-tag` names, so those flags would be refused for it alone. */
  isPastTarget?: boolean;
  basis: Start['basis'];
  shares: Share[];
  finished: FinishedRun[];
  runs: MemberRun[];
  certificates: Certificate[];

  /** The nodes that take workloads. Undefined without hosts. */
  workers?: number;
}

function versionFiles(planning: Planning): Share[] {
  // The first run may add the definition, to a file that others read too.
  const settings = afterFirstRun(planning);
  return settings.read('kube_version').flatMap(({ definition }): Share[] => {
    if (definition?.file === undefined) return [];
    const file = settings.draft.tree.realPath(definition.file);
    // kplan.yaml or a Makefile may give each cluster a line of its own.
    const place = describePlace({ file, line: definition.scope.kind === 'extra' ? definition.line : undefined });
    return [{ kind: 'version-file', id: `version ${place}`, description: place }];
  });
}

function finishedRuns({ start, record, before }: Position): FinishedRun[] {
  const { catalog } = before.knowledge;
  return (record?.history ?? [])
    .filter(({ kind }) => kind !== 'set')
    .map((entry, index) => {
      const release = catalog.find(entry.tag);
      const isUndone =
        (release && compareReleases(release, start.release) > 0) ||
        compareVersions(entry.kubeVersion, start.kubeVersion) > 0;
      return { ...entry, number: index + 1, end: instantOf(entry.at), stands: !isUndone };
    });
}

function reduceRun(run: Run, after: Settings, { plan, position }: Planning): MemberRun {
  const { seconds, basis } = estimateDuration(after, plan.cluster, { history: position.record?.history });
  const minutes = Math.max(1, Math.ceil(seconds / 60));
  return { ...run, minutes, basis };
}

export function memberOf(planning: FleetPlanning): Member {
  const { plan, transitions, position, isPastTarget } = planning;
  const { cluster, start, to, findings } = plan;
  const pins = plan.pins.map(({ id, description }): Share => ({ kind: 'pin', id: `pin ${id}`, description }));
  return {
    ...pick(cluster, ...CLUSTER_KEYS),
    workers: position.before.hasHosts ? position.before.hosts('kube_node').length : undefined,
    isPastTarget,
    finished: finishedRuns(position),
    from: plainState(start),
    fromRelease: start.release,
    to,
    basis: start.basis,
    shares: [...new Map([...pins, ...versionFiles(planning)].map((share) => [share.id, share])).values()],
    runs: plan.runs.map((run, index) => reduceRun(run, transitions[index]!.after, planning)),
    certificates: certificatesOf(planning),
    findings,
    notChecked: [...reportOf(plan).notChecked, ...(plan.runs.length > 0 ? [plan.vulnerabilityData] : [])],
  };
}

/** A cluster that has no wave goes after those that have one. */
export function waveOf({ wave }: Pick<Member, 'wave'>): number {
  return wave ?? Number.MAX_SAFE_INTEGER;
}

/** All of a member that the time of a slot can depend on. */
export function timingOf(member: Member): object {
  const runs = member.runs.map((run) => pick(run, 'from', 'tag', 'kubeVersion', 'minutes'));
  return { ...pick(member, ...CLUSTER_KEYS, 'from', 'finished'), shares: member.shares.map(({ id }) => id), runs };
}
