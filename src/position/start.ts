import { isAhead, stateAt } from '../catalog/refs.js';
import type { Catalog, LoadedState, Release } from '../catalog/release.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { Waivers } from '../findings/waivers.js';
import type { ClusterInventory } from '../inventory/cluster-inventory.js';
import { describeSource } from '../inventory/readings.js';
import type { Cache } from '../model/cache.js';
import { KplanError } from '../model/errors.js';
import { sameState, type State } from '../model/state.js';
import { parseKubeVersion } from '../model/version.js';
import type { ClusterView, RanInventory } from '../repository/cluster.js';
import type { Evidence } from '../repository/evidence.js';
import type { RecordEntry } from '../repository/record/record-entry.js';
import { namedRelease, readDeclared, stateOf } from './declared.js';
import { unknownRelease } from './unknown-release.js';

export interface PositionRequest {
  knowledge: Knowledge;
  waivers: Waivers;
  /** Keeps what is parsed of this cluster's files. */
  cache: Cache;
  /** The files and the record that are asked about: the work tree's, or those of a change under review. */
  view: ClusterView;
  record?: RecordEntry;
  /** HEAD's files. Absent outside git, and for a cluster that is not committed yet. */
  committed?: ClusterView;
  /** The inventory that the record names; in a review, the base's record. */
  ran?: RanInventory;
  evidence?: Evidence;
  /** In a review, the merge base takes HEAD's place, and `record` is only what the change's author claims. */
  base?: { view?: ClusterView; record?: RecordEntry };
  fromTag?: string;
  from?: string;
}

/** Where one half of the start came from. */
export interface Origin {
  source: 'flag' | 'record' | 'repository' | 'default';
  /** Such as "submodule kubespray". */
  description: string;
}

/** What a cluster last ran, and how that is known. */
export interface Start extends LoadedState {
  /** `assumed` unless flags or the record gave both halves. */
  basis: 'given' | 'recorded' | 'assumed';
  tagOrigin: Origin;
  kubeVersionOrigin: Origin;
}

/**
 * A change may advance the record as far as the base had come, since that run can have been made. It cannot vouch for a
 * state that was never merged, nor take the record back to hide a downgrade.
 */
export function believedRecord(
  request: PositionRequest,
  earlier: ClusterInventory | undefined,
): RecordEntry | undefined {
  const { base, record, knowledge, waivers } = request;
  if (!base || (record && base.record && sameState(record, base.record))) return record;
  if (!record || !earlier) return base.record;
  const load = ({ tag, kubeVersion }: State): LoadedState => stateAt(knowledge.catalog.load(tag), kubeVersion);
  const [claimed, known] = [load(record), load(base.record ?? record)];
  const release = namedRelease(knowledge.catalog, earlier.view, base.record) ?? known.release;
  const merged = stateOf(readDeclared(earlier, release, waivers), known.kubeVersion);
  return isAhead(claimed, merged) || isAhead(known, claimed) ? base.record : record;
}

/** Field by field: the flags, then the record, then `source`, which is the earliest version of the files at hand. */
export function findStart(request: PositionRequest, record: RecordEntry | undefined, source: ClusterInventory): Start {
  const [release, tagOrigin] = startRelease(request, record, source);
  const [kubeVersion, kubeVersionOrigin] = startVersion(request, record, source, release);
  const sources = [tagOrigin.source, kubeVersionOrigin.source];
  const isAssumed = sources.some((each) => each === 'repository' || each === 'default');
  const basis = isAssumed ? 'assumed' : sources.includes('flag') ? 'given' : 'recorded';
  return { ...stateAt(release, kubeVersion), basis, tagOrigin, kubeVersionOrigin };
}

function readFromTag(catalog: Catalog, fromTag: string): Release {
  const release = catalog.load(fromTag);
  const ofLine = catalog.refs.filter((ref) => ref.released && ref.line === release.line).map(({ tag }) => tag);
  if (!/^v?\d+\.\d+$/i.test(fromTag) || ofLine.length <= 1) return release;
  throw new KplanError(
    'usage',
    `--from-tag ${fromTag} names a line. Pass the tag that the cluster last ran: ${ofLine.join(', ')}.`,
  );
}

function readFrom(from: string): string {
  const version = parseKubeVersion(from);
  if (version !== undefined) return version;
  throw new KplanError(
    'usage',
    `--from ${JSON.stringify(from)} is not a full Kubernetes version. Give all three numbers, such as 1.32.8.`,
  );
}

/** Says that an error is about a commit, and not about the files that the user is looking at. */
function prefixFor({ view, base }: PositionRequest, source: ClusterInventory): string {
  return source.view === view ? '' : base ? 'Before the change: ' : 'As committed at HEAD: ';
}

function startRelease(
  request: PositionRequest,
  record: RecordEntry | undefined,
  source: ClusterInventory,
): [Release, Origin] {
  const { knowledge, fromTag } = request;
  if (fromTag !== undefined)
    return [readFromTag(knowledge.catalog, fromTag), { source: 'flag', description: '--from-tag' }];
  if (record) return [knowledge.catalog.load(record.tag), { source: 'record', description: 'recorded' }];
  const { release, pins, pinProblem } = source.view;
  if (!release) throw unknownRelease(source, request.base || pinProblem ? prefixFor(request, source) : '');
  return [release, { source: 'repository', description: [...new Set(pins.map((pin) => pin.description))].join(', ') }];
}

function startVersion(
  request: PositionRequest,
  record: RecordEntry | undefined,
  source: ClusterInventory,
  release: Release,
): [string, Origin] {
  if (request.from !== undefined) return [readFrom(request.from), { source: 'flag', description: '--from' }];
  if (record) return [record.kubeVersion, { source: 'record', description: 'recorded' }];
  // What the cluster ran with is what Ansible saw, before any edit renames its groups.
  const declared = readDeclared(source, release, request.waivers, source.at(release).isSet('kube_version'));
  if (declared.status === 'unknown') {
    throw new KplanError(
      'unknown-version',
      `${prefixFor(request, source)}${declared.why}\nPass --from with the version that the cluster runs.`,
    );
  }
  if (declared.status === 'unset') {
    const why = source.view.cluster.inventory.length > 0 ? 'no kube_version is set' : 'there is no inventory';
    return [
      declared.kubeVersion,
      { source: 'default', description: `assumed: the default of ${release.tag}, as ${why}` },
    ];
  }
  const { definition } = declared.reading;
  const onCommand =
    definition?.scope.kind === 'extra' && definition.file !== undefined ? ' (-e, which outranks the inventory)' : '';
  return [declared.kubeVersion, { source: 'repository', description: describeSource(declared.reading) + onCommand }];
}
