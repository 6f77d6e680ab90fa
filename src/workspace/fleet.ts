import { finding, type Finding } from '../findings/finding.js';
import { asKplanError, hasCode, KplanError } from '../model/errors.js';
import type { Planning } from '../plan/plan.js';
import type { PlanRequest } from '../plan/request.js';
import type { Cluster } from '../repository/cluster.js';
import type { Workspace } from './workspace.js';

export interface Unreadable {
  name: string;
  error: KplanError;
}

/** `isPastTarget`: it is past what `--to` or `--to-tag` names, so those flags would be refused for it alone. */
export type FleetPlanning = Planning & { isPastTarget?: boolean };

export interface FleetRequest<Member> {
  clusters: readonly Cluster[];
  /** The one that `--cluster` or `-i` names. The start flags speak of it alone, and its error is thrown. */
  chosen?: Cluster;
  overrides?: Partial<PlanRequest>;
  /** Takes what is needed of a plan, as a fleet may have thousands. */
  keep: (planning: FleetPlanning) => Member;
}

const MOST_ERRORS = 10;

function nothingReadable([first, ...others]: [Unreadable, ...Unreadable[]]): KplanError {
  if (others.every(({ error }) => error.message === first.error.message)) return first.error;
  const lines = [first, ...others].slice(0, MOST_ERRORS).map(({ name, error }) => `${name}: ${error.message}`);
  return new KplanError(
    first.error.code,
    [`None of the ${others.length + 1} clusters can be planned.`, ...lines].join('\n'),
  );
}

/** A fleet's target is a floor: a cluster that is past it goes by it as by one in kplan.yaml, and never down. */
async function planMember(
  workspace: Workspace,
  cluster: Cluster,
  overrides: Partial<PlanRequest>,
): Promise<FleetPlanning> {
  try {
    return await workspace.plan(cluster, overrides);
  } catch (error) {
    const { tag, kubeVersion } = workspace.options.target;
    if (!hasCode(error, 'no-legal-plan') || (tag ?? kubeVersion) === undefined) throw error;
    const planning = await workspace.plan({ ...cluster, target: { tag, kubeVersion } }, { ...overrides, target: {} });
    return { ...planning, isPastTarget: true };
  }
}

/** Plans one cluster after another. One that cannot be planned does not stop the others. */
export async function planFleet<Member>(
  workspace: Workspace,
  { clusters, chosen, overrides, keep }: FleetRequest<Member>,
): Promise<{ members: Member[]; unreadable: Unreadable[] }> {
  if (clusters.every(({ inventory }) => inventory.length === 0)) {
    const remedy =
      'Run it in the inventory repository, or pass -i. `kplan init -i PATH` lists a cluster in kplan.yaml.';
    throw new KplanError('usage', `No cluster was found here. ${remedy}`);
  }
  const members: Member[] = [];
  const unreadable: Unreadable[] = [];
  for (const cluster of clusters) {
    const isChosen = cluster.name === chosen?.name;
    // Among several clusters, the flags speak only for those that have no record.
    const isOther =
      !isChosen && (chosen !== undefined || (clusters.length > 1 && workspace.repository.record.has(cluster.name)));
    const start = isOther ? { fromTag: undefined, from: undefined } : {};
    try {
      members.push(keep(await planMember(workspace, cluster, { ...start, ...overrides })));
    } catch (error) {
      if (isChosen) throw error;
      unreadable.push({ name: cluster.name, error: asKplanError(error) });
    }
  }
  const [failure, ...more] = unreadable;
  if (failure && members.length === 0) throw nothingReadable([failure, ...more]);
  return { members, unreadable };
}

/** `consequence` completes "cannot be planned, so". */
export function unreadableCluster({ name, error }: Unreadable, consequence: string): Finding {
  return finding('cluster-unreadable', {
    cluster: name,
    message: `${name} cannot be planned, so ${consequence}. ${error.message}`,
  });
}
