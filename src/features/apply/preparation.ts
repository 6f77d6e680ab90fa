import { compareReleases } from '../../catalog/refs.js';
import type { Release } from '../../catalog/release.js';
import type { Finding } from '../../findings/finding.js';
import { pick } from '../../model/collections.js';
import type { Overlay } from '../../model/overlay.js';
import type { Plan } from '../../plan/plan.js';
import { isFirstRunBlocked } from '../../plan/summary.js';
import type { Cluster, ClusterView } from '../../repository/cluster.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import { ignoredRecord, type Repository } from '../../repository/repository.js';
import { movesPin } from '../../run/run.js';
import { requireInventory, withInventory } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { Batch } from './batch.js';
import { nameOf, planAfresh, type Planned, summarise } from './member.js';
import { findNeighbour, findUnrecordedNeighbour, type Selected } from './neighbours.js';
import { addOwnPin, leavingSharedPins, removeOwnPins } from './own-pin.js';
import { refuseCrossedMigrations } from './shared-files.js';

/** What `apply` is about to write. Each plan holds the one run that is prepared for its cluster, or none. */
export interface Preparation {
  blocked: boolean;
  plans: Plan[];
  tree: Overlay;
  record: Map<string, RecordEntry>;
  findings: Finding[];
  /** The files that an earlier `apply` of these clusters may have been writing. */
  inputs: string[];
  /** The clusters whose run still needs their own `apply`. */
  waiting: ReadonlySet<string>;
  mirrored: ReadonlySet<string>;
}

export interface ApplyScope {
  /** Undefined for every cluster. */
  cluster: Cluster | undefined;
  all: boolean;
  /** `--own-pin`. */
  ownPin?: boolean;
}

/** With `--own-pin`, the cluster is planned without the pins that it shares, and `alone` is that view. */
async function planScope(
  workspace: Workspace,
  { cluster, ownPin }: ApplyScope,
): Promise<{ planned: Planned[]; alone?: ClusterView }> {
  const { repository } = workspace;
  const clusters = cluster ? [cluster] : repository.clusters();
  requireInventory(clusters[0] ?? repository.select(), 'edit');
  const requests = await Promise.all(clusters.map((each) => workspace.request(each)));
  const planned = requests.map((request) => summarise(request, planAfresh(request)));
  const [first] = planned;
  const alone =
    ownPin && first?.plan.runs.some(movesPin) ? await leavingSharedPins(repository, first.request) : undefined;
  return alone ? { planned: [summarise(alone, planAfresh(alone))], alone: alone.view } : { planned };
}

async function addNeighbours(
  workspace: Workspace,
  batch: Batch,
  selected: readonly Selected[],
  all: boolean,
): Promise<void> {
  for (const other of workspace.repository.clusters().filter(({ name }) => !batch.plans.has(name))) {
    const edits = { selected, tree: batch.tree, all };
    const neighbour = await findNeighbour(workspace, other, edits);
    if (neighbour) batch.addNeighbour(neighbour, all);
    const unrecorded = neighbour ? undefined : await findUnrecordedNeighbour(workspace, other, edits);
    if (!unrecorded) continue;
    batch.findings.push(unrecorded.finding);
    batch.entries.set(other.name, unrecorded.start);
  }
}

/** An own pin goes once the shared one has caught up, and comes for a cluster that goes ahead alone. */
async function editOwnPins(repository: Repository, batch: Batch, alone: ClusterView | undefined): Promise<void> {
  const [tree, removals] = await removeOwnPins(repository, batch.tree, [...batch.plans.values()]);
  batch.tree = tree;
  batch.findings.push(...removals);
  if (!alone) return;
  const [edited, plan] = await addOwnPin(repository, tree, batch.plans.get(alone.cluster.name)!, alone);
  batch.tree = edited;
  batch.plans.set(alone.cluster.name, plan);
}

export async function prepare(workspace: Workspace, scope: ApplyScope, isDryRun: boolean): Promise<Preparation> {
  const { repository } = workspace;
  const { planned, alone } = await planScope(workspace, scope);
  const selected = withoutThoseAhead(
    planned.flatMap((each) => each.plan.runs.slice(0, 1).map((run) => ({ ...each, run, target: run }))),
  );
  const batch = new Batch(repository.work);
  for (const member of selected) batch.addSelected(member);
  if (!selected.some(({ plan }) => isFirstRunBlocked(plan))) refuseCrossedMigrations(selected, batch.tree);
  if (selected.length > 0 && !batch.isBlocked) await addNeighbours(workspace, batch, selected, scope.all);

  const idle = planned
    .filter((each) => !batch.plans.has(nameOf(each)))
    .map(({ plan }): Plan => ({ ...plan, runs: [] }));
  const blocked = selected.length > 0 ? batch.isBlocked : idle.some(isFirstRunBlocked);
  const record = new Map<string, RecordEntry>();
  if (!blocked) {
    batch.confirm();
    await editOwnPins(repository, batch, alone);
    for (const [name, entry] of batch.entries) record.set(name, await withInventory(repository, entry, { isDryRun }));
    if (repository.record.size === 0 && record.size > 0) batch.findings.push(...(await ignoredRecord(repository)));
  }
  return {
    ...pick(batch, 'tree', 'findings', 'mirrored'),
    blocked,
    record,
    inputs: [...planned, ...batch.members].flatMap((each) => each.inputs),
    plans: [...(blocked ? batch.plans.values() : batch.completedPlans), ...idle],
    waiting: new Set(batch.awaited.keys()),
  };
}

/** On one pin, the cluster with the oldest next release goes first, and the others wait for it. */
function withoutThoseAhead(selected: readonly Selected[]): Selected[] {
  const oldest = new Map<string, Release>();
  for (const { plan, run } of selected) {
    for (const { id } of plan.pins) {
      if (compareReleases(run.release, oldest.get(id) ?? run.release) <= 0) oldest.set(id, run.release);
    }
  }
  return selected.filter(({ plan, run }) => plan.pins.every(({ id }) => oldest.get(id)?.tag === run.tag));
}
