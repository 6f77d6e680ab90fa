import { isAhead, stateAt } from '../catalog/refs.js';
import type { LoadedState, Release } from '../catalog/release.js';
import { mergeReports, type Report } from '../findings/finding.js';
import { ClusterInventory } from '../inventory/cluster-inventory.js';
import { sameState, type State } from '../model/state.js';
import type { RecordEntry } from '../repository/record/record-entry.js';
import { type Before, findBefore } from './before.js';
import { nodeMoves, stackedRun } from './change-findings.js';
import { describeUnread, namedRelease, readDeclared, type Declared } from './declared.js';
import { reportOnFiles } from './inventory-report.js';
import { findPending, rulesInTheWay, type Pending } from './pending.js';
import { believedRecord, findStart, type PositionRequest, type Start } from './start.js';
import { strayRecord } from './stray-record.js';

/** Where a cluster stands. Its report is about the files and the record, whatever the runs are; no waiver is applied. */
export interface Position extends Report, Before {
  start: Start;
  /** `before` has the very inventory that ran. */
  isBeforeExact: boolean;
  /** What the files ask for. */
  declared: Declared;
  /** The run to other versions, or the one that `apply` prepared. `changeSinceRun` tells of the rest. */
  pending?: Pending;
  /** What HEAD or the merge base asked for, and the legal run that was pending there. */
  earlier?: Declared;
  earlierRun?: LoadedState;
  /** The entry that is believed. */
  record?: RecordEntry;
  /** The run that `apply` prepared from the start. */
  prepared?: RecordEntry['prepared'];
}

function isBehind(declared: Declared, start: Start): boolean {
  return isAhead(start, declared.status === 'known' ? declared : stateAt(declared.release, start.kubeVersion));
}

/** What HEAD or the merge base asks for, held against the start. */
type EarlierCase =
  /** There is no such commit, or the last run was recorded before its edits were committed. */
  | { kind: 'none'; earlier?: undefined }
  | { kind: 'at-start' | 'behind'; earlier: Declared }
  | { kind: 'pending'; earlier: Declared; run: LoadedState }
  /** No run can reach it, as with a pin that was merged too far ahead. */
  | { kind: 'out-of-reach'; earlier: Declared };

function findEarlierCase(
  { base, waivers }: PositionRequest,
  earlier: Declared | undefined,
  declared: Declared,
  start: Start,
): EarlierCase {
  if (!earlier || (!base && isBehind(earlier, start))) return { kind: 'none' };
  const run = findPending(earlier, start, undefined);
  if (!run) return { kind: isBehind(earlier, start) ? 'behind' : 'at-start', earlier };
  return rulesInTheWay(start, run, declared, waivers).length === 0
    ? { kind: 'pending', earlier, run }
    : { kind: 'out-of-reach', earlier };
}

function atState(entry: RecordEntry | undefined, state: State): RecordEntry | undefined {
  return entry && sameState(entry, state) ? entry : undefined;
}

function reportOn(request: PositionRequest, position: Omit<Position, 'findings'>): Report {
  const { knowledge, waivers, view, base, committed } = request;
  const { start, declared, earlier, prepared } = position;
  const awaitsSettings =
    prepared?.kind === 'settings' && (!base || atState(base.record, start)?.prepared?.kind === 'settings');
  const ofChange = earlier &&
    earlier.inventory !== declared.inventory && {
      findings: [...stackedRun(position, earlier, awaitsSettings, waivers), ...nodeMoves(earlier, declared)],
      notChecked: earlier.inventory.view.notChecked.filter(({ code }) => code === 'change-not-compared'),
    };
  const files =
    isBehind(declared, start) && !base ? readDeclared(declared.inventory, start.release, waivers) : declared;
  const ofStart = start.tagOrigin.source === 'repository' && !base ? (committed?.findings ?? []) : [];
  const assumed = ofStart.filter(({ code, file }) => code === 'pin-assumed' && file === undefined);
  return mergeReports([
    reportOnFiles(files),
    { findings: [...assumed, ...strayRecord(view, start, knowledge.catalog)], notChecked: position.notChecked },
    ofChange || {},
  ]);
}

/** Every command asks this: `review` about a change and its base, and the others about the work tree and HEAD. */
export function findPosition(request: PositionRequest): Position {
  const { knowledge, waivers, cache, view, base, evidence } = request;
  const { catalog } = knowledge;
  const inventory = new ClusterInventory(knowledge, view, cache, evidence);
  const earlierView = base ? base.view : request.committed;
  const earlierInventory =
    earlierView === view ? inventory : earlierView && new ClusterInventory(knowledge, earlierView, cache, evidence);
  const record = believedRecord(request, earlierInventory);
  const start = findStart(request, record, earlierInventory ?? inventory);
  const prepared = atState(request.record, start)?.prepared;

  const declare = (files: ClusterInventory, named: Release | undefined, entry: RecordEntry | undefined): Declared =>
    readDeclared(
      files,
      files.view.release ?? named ?? catalog.load((atState(entry, start)?.prepared ?? start).tag),
      waivers,
    );
  const claimed = record === request.record ? undefined : namedRelease(catalog, view, request.record);
  const declared = declare(inventory, claimed, request.record);
  const pending = findPending(declared, start, prepared);
  const found = findEarlierCase(
    request,
    earlierInventory && declare(earlierInventory, undefined, (base ?? request).record),
    declared,
    start,
  );
  const { earlier } = found;
  const before = findBefore(request, {
    start,
    record: atState(record, start),
    declared,
    earlier,
    isEarlierAtStart: found.kind === 'at-start',
  });
  // With a record and no pending run, an edit since HEAD may have been rolled out and recorded already.
  const isCommitExact = before.witness === 'commit' && !prepared && (pending !== undefined || !record);
  const position = {
    ...before,
    isBeforeExact: before.witness === 'record' || isCommitExact,
    start,
    declared,
    pending,
    earlier,
    earlierRun: found.kind === 'pending' ? found.run : undefined,
    record,
    prepared,
  };
  return { ...position, ...reportOn(request, position) };
}

/** Why Ansible may see another `kube_version` than kplan did. Undefined where the flags or a prepared run settle it. */
export function doubtAboutVersion({ start, declared, earlier, pending }: Position): string | undefined {
  if (start.kubeVersionOrigin.source === 'flag' || pending?.made === 'prepared') return undefined;
  if (declared.status === 'unknown') return declared.why;
  const sides = start.kubeVersionOrigin.source === 'record' ? [declared] : [declared, earlier];
  const outranked = sides.find((side) => side?.outrankedBy.length);
  return outranked && describeUnread(outranked.outrankedBy, outranked.settings);
}
