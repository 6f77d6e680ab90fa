import { Cache } from '../../model/cache.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import type { Planning } from '../../plan/plan.js';
import { planCluster } from '../../plan/planner.js';
import { type Cluster, existsIn } from '../../repository/cluster.js';
import { recallInventory } from '../../repository/ran/recall.js';
import type { Unreadable } from '../../workspace/fleet.js';
import type { Change, Side } from './change.js';
import type { ReviewContext } from './read-cluster.js';
import { REPOSITORY_FOLDER } from './run-review.js';

/** Plans the clusters of one side of a change to their targets. One that cannot be planned does not stop the others. */
export async function planSide<Member>(
  change: Change,
  side: Side,
  context: Pick<ReviewContext, 'knowledge' | 'waivers'>,
  keep: (planning: Planning) => Member,
  clusters: readonly Cluster[] = side.clusters,
): Promise<{ members: Member[]; unreadable: Unreadable[] }> {
  const { base, earlier } = change;
  const atBase = new Map(
    base.clusters.filter((each) => existsIn(base.revision.files.tree, each)).map((each) => [each.name, each]),
  );
  const plan = async (cluster: Cluster): Promise<Planning> => {
    const cache = new Cache();
    const before = atBase.get(cluster.name);
    const committed = before && (await earlier.view(base.revision, before, cache));
    const view = (side === base && committed) || (await side.revision.view(cluster));
    const record = side.record.get(cluster.name);
    const ran = record && (await recallInventory({ ...change, view, entry: record, record: side.record, cache }));
    const invocation = { cwd: REPOSITORY_FOLDER };
    return planCluster({ ...context, cache, view, committed, record, ran, target: {}, invocation, deferWaivers: true });
  };
  const members: Member[] = [];
  const unreadable: Unreadable[] = [];
  for (const cluster of clusters) {
    const planning = await plan(cluster).catch(asKplanError);
    if (planning instanceof KplanError) unreadable.push({ name: cluster.name, error: planning });
    else members.push(keep(planning));
  }
  return { members, unreadable };
}
