import type { Release } from '../../catalog/release.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import { compareVersions, minorsBetween } from '../../model/version.js';
import { afterFirstRun, type Planning } from '../../plan/plan.js';
import type { PlanRequest } from '../../plan/planner.js';
import { firstRunOnly, reportOf } from '../../plan/summary.js';
import { doubtAboutVersion } from '../../position/position.js';
import type { Cluster } from '../../repository/cluster.js';
import { isGiven } from '../../route/target.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { AskedRun } from './asked-run.js';
import { controlPlaneVersions, kubeletVersions } from '../../live/seen-versions.js';

/** How a command picks its runs. `plan` makes a plan from the start that was settled on. */
export type Choice = (
  plan: (overrides?: Partial<PlanRequest>) => Promise<Planning>,
  workspace: Workspace,
) => Promise<Planning>;

/** The pending run, else the next. */
export const nextRun: Choice = (plan) => plan();

/** The pending run, else the state that the flags name, else the present one. */
export const lastRun: Choice = async (plan, { options }) => {
  const pending = await plan({ pendingOnly: true });
  if (pending.plan.runs.length > 0 || !isGiven(options.target)) return pending;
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
  const { plan, position, transitions } = planning;
  return {
    cluster: plan.cluster.name,
    hasInventory: plan.cluster.inventory.length > 0,
    start: plan.start,
    before: position.before,
    after: afterFirstRun(planning),
    run: plan.runs[0],
    later: transitions.slice(1).map(({ after }) => after),
    doubt: isGiven(options.target) ? undefined : doubtAboutVersion(position),
    recordCommand,
    waivers: options.waivers,
    ...reportOf(firstRunOnly(plan)),
  };
}

export interface Question {
  workspace: Workspace;
  cluster: Cluster;
  choose: Choice;
  read: () => Promise<Snapshot>;
  /** `kplan record` with the user's flags for this cluster. */
  recordCommand: string;
}

/** Plans before it reads, so that a mistake in the flags costs no wait, unless only the cluster knows the start. */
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
  if (cluster.inventory.length > 0 || from !== undefined || fromTag === undefined) {
    return [askedRunOf(await planFrom({}), workspace, recordCommand), await read()];
  }
  const release = workspace.catalog.load(fromTag);
  const snapshot = await read();
  const version = liveVersion(snapshot, release);
  const planning = await planFrom({ from: version });
  if (version !== undefined)
    planning.plan.start.kubeVersionOrigin = { source: 'flag', description: 'read from the cluster' };
  return [askedRunOf(planning, workspace, recordCommand), snapshot];
}
