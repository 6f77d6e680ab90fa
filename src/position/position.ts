import { isDeepStrictEqual } from 'node:util';
import { isAhead, stateAt } from '../catalog/refs.js';
import type { LoadedState, Release } from '../catalog/release.js';
import { mergeReports, type Report } from '../findings/finding.js';
import { ClusterInventory } from '../inventory/cluster-inventory.js';
import { withRecordedValues } from '../inventory/recorded-settings.js';
import type { Settings } from '../inventory/settings.js';
import { sameState, type State } from '../model/state.js';
import type { RecordEntry } from '../repository/record/record-entry.js';
import { nodeMoves, stackedRun } from './change-findings.js';
import { describeUnread, namedRelease, readDeclared, type Declared } from './declared.js';
import { reportOnFiles } from './inventory-report.js';
import { findPending, rulesInTheWay, type Pending } from './pending.js';
import { believedRecord, findStart, type PositionRequest, type Start } from './start.js';
import { strayRecord } from './stray-record.js';

/** Where a cluster stands. Its report is about the files and the record, whatever the runs are; no waiver is applied. */
export interface Position extends Report {
  start: Start;
  /** The cluster as it runs, by the nearest inventory at hand. */
  before: Settings;
  /** That inventory is the very one that ran. */
  isBeforeExact: boolean;
  /** What the files ask for. */
  declared: Declared;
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

/** Every command asks this: `review` about a change and its base, and the others about the work tree and HEAD. */
export function findPosition(request: PositionRequest): Position {
  const { knowledge, waivers, cache, view, base } = request;
  const { catalog } = knowledge;
  const inventory = new ClusterInventory(knowledge, view, cache);
  const earlierView = base ? base.view : request.committed;
  const earlierInventory =
    earlierView === view ? inventory : earlierView && new ClusterInventory(knowledge, earlierView, cache);
  const record = believedRecord(request, earlierInventory);
  const start = findStart(request, record, earlierInventory ?? inventory);
  const atStart = (entry: RecordEntry | undefined): RecordEntry | undefined =>
    entry && sameState(entry, start) ? entry : undefined;
  const prepared = atStart(request.record)?.prepared;
  const earlierPrepared = base ? atStart(base.record)?.prepared : prepared;

  const declare = (files: ClusterInventory, named: Release | undefined, next: State | undefined): Declared =>
    readDeclared(files, files.view.release ?? named ?? catalog.load((next ?? start).tag), waivers);
  const claimed = record === request.record ? undefined : namedRelease(catalog, view, request.record);
  const declared = declare(inventory, claimed, prepared);
  const committed = earlierInventory && declare(earlierInventory, undefined, earlierPrepared);
  // Where the last run was recorded and its edits are not committed yet, the work tree is what ran.
  const earlier = committed && (base || !isBehind(committed, start)) ? committed : undefined;
  const pending = findPending(declared, start, prepared);
  const asked = earlier && findPending(earlier, start, undefined);
  // A state that no run can reach, such as a pin that was merged too far ahead, is not pending.
  const earlierRun = asked && rulesInTheWay(start, asked, declared, waivers).length === 0 ? asked : undefined;
  const isEarlierAtStart = earlier !== undefined && !asked && !isBehind(earlier, start);
  // A change that rewrites what the cluster ran with is compared with the base's files alone.
  const believed = <Key extends 'settings' | 'componentPins'>(key: Key): RecordEntry[Key] | undefined =>
    base && !isDeepStrictEqual(record?.[key], base.record?.[key]) ? undefined : atStart(record)?.[key];
  const ran = { settings: believed('settings'), componentPins: believed('componentPins') };
  const nearest = (earlier ?? declared).inventory.at(start.release, start.kubeVersion);
  const position = {
    start,
    before: withRecordedValues(nearest, ran.settings).ranWith(ran),
    // With a record and no pending run, an edit since HEAD may have been rolled out and recorded already.
    isBeforeExact: isEarlierAtStart && !prepared && (pending !== undefined || !record),
    declared,
    pending,
    earlier,
    earlierRun,
    record,
    prepared,
  };
  const awaitsSettings = earlierPrepared?.kind === 'settings' && prepared?.kind === 'settings';
  const ofChange =
    earlier && earlier.inventory !== inventory
      ? {
          findings: [...stackedRun(position, earlier, awaitsSettings, waivers), ...nodeMoves(earlier, declared)],
          notChecked: earlier.inventory.view.notChecked.filter(({ code }) => code === 'change-not-compared'),
        }
      : {};
  const files = isBehind(declared, start) && !base ? readDeclared(inventory, start.release, waivers) : declared;
  const ofStart = start.tagOrigin.source === 'repository' && !base ? (request.committed?.findings ?? []) : [];
  const assumed = ofStart.filter(({ code, file }) => code === 'pin-assumed' && file === undefined);
  return {
    ...position,
    ...mergeReports([
      reportOnFiles(files),
      { findings: [...assumed, ...strayRecord(view, start, knowledge.catalog)] },
      ofChange,
    ]),
  };
}

/** Why Ansible may see another `kube_version` than kplan did. Undefined where the flags or a prepared run settle it. */
export function doubtAboutVersion({ start, declared, earlier, pending }: Position): string | undefined {
  if (start.kubeVersionOrigin.source === 'flag' || pending?.made === 'prepared') return undefined;
  if (declared.status === 'unknown') return declared.why;
  const sides = start.kubeVersionOrigin.source === 'record' ? [declared] : [declared, earlier];
  const outranked = sides.find((side) => side?.outrankedBy.length);
  return outranked && describeUnread(outranked.outrankedBy, outranked.settings);
}
