import { isNode, LineCounter } from 'yaml';
import { KplanError } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { parseWithinLimits } from '../../model/parse-yaml.js';
import { refuseConflictMarkers, withLineFeeds } from '../../model/text.js';
import { readText } from '../files/paths.js';
import { type Fail, isFields, readEntry } from './read-entry.js';
import type { RecordEntry } from './record-entry.js';

export const RECORD_VERSION = 3;

export function parseRecord(text: string, file: string): Map<string, RecordEntry> {
  refuseConflictMarkers(text, file);
  const lineCounter = new LineCounter();
  const document = parseWithinLimits(withLineFeeds(text), file, {
    schema: 'failsafe',
    prettyErrors: false,
    lineCounter,
  });
  const damaged = (offset: number, cause: string): KplanError => {
    const remedy =
      'Restore it from git, or remove it and set it again with `kplan record --from-tag TAG --from VERSION`.';
    return new KplanError(
      'invalid-record',
      `${file}:${lineCounter.linePos(offset).line} is damaged: ${cause}. ${remedy}`,
    );
  };
  const fail: Fail = (path, cause) => {
    const node = [path, path.slice(0, -1)].map((each) => document.getIn(each, true)).find(isNode);
    throw damaged(node?.range?.[0] ?? 0, cause);
  };
  const [error] = document.errors;
  if (error)
    throw damaged(error.pos[0], error.code === 'DUPLICATE_KEY' ? 'it has a duplicate key' : 'it is not valid YAML');
  let top: unknown;
  try {
    top = document.toJS({ mapAsMap: true });
  } catch (failure) {
    if (!(failure instanceof ReferenceError)) throw failure;
    fail([], 'its aliases cannot be resolved');
  }
  if (!isFields(top) || !/^[1-9]\d*$/.test(String(top.get('version')))) fail(['version'], 'it has no format version');
  if (Number(top.get('version')) > RECORD_VERSION) {
    const cause = `${file} has format version ${Number(top.get('version'))}, and this kplan reads version ${RECORD_VERSION}.`;
    throw new KplanError('newer-format', `${cause} Upgrade kplan.`);
  }
  const clusters = top.get('clusters');
  if (clusters === '') return new Map();
  if (!isFields(clusters)) fail(['clusters'], 'clusters must list each cluster by its name');
  // A name with nothing under it keeps the place of a cluster that is not recorded yet.
  const recorded = [...clusters].filter(([, entry]) => entry !== '' || top.get('version') === '1');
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
