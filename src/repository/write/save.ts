import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { KplanError } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { refuseLargeYaml } from '../../model/limits.js';
import { decodeText } from '../../model/text.js';
import { fromRoot, isWithin } from '../files/paths.js';
import { WorkTree } from '../files/work-tree.js';
import { formatRecord } from '../record/format-record.js';
import type { RecordEntry } from '../record/record-entry.js';
import { parseRecord, wasReadFrom } from '../record/record-file.js';
import type { Repository } from '../repository.js';
import { exclusively } from './lock.js';
import { changedMeanwhile, type FileMove, type FileWrite, leftoversIn, writeAll } from './transaction.js';

export type RecordUpdates = ReadonlyMap<string, RecordEntry>;

export function isSameEntry(a: RecordEntry, b: RecordEntry | undefined): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), b);
}

/** The record with some entries replaced; nothing where that changes no byte. */
export function recordWrites(repository: Repository, updates: RecordUpdates, tree: FileTree): FileWrite[] {
  const { recordFile, record } = repository;
  // A record that has nothing new keeps its format version too.
  if ([...updates].every(([name, entry]) => isSameEntry(entry, record.get(name)))) return [];
  const before = tree.kind(recordFile) === 'missing' ? undefined : tree.read(recordFile);
  const text = before && decodeText(before, recordFile);
  const onDisk = text === undefined ? undefined : wasReadFrom(record, text) ? record : parseRecord(text, recordFile);
  if ([...updates.keys()].some((name) => !isDeepStrictEqual(onDisk?.get(name), record.get(name)))) {
    throw changedMeanwhile(recordFile);
  }
  const after = Buffer.from(
    formatRecord(
      text,
      updates,
      repository.clusters().map(({ name }) => name),
    ),
  );
  // What could not be read again is not written.
  refuseLargeYaml(after.toString(), recordFile);
  return before?.equals(after) ? [] : [{ path: tree.realPath(recordFile), before, after }];
}

/** Under the lock, where no other kplan can be half way through a write. */
export async function removeLeftovers({ recordFile }: Repository, files: readonly string[]): Promise<void> {
  const folders = [recordFile, ...files].map((file) => dirname(file));
  if (leftoversIn(folders).length === 0) return;
  await exclusively(recordFile, () => leftoversIn(folders).forEach((file) => rmSync(file)));
}

/**
 * Writes files and record entries together. The record is read again under the lock, so what another kplan noted for
 * another cluster is kept. It is written first: after a power cut, the run is then half made and not forgotten.
 */
export async function save(
  repository: Repository,
  updates: RecordUpdates,
  writes: readonly FileWrite[] = [],
  moves: readonly FileMove[] = [],
): Promise<void> {
  const paths = [repository.recordFile, ...writes.map(({ path }) => path), ...moves.map(({ from }) => from)];
  const absent = [...repository.leftOut].find((file) =>
    paths.some((path) => isWithin(file, fromRoot(path, repository) ?? path)),
  );
  if (absent !== undefined) {
    throw new KplanError(
      'cannot-edit',
      `${absent} is outside the sparse checkout. Nothing was written. Add it with \`git sparse-checkout add\`.`,
    );
  }
  await exclusively(repository.recordFile, () => {
    const fresh = new WorkTree(repository.cwd, repository.root);
    writeAll([...recordWrites(repository, updates, fresh), ...writes], moves);
  });
}
