import { resolve } from 'node:path';
import { stateAt } from '../../catalog/refs.js';
import type { LoadedState, OpenCatalog, Release } from '../../catalog/release.js';
import type { NotChecked } from '../../findings/finding.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import { isWrittenAlike } from '../../inventory/readings.js';
import { Cache } from '../../model/cache.js';
import { attempt, KplanError } from '../../model/errors.js';
import { recordCommand } from '../../model/shell.js';
import { type Declared, describeUnread, namedRelease, stateOf } from '../../position/declared.js';
import { findPosition, type Position } from '../../position/position.js';
import type { PositionRequest } from '../../position/start.js';
import { releasesThatFit } from '../../position/unknown-release.js';
import { allPinsOf, type Cluster, type ClusterView } from '../../repository/cluster.js';
import type { Evidence } from '../../repository/evidence.js';
import { recallInventory } from '../../repository/ran/recall.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import { brokenRules, isAboutRelease } from '../../route/rules.js';
import { learnRecordedCommit } from '../../workspace/workspace.js';
import type { Change } from './change.js';

/** What every cluster of a change is judged with. */
export interface ReviewContext extends Pick<PositionRequest, 'knowledge' | 'waivers' | 'fromTag' | 'from'> {
  catalog: OpenCatalog;
  kubespray?: string;
  evidenceOf?: ReadonlyMap<string, Evidence>;
}

/** A cluster on both sides of a change. */
export interface Comparison extends Position {
  /** What the base asks of it, and what the head asks of it. */
  merged: LoadedState;
  wanted: LoadedState;
  baseRecord?: RecordEntry;
  headRecord?: RecordEntry;
  /** Its Kubernetes version cannot be read and does not change. The release's default stands in, and is never shown. */
  isVersionUnread: boolean;
  /** Nothing names its release, and the change moves no version. One that fits stands in, and is never shown. */
  isReleaseUnread: boolean;
}

function refsOf(view: ClusterView | undefined): string | undefined {
  return view?.pins.map(({ ref }) => ref).join();
}

/** A run needs a release, and in a review no edit will supply one. */
function findRelease({ knowledge, view, record, base, fromTag }: PositionRequest): Release | KplanError {
  const named = namedRelease(knowledge.catalog, view, record);
  if (named) return named;
  if (fromTag !== undefined && refsOf(base?.view) === refsOf(view)) return knowledge.catalog.load(fromTag);
  const remedy =
    view.pins.length === 0
      ? `Add \`kubespray: TAG\` to kplan.yaml, or commit what \`kplan init --from-tag TAG\` or \`${recordCommand(view.cluster.name)}\` writes.`
      : view.pins.length === 1 && view.pins[0]?.checkedOut === false
        ? 'In CI, check out submodules with their history.'
        : 'Make every pin name one release. For a fork or a branch, add `kubespray: TAG` to kplan.yaml.';
  const cause = view.pinProblem ?? 'Nothing in the repository names its Kubespray release.';
  return new KplanError('unknown-release', `After the change: ${cause}\n${remedy}`);
}

/** Where neither side names a release and the pins stay as they are: the recorded one, or else the newest that fits. */
function standInRelease({ knowledge, view, base, cache }: PositionRequest, why: KplanError): Release {
  if (base?.view && (base.view.release || refsOf(base.view) !== refsOf(view))) throw why;
  if (!base?.view && view.pins.length > 0) throw why;
  const fitting = releasesThatFit(new ClusterInventory(knowledge, view, cache))?.releases.at(-1);
  return knowledge.catalog.load(
    (base?.record ?? fitting ?? knowledge.catalog.refs.findLast((ref) => ref.released)!).tag,
  );
}

