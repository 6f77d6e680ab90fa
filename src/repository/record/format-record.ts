import { Document, isMap, isNode, isSeq, parseDocument, YAMLMap, YAMLSeq } from 'yaml';
import { withLineFeeds } from '../../model/text.js';
import type { HistoryEntry, RecordEntry } from './record-entry.js';
import { RECORD_VERSION } from './record-file.js';

const HEADING = ' What each cluster last ran. kplan writes this file; commit it like a lock file.';
const FIELDS = [
  'tag',
  'kubeVersion',
  'commit',
  'uid',
  'componentPins',
  'settings',
  'inventory',
  'certificates',
  'prepared',
  'history',
] as const;

function keyText(key: unknown): string {
  return isNode(key) ? ((key as { source?: string }).source ?? String(key.toJSON())) : String(key);
}

function inNameOrder(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function sorted(variables: Record<string, string> | undefined): Map<string, string> | undefined {
  return variables && new Map(Object.entries(variables).sort(([a], [b]) => inNameOrder(a, b)));
}

/** History only grows, so what is written stays as it is. Each run is one line, which no other run's line equals. */
function withNewRuns(document: Document, written: unknown, history: readonly HistoryEntry[]): YAMLSeq {
  const list = isSeq(written) && !written.flow ? written : new YAMLSeq();
  for (const { at, kind, tag, kubeVersion, from, basis, minutes, note } of history.slice(list.items.length)) {
    const text = note && Object.assign(document.createNode(note), { type: 'QUOTE_DOUBLE' });
    list.add(document.createNode({ at, kind, tag, kubeVersion, from, basis, minutes, note: text }, { flow: true }));
  }
  return list;
}

function writeEntry(document: Document, map: YAMLMap, entry: RecordEntry): void {
  const { componentPins, settings, inventory, prepared, history } = entry;
  const values = {
    ...entry,
    componentPins: sorted(componentPins),
    settings: sorted(settings),
    certificates: sorted(entry.certificates),
    inventory: inventory && {
      sources: inventory.sources && document.createNode(inventory.sources, { flow: true }),
      extraVars: inventory.extraVars,
      objects: sorted(inventory.objects),
      bases: sorted(inventory.bases),
      edits: sorted(inventory.edits),
    },
    prepared: prepared && {
      kind: prepared.kind,
      tag: prepared.tag,
      kubeVersion: prepared.kubeVersion,
      waiting: prepared.waiting,
    },
    history: history && withNewRuns(document, map.get('history'), history),
  };
  for (const field of FIELDS) {
    const value = values[field];
    if (value === undefined) map.delete(field);
    else map.set(field, document.createNode(value));
  }
  const rank = (key: unknown): number => (FIELDS as readonly string[]).indexOf(keyText(key)) >>> 0;
  map.items.sort((a, b) => rank(a.key) - rank(b.key));
  map.flow = false;
}

/**
 * The record's text with some clusters' entries replaced. Other clusters, comments and the fields that a later kplan
 * added are kept. `existingText` has been through `parseRecord`.
 *
 * A new file has a line for each of `names`. Two branches then record their clusters on either side of a line that
 * neither changes, which git merges.
 */
export function formatRecord(
  existingText: string | undefined,
  updates: ReadonlyMap<string, RecordEntry>,
  names: readonly string[] = [],
): string {
  const document: Document =
    existingText === undefined ? new Document({}) : parseDocument(withLineFeeds(existingText), { uniqueKeys: false });
  if (existingText === undefined) document.commentBefore = HEADING;
  document.set('version', RECORD_VERSION);
  const existing = document.get('clusters');
  const clusters = isMap(existing) && existing.items.length > 0 ? existing : new YAMLMap();
  clusters.flow = false;
  document.set('clusters', clusters);
  if (existingText === undefined) clusters.items = names.map((name) => document.createPair(name, null));
  const byName = new Map(clusters.items.map((pair) => [keyText(pair.key), pair]));
  for (const [name, entry] of updates) {
    const pair = byName.get(name) ?? document.createPair(name, null);
    if (!byName.has(name)) clusters.items.push(pair);
    const map = isMap(pair.value) ? pair.value : new YAMLMap();
    writeEntry(document, map, entry);
    pair.value = map;
  }
  clusters.items.sort((a, b) => inNameOrder(keyText(a.key), keyText(b.key)));
  const text = document.toString({ lineWidth: 0, nullStr: '', doubleQuotedAsJSON: true, blockQuote: false });
  return existingText?.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
}
