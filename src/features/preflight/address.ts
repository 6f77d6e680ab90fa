import type { Catalog, LoadedState, Release } from '../../catalog/release.js';
import type { NotChecked } from '../../findings/finding.js';
import { kubeletVersions } from '../../inventory/seen-versions.js';
import { seenIn } from '../../live/seen.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import { compareVersions, minorOf, minorsBetween, withoutV } from '../../model/version.js';
import { afterFirstRun, type Planning } from '../../plan/plan.js';
import type { PlanRequest } from '../../plan/request.js';
import { firstRunOnly, reportOf } from '../../plan/summary.js';
import { doubtAboutVersion, type Position } from '../../position/position.js';
import type { Cluster } from '../../repository/cluster.js';
import { isGiven, type Target } from '../../route/target.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { AskedRun } from './asked-run.js';
import { controlPlaneVersions } from '../../live/seen-versions.js';

/** How a command picks its runs. `plan` makes a plan from the start that was settled on. */
export type Choice = (
  plan: (overrides?: Partial<PlanRequest>) => Promise<Planning>,
  workspace: Workspace,
) => Promise<Planning>;

/** The pending run, else the next. */
export const nextRun: Choice = (plan) => plan();

/** Whether a state is one that `--to-tag` and `--to` name. A line or a minor names each of its tags or patches. */
function isNamed({ release, kubeVersion }: LoadedState, target: Target, catalog: Catalog): boolean {
  const isTag =
    target.tag === undefined || withoutV(target.tag) === release.line || catalog.find(target.tag)?.tag === release.tag;
  return (
    isTag && !target.patch && [kubeVersion, minorOf(kubeVersion)].includes(withoutV(target.kubeVersion ?? kubeVersion))
  );
}

/** The state that the flags name, else the pending run, else the present state. */
export const lastRun: Choice = async (plan, { options: { target }, catalog }) => {
  const pending = await plan({ pendingOnly: true });
  const [run] = pending.plan.runs;
  if (!isGiven(target) || (run && isNamed(run, target, catalog))) return pending;
  const whole = await plan();
  return {
    ...whole,
    plan: { ...whole.plan, runs: whole.plan.runs.slice(-1) },
    transitions: whole.transitions.slice(-1),
  };
};

/** A run that stopped half way started from the oldest version that is left. */
function liveVersion(snapshot: Snapshot, release: Release): string | undefined {
  const servers = controlPlaneVersions(snapshot).map(({ version }) => version);
  const kubelets = kubeletVersions(snapshot.nodes).map(({ version }) => version);
  const [oldest] = [...servers, ...kubelets].sort(compareVersions);
  const [server] = servers;
  if (oldest === undefined || server === undefined) return oldest;
  return release.kubeVersions.amd64.includes(oldest) && minorsBetween(oldest, server) <= 1 ? oldest : server;
}

function askedRunOf(planning: Planning, { options }: Workspace, recordCommand: string): AskedRun {
  const { plan, position } = planning;
  const { findings, notChecked } = reportOf(firstRunOnly(plan));
  // To name the release and no inventory is to ask about the cluster alone.
  const isMeant = ({ code }: NotChecked): boolean =>
    code === 'no-hosts' && plan.cluster.inventory.length === 0 && options.fromTag !== undefined;
  return {
    cluster: plan.cluster.name,
    hasInventory: plan.cluster.inventory.length > 0,
    position,
    start: plan.start,
    before: position.before,
    after: afterFirstRun(planning),
    run: plan.runs[0],
    later: plan.runs.slice(1),
    doubt: isGiven(options.target) ? undefined : doubtAboutVersion(position),
    recordCommand,
    waivers: options.waivers,
    findings,
    notChecked: notChecked.map((each) => (isMeant(each) ? { ...each, affectsVerdict: undefined } : each)),
  };
}

export interface Question {
  workspace: Workspace;
  cluster: Cluster;
  choose: Choice;
  /** It gets the position that the repository alone gives. */
  read: (position: Position | undefined) => Promise<Snapshot>;
  /** `kplan record` with the user's flags for this cluster. */
  recordCommand: string;
}

/** The plan is made with what the cluster shows. One without it comes first, so that a mistake in the flags costs no wait. */
export async function address({
  workspace,
  cluster,
  choose,
  read,
  recordCommand,
}: Question): Promise<[AskedRun, Snapshot]> {
  const { fromTag, from } = workspace.options;
  const planFrom = (start: Partial<PlanRequest>): Promise<Planning> =>
    choose((overrides) => workspace.plan(cluster, { ...start, ...overrides }), workspace);
  const isStartSeen = cluster.inventory.length === 0 && from === undefined && fromTag !== undefined;
  const release = isStartSeen ? workspace.catalog.load(fromTag) : undefined;
  const snapshot = await read(release ? undefined : (await planFrom({})).position);
  workspace.addEvidence(cluster.name, { seen: seenIn(snapshot) });
  const version = release && liveVersion(snapshot, release);
  const planning = await planFrom({ from: version ?? from });
  if (version !== undefined)
    planning.plan.start.kubeVersionOrigin = { source: 'flag', description: 'read from the cluster' };
  return [askedRunOf(planning, workspace, recordCommand), snapshot];
}
