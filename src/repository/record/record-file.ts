import { KplanError } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { readText } from '../files/paths.js';
import { openStored } from '../stored-yaml.js';
import { readEntry } from './read-entry.js';
import type { RecordEntry } from './record-entry.js';

export const RECORD_VERSION = 3;

export function parseRecord(text: string, file: string): Map<string, RecordEntry> {
  const remedy =
    'Restore it from git, or remove it and set it again with `kplan record --from-tag TAG --from VERSION`.';
  const { version, clusters, fail } = openStored(
    text,
    file,
    RECORD_VERSION,
    (damage) => new KplanError('invalid-record', `${damage} ${remedy}`),
  );
  // A name with nothing under it keeps the place of a cluster that is not recorded yet.
  const recorded = [...clusters].filter(([, entry]) => entry !== '' || version === 1);
  return new Map(recorded.map(([name, entry]) => [name, readEntry(entry, ['clusters', name], fail)]));
}

/** A long history takes seconds to parse, and a write reads the record again to see that nobody has changed it. */
const texts = new WeakMap<ReadonlyMap<string, RecordEntry>, string>();

export function readRecord(tree: FileTree, file: string): Map<string, RecordEntry> {
  if (tree.kind(file) === 'missing') return new Map();
  const text = readText(tree, file);
  const record = parseRecord(text, file);
  texts.set(record, text);
  return record;
}

export function wasReadFrom(record: ReadonlyMap<string, RecordEntry>, text: string): boolean {
  return texts.get(record) === text;
}
