// A whole snapshot, for the commands that speak of namespaces. A plan takes only a part of it.
import { drainOrderOf } from '../features/preflight/checks/drain-order.js';
import { simulateDrains } from '../features/preflight/drain/simulate.js';
import type { BlockingBudget } from '../features/schedule/render/notices.js';
import { serialOf } from '../inventory/batches.js';
import { matchHosts } from '../inventory/node-hosts.js';
import { seenIn } from '../live/seen.js';
import { readSnapshotFiles } from '../live/snapshot/file.js';
import type { Budget, Snapshot } from '../live/snapshot/snapshot.js';
import { attempt, KplanError } from '../model/errors.js';
import { afterFirstRun } from '../plan/plan.js';
import type { Cluster } from '../repository/cluster.js';
import { viewsOf } from '../repository/repository.js';
import { ownerOfSnapshot } from '../workspace/evidence.js';
import type { Workspace } from '../workspace/workspace.js';
import type { PlanFlags } from './flags.js';
import { openWorkspace } from './workspace.js';

/** Like `openWorkspace`. The snapshot is read once, as it may come from standard input. */
export async function openWithSnapshot(
  flags: PlanFlags,
): Promise<{ workspace: Workspace; observed?: { cluster: Cluster; snapshot: Snapshot } }> {
  const workspace = await openWorkspace({ ...flags, snapshot: undefined });
  if (flags.snapshot === undefined) return { workspace };
  const { repository, knowledge } = workspace;
  const snapshot = await readSnapshotFiles(flags.snapshot);
  const seen = seenIn(snapshot);
  const chosen = attempt(() => repository.select(), 'several-clusters');
  const views = chosen instanceof KplanError ? await viewsOf(repository) : [await repository.view(chosen)];
  const name = ownerOfSnapshot({ knowledge, views, record: repository.record }, seen);
  workspace.addEvidence(name, { seen });
  return { workspace, observed: { cluster: views.find(({ cluster }) => cluster.name === name)!.cluster, snapshot } };
}

/** The budgets that stop the drains of the next run, as `preflight` finds them. */
export async function blockingBudgets(
  workspace: Workspace,
  cluster: Cluster,
  snapshot: Snapshot,
): Promise<BlockingBudget[]> {
  // The target's flags may be refused for a cluster that is past them, and they do not change how it drains.
  const settings = afterFirstRun(await workspace.plan(cluster, { pendingOnly: true, target: {} }));
  const order = drainOrderOf(matchHosts(snapshot.nodes, settings), settings, serialOf(settings));
  const found = new Map<Budget, BlockingBudget>();
  for (const { refusal } of simulateDrains(snapshot, order).flatMap(({ evictions }) => evictions)) {
    if (!refusal || refusal.cause === 'finalizer' || refusal.cause === 'no-kubelet') continue;
    for (const budget of refusal.budgets) found.set(budget, found.get(budget) ?? { budget, cause: refusal.cause });
  }
  return [...found.values()];
}
