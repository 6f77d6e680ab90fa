import { compareReleases, stateAt } from '../../catalog/refs.js';
import type { LoadedState } from '../../catalog/release.js';
import { finding, type Finding } from '../../findings/finding.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import { filesReached } from '../../inventory/files-reached.js';
import { Cache } from '../../model/cache.js';
import { KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { shellWord } from '../../model/shell.js';
import { describeState, sameState } from '../../model/state.js';
import { compareVersions, minorsBetween } from '../../model/version.js';
import { describePlace, listWords } from '../../model/words.js';
import { rulesInTheWay } from '../../position/pending.js';
import { findPosition } from '../../position/position.js';
import { type Cluster, existsIn, sharesPin } from '../../repository/cluster.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import { type Repository, viewsOf } from '../../repository/repository.js';
import type { Run } from '../../run/run.js';
import { refuseGuess, startEntry } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { awaitedRun, type Member, planAfresh, summarise } from './member.js';
import { refuseDanglingLinks, refuseForeignMigrations, statedVersion } from './shared-files.js';

/** A selected cluster, with the first run of its plan. */
export interface Selected extends Member {
  run: Run;
}

/** A cluster that was not selected, and that the edits reach all the same. */
export interface Neighbour extends Member {
  /** Its release is only taken to be the selected cluster's, so nothing is recorded for it. */
  guessed: boolean;
  /** What its pending run will be once its own `apply` has added to it. */
  awaited?: Run;
  findings: Finding[];
}

export interface Edits {
  selected: readonly Selected[];
  tree: Overlay;
  /** `--all`. */
  all: boolean;
}

/** Where a shared pin or file takes another cluster, if anywhere. Throws where it must not go. */
export async function findNeighbour(
  workspace: Workspace,
  cluster: Cluster,
  { selected, tree, all }: Edits,
): Promise<Neighbour | undefined> {
  if (!existsIn(tree.base, cluster)) return undefined;
  const view = await workspace.repository.view(cluster);
  const onPin = selected.find(({ request }) => sharesPin(request.view, view));
  const lead = onPin ?? selected[0];
  if (!lead) return undefined;
  const movesPin = onPin?.run.edits.some(({ kind }) => kind === 'pin') === true;
  refuseDanglingLinks(view, tree);
  const files = filesReached(new ClusterInventory(workspace.knowledge, view, new Cache()), tree, lead.run.release);
  if (files.length === 0 && !movesPin && !(onPin && all)) return undefined;

  const own = await workspace.request(cluster);
  const guessed = own.record === undefined && view.release === undefined;
  const request = { ...own, fromTag: guessed ? lead.plan.start.tag : undefined, from: undefined, target: {} };
  const planning = planAfresh({ ...request, pendingOnly: true });
  const planned = summarise(request, planning);
  const { plan, position } = planning;
  const { inventory } = position.declared;
  const [pending] = plan.runs;
  const present = pending ?? plan.start;
  const follows =
    (onPin !== undefined || view.pins.length === 0) && compareReleases(lead.run.release, present.release) > 0;
  const release = follows ? lead.run.release : present.release;
  const stated = files.length > 0 ? statedVersion(inventory, tree, release) : undefined;
  const rises = stated !== undefined && compareVersions(stated, present.kubeVersion) > 0;
  const held = stateAt(release, rises ? stated : present.kubeVersion);
  const shared = listWords(movesPin ? lead.plan.pins.map(describePlace) : files);
  const isLegal = (state: LoadedState): boolean =>
    rulesInTheWay(plan.start, state, position.declared, request.waivers).length === 0;

  const isUnderWay = pending !== undefined && (pending.kind === 'upgrade' || own.record?.prepared !== undefined);
  const moves = !sameState(present, held);
  if (follows && movesPin && !all) throw await sharedPin(workspace.repository, shared, lead);
  // Where the new release refuses its present version, or the reverse, the other half of its run cannot wait.
  const whole = moves && all && !isLegal(held) ? awaitedRun({ ...planned, target: held }) : undefined;
  const fits = whole && (!onPin || whole.tag === held.tag) && (!rises || whole.kubeVersion === held.kubeVersion);
  const target = fits ? whole : held;
  // Pending settings must reach the cluster before the minor moves.
  const awaitsSettings = isUnderWay && pending.kind === 'settings';
  const raisesMinor = minorsBetween(plan.start.kubeVersion, target.kubeVersion) > 0;
  if (isUnderWay && moves && (!isLegal(target) || (awaitsSettings && raisesMinor)))
    throw pastPendingRun(shared, cluster, pending, movesPin);
  const isThereAlready = plan.start.tag === lead.run.tag && lead.plan.start.tag !== lead.run.tag;
  if (release.tag !== lead.run.tag || isThereAlready)
    refuseForeignMigrations(inventory.at(release), cluster, tree, files);
  if (!pending && sameState(plan.start, target) && files.length === 0) return undefined;
  const condition = guessed ? `, if it too is on ${plan.start.tag}, which nothing in the repository says` : '';
  const isWaiting = moves ? !guessed && !awaitsSettings && !fits : own.record?.prepared?.waiting === true;
  const member = { ...planned, target, isWaiting };
  const awaited = isWaiting ? awaitedRun(member) : undefined;
  const message = `${shared} is shared, so a run to ${describeState(awaited ?? target)} becomes pending for ${cluster.name} too${condition}.`;
  const findings = isUnderWay && !moves ? [] : [finding('shared-edit', { cluster: cluster.name, message })];
  return { ...member, awaited, guessed, findings };
}

/**
 * The start of a cluster whose shared pin was moved by hand. Once that move is committed nothing else would say that
 * the cluster has yet to run it, and its migrations would be skipped.
 */
export async function findUnrecordedNeighbour(
  workspace: Workspace,
  cluster: Cluster,
  { selected, tree }: Edits,
): Promise<{ entry: RecordEntry; finding: Finding } | undefined> {
  if (workspace.repository.record.has(cluster.name) || !existsIn(tree.base, cluster)) return undefined;
  const own = await workspace.request(cluster);
  const [was, now] = [own.committed?.release, own.view.release];
  if (!was || !now || was.tag === now.tag || !selected.some(({ request }) => sharesPin(request.view, own.view)))
    return undefined;
  const position = findPosition({ ...own, fromTag: undefined, from: undefined });
  refuseGuess(position);
  const message = `The pin is shared, so a run to ${now.tag} is pending for ${cluster.name} too. The record now notes its start.`;
  const remedy = `\`kplan apply --cluster ${shellWord(cluster.name)}\` writes its migrations.`;
  return {
    entry: startEntry(position, undefined),
    finding: finding('shared-edit', { cluster: cluster.name, message, remedy }),
  };
}

function pastPendingRun(shared: string, { name }: Cluster, pending: Run, isPin: boolean): KplanError {
  return new KplanError(
    'previous-run-pending',
    `${shared} is shared with ${name}, whose run to ${describeState(pending)} is still pending. Nothing was written. ` +
      `Finish that run and note it with \`kplan record --cluster ${shellWord(name)}\` first${isPin ? ', or go ahead alone with --own-pin' : ''}.`,
  );
}

async function sharedPin(repository: Repository, shared: string, { request: { view } }: Selected): Promise<KplanError> {
  const others = (await viewsOf(repository, view.cluster)).filter((other) => sharesPin(view, other));
  const { name } = view.cluster;
  return new KplanError(
    'shared-pin',
    `${shared} is the pin of ${listWords(
      others.map(({ cluster }) => cluster.name),
      100,
    )} too. Nothing was written. Choose one way:\n` +
      `  --own-pin  ${name} goes ahead alone, with a pin in kplan.yaml. The others stay as they are.\n` +
      '  --all      The pin moves for all. Each of the others then has one pending run.',
  );
}
