import { compareReleases, stateAt } from '../../catalog/refs.js';
import type { LoadedState } from '../../catalog/release.js';
import { finding, type Finding } from '../../findings/finding.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import { filesReached } from '../../inventory/files-reached.js';
import { Cache } from '../../model/cache.js';
import { KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { shellWord } from '../../model/shell.js';
import { describeState, sameState, type State } from '../../model/state.js';
import { compareVersions, minorsBetween } from '../../model/version.js';
import { describePlace, listWords } from '../../model/words.js';
import type { Plan, Planning } from '../../plan/plan.js';
import { rulesInTheWay } from '../../position/pending.js';
import { findPosition } from '../../position/position.js';
import { type Cluster, existsIn, sharesPin } from '../../repository/cluster.js';
import { type Repository, viewsOf } from '../../repository/repository.js';
import { movesPin, type Run } from '../../run/run.js';
import { refuseGuess, startEntry, type Unwritten } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { awaitedRun, nameOf, planAfresh, type Planned, type PreparedCluster, summarise } from './member.js';
import { refuseDanglingLinks, refuseForeignMigrations, statedVersion } from './shared-files.js';

/** A selected cluster, with the first run of its plan. */
export interface Selected extends PreparedCluster {
  run: Run;
}

/** A cluster that was not selected, and that the edits reach all the same. */
export interface Neighbour extends PreparedCluster {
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

/** How the edits for the selected clusters reach another. */
interface SharedEdits {
  /** The selected cluster that shares its pin, or else the first. */
  lead: Selected;
  /** `none` where it has a pin that no selected cluster shares. One that has no pin at all is `absent`. */
  pin: 'moves' | 'stays' | 'none' | 'absent';
  /** The files that it reads and that are edited. */
  files: string[];
}

/** What becomes of a cluster that the edits reach. */
type Effect =
  /** Its files ask for the state that they asked for before. */
  | { kind: 'stays'; target: LoadedState }
  /** They ask for half a run, and its own `apply` will add the rest. */
  | { kind: 'waits'; target: LoadedState }
  /** The half that they would ask for is no legal run, so it gets the whole now. */
  | { kind: 'whole-run'; target: LoadedState };

async function findReach(
  workspace: Workspace,
  cluster: Cluster,
  { selected, tree, all }: Edits,
): Promise<SharedEdits | undefined> {
  if (!existsIn(tree.base, cluster)) return undefined;
  const view = await workspace.repository.view(cluster);
  const onPin = selected.find(({ request }) => sharesPin(request.view, view));
  const lead = onPin ?? selected[0];
  if (!lead) return undefined;
  refuseDanglingLinks(view, tree);
  const files = filesReached(new ClusterInventory(workspace.knowledge, view, new Cache()), tree, lead.run.release);
  const pin = onPin ? (movesPin(onPin.run) ? 'moves' : 'stays') : view.pins.length === 0 ? 'absent' : 'none';
  return files.length > 0 || pin === 'moves' || (pin === 'stays' && all) ? { lead, pin, files } : undefined;
}

function describeShared({ lead, pin, files }: SharedEdits): string {
  return listWords(pin === 'moves' ? lead.plan.pins.map(describePlace) : files);
}

function isLegal({ position }: Planning, { request }: Planned, state: LoadedState): boolean {
  return rulesInTheWay(position.start, state, position.declared, request.waivers).length === 0;
}

function findEffect(
  planning: Planning,
  planned: Planned,
  { lead, pin, files }: SharedEdits,
  { tree, all }: Edits,
): Effect {
  const present = planning.plan.runs[0] ?? planning.plan.start;
  const follows = pin !== 'none' && compareReleases(lead.run.release, present.release) > 0;
  const release = follows ? lead.run.release : present.release;
  const stated = files.length > 0 ? statedVersion(planning.position.declared.inventory, tree, release) : undefined;
  const rises = stated !== undefined && compareVersions(stated, present.kubeVersion) > 0;
  const held = stateAt(release, rises ? stated : present.kubeVersion);
  if (sameState(present, held)) return { kind: 'stays', target: held };
  const whole = all && !isLegal(planning, planned, held) ? awaitedRun({ ...planned, target: held }) : undefined;
  const isOnPin = pin === 'moves' || pin === 'stays';
  const fits = whole && (!isOnPin || whole.tag === held.tag) && (!rises || whole.kubeVersion === held.kubeVersion);
  return fits ? { kind: 'whole-run', target: whole } : { kind: 'waits', target: held };
}

/** A change of settings that nobody has prepared goes with whatever run comes next, so it is not under way. */
function runUnderWay({ plan, position }: Planning): Run | undefined {
  return position.pending && plan.runs[0];
}

/** Throws where the edits would take the cluster somewhere that it must not go. */
async function refuseHarm(
  workspace: Workspace,
  planning: Planning,
  planned: Planned,
  reach: SharedEdits,
  { kind, target }: Effect,
  { tree, all }: Edits,
): Promise<void> {
  const { cluster, start, runs } = planning.plan;
  const { lead, pin, files } = reach;
  const shared = describeShared(reach);
  const order = compareReleases(lead.run.release, (runs[0] ?? start).release);
  if (pin === 'moves' && order > 0 && !all) throw await sharedPin(workspace.repository, shared, lead);
  if (pin === 'moves' && compareReleases(lead.run.release, start.release) < 0)
    throw pinGoesBack(shared, planning.plan, lead);

  const pending = runUnderWay(planning);
  // Pending settings must reach the cluster before the minor moves.
  const isTooSoon = pending?.kind === 'settings' && minorsBetween(start.kubeVersion, target.kubeVersion) > 0;
  if (pending && kind !== 'stays' && (isTooSoon || !isLegal(planning, planned, target)))
    throw pastPendingRun(shared, cluster, pending, pin === 'moves');
  const isThereAlready = start.tag === lead.run.tag && lead.plan.start.tag !== lead.run.tag;
  if (target.tag !== lead.run.tag || isThereAlready)
    refuseForeignMigrations(planning.position.declared.inventory.at(target.release), cluster, tree, files);
}

/** Where a shared pin or file takes another cluster, if anywhere. Throws where it must not go. */
export async function findNeighbour(
  workspace: Workspace,
  cluster: Cluster,
  edits: Edits,
): Promise<Neighbour | undefined> {
  const reach = await findReach(workspace, cluster, edits);
  if (!reach) return undefined;
  const own = await workspace.request(cluster);
  const guessed = own.record === undefined && own.view.release === undefined;
  const request = { ...own, fromTag: guessed ? reach.lead.plan.start.tag : undefined, from: undefined, target: {} };
  const planning = planAfresh({ ...request, pendingOnly: true });
  const planned = summarise(request, planning);
  const effect = findEffect(planning, planned, reach, edits);
  await refuseHarm(workspace, planning, planned, reach, effect, edits);
  const [pending, stays] = [runUnderWay(planning), effect.kind === 'stays'];
  if (stays && !pending && reach.files.length === 0) return undefined;

  const isWaiting = stays
    ? own.record?.prepared?.waiting === true
    : effect.kind === 'waits' && !guessed && pending?.kind !== 'settings';
  const member = { ...planned, target: effect.target, isWaiting };
  const awaited = isWaiting ? awaitedRun(member) : undefined;
  return {
    ...member,
    awaited,
    guessed,
    findings: stays && pending ? [] : [sharedEdit(reach, planning.plan, awaited ?? effect.target, guessed)],
  };
}

function sharedEdit(reach: SharedEdits, { cluster, start }: Plan, target: State, guessed: boolean): Finding {
  const condition = guessed ? `, if it too is on ${start.tag}, which nothing in the repository says` : '';
  const message = `${describeShared(reach)} is shared, so a run to ${describeState(target)} becomes pending for ${cluster.name} too${condition}.`;
  return finding('shared-edit', { cluster: cluster.name, message });
}

function pinGoesBack(shared: string, { cluster, start }: Plan, lead: Selected): KplanError {
  return new KplanError(
    'shared-pin',
    `${shared} is the pin of ${cluster.name} too, which runs ${start.tag}, and this run would move it back to ${lead.run.tag}. Nothing was written. Pass --own-pin: ${nameOf(lead)} then goes alone, with a pin in kplan.yaml.`,
  );
}

/**
 * The start of a cluster whose shared pin was moved by hand. Once that move is committed nothing else would say that
 * the cluster has yet to run it, and its migrations would be skipped.
 */
export async function findUnrecordedNeighbour(
  workspace: Workspace,
  cluster: Cluster,
  { selected, tree }: Edits,
): Promise<{ start: Unwritten; finding: Finding } | undefined> {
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
    start: startEntry(position, undefined),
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