/** A version that cannot be read is accepted only where the change provably leaves it alone. */
function refuseHiddenMove({ reach }: Change, { declared, earlier }: Position): void {
  const problemOf = ({ inventory }: Declared): string | undefined =>
    (inventory.view.versionProblem ?? inventory.view.versionDoubt)?.replace(/:\d+/g, '');
  const isAlike =
    earlier?.status === 'unknown' &&
    problemOf(earlier) === problemOf(declared) &&
    isWrittenAlike('kube_version', earlier.settings, declared.settings);
  const changed = earlier
    ? [...new Set([...declared.outrankedBy, ...earlier.outrankedBy])].filter((file) => reach.touches(file))
    : [];
  if (changed.length > 0) {
    const waiver = 'If you know that it does not, waive vault-not-read.';
    throw new KplanError(
      'unknown-version',
      `The change alters a file that kplan cannot read: ${describeUnread(changed, declared.settings)} ${waiver}`,
    );
  }
  if (declared.status !== 'unknown' || isAlike) return;
  throw new KplanError(
    'unknown-version',
    `After the change: ${declared.why}\nWrite it as a plain value, or pass -e kube_version=VERSION.`,
  );
}

async function requestFor(
  change: Change,
  before: Cluster | undefined,
  after: Cluster,
  context: ReviewContext,
): Promise<PositionRequest> {
  const view = await change.head.revision.view(after);
  const cache = new Cache();
  const baseView = before && (await change.earlier.view(change.base.revision, before, cache));
  const baseRecord = change.base.record.get(before?.name ?? after.name);
  const headRecord = change.head.record.get(after.name);
  const folders = allPinsOf(view).flatMap(({ folder }) => (folder === undefined ? [] : resolve(change.root, folder)));
  for (const record of [baseRecord, headRecord]) {
    if (record) await learnRecordedCommit(context.catalog, record, [...folders, context.kubespray]);
  }
  return {
    ...context,
    cache,
    view,
    record: headRecord,
    base: { view: baseView, record: baseRecord },
    ran:
      baseRecord && (await recallInventory({ ...change, view, entry: baseRecord, record: change.base.record, cache })),
    evidence: context.evidenceOf?.get(after.name),
  };
}

export async function compareCluster(
  change: Change,
  before: Cluster | undefined,
  after: Cluster,
  context: ReviewContext,
): Promise<Comparison> {
  const given = await requestFor(change, before, after, context);
  const [baseRecord, headRecord] = [given.base?.record, given.record];
  const named = findRelease(given);
  const isReleaseUnread = named instanceof KplanError;
  const release = isReleaseUnread ? standInRelease(given, named) : named;
  const request = isReleaseUnread ? { ...given, fromTag: release.tag } : given;
  const found = attempt(() => findPosition(request), 'unknown-version');
  const isVersionUnread = found instanceof KplanError;
  const position = isVersionUnread ? findPosition({ ...request, from: release.defaultKubeVersion }) : found;
  const { start, declared, earlier } = position;
  // A release that goes back, or past a line, is wrong at any version.
  const isWrongRelease = brokenRules(start, stateAt(declared.release, start.kubeVersion), declared.settings).some(
    isAboutRelease,
  );
  if (isVersionUnread && !isWrongRelease && (declared.status !== 'unknown' || start.tag !== declared.tag)) throw found;
  if (!isWrongRelease) refuseHiddenMove(change, position);
  const wanted = stateOf(declared, start.kubeVersion);
  const merged = earlier ? stateOf(earlier, start.kubeVersion) : start;
  if (isReleaseUnread && earlier && (merged.kubeVersion !== wanted.kubeVersion || earlier.status !== declared.status))
    throw named;
  // A version that is written as before cannot be what makes this change unsafe, unless the release moves under it.
  const notChecked = position.notChecked.map((each): NotChecked =>
    each.code === 'value-unknown' && start.tag === wanted.tag
      ? { code: 'change-not-compared', message: each.message }
      : each,
  );
  return { ...position, notChecked, merged, wanted, baseRecord, headRecord, isVersionUnread, isReleaseUnread };
}
