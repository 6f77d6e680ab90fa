import { isNode, LineCounter } from 'yaml';
import { KplanError } from '../model/errors.js';
import { parseWithinLimits } from '../model/parse-yaml.js';
import { refuseConflictMarkers, withLineFeeds } from '../model/text.js';

// The files that kplan keeps in a repository have a format version and an entry for each cluster. Every scalar is text.

export type Path = readonly (string | number)[];
export type Fail = (path: Path, cause: string) => never;
export type Fields = Map<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return value instanceof Map;
}

/** `errorFor` gets a sentence that names the line and the damage. */
export function openStored(
  text: string,
  file: string,
  newestVersion: number,
  errorFor: (damage: string) => KplanError,
): { version: number; clusters: Fields; fail: Fail } {
  refuseConflictMarkers(text, file);
  const lineCounter = new LineCounter();
  const document = parseWithinLimits(withLineFeeds(text), file, {
    schema: 'failsafe',
    prettyErrors: false,
    lineCounter,
  });
  const damaged = (offset: number, cause: string): KplanError =>
    errorFor(`${file}:${lineCounter.linePos(offset).line} is damaged: ${cause}.`);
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
  const version = Number(top.get('version'));
  if (version > newestVersion)
    throw new KplanError(
      'newer-format',
      `${file} has format version ${version}, and this kplan reads version ${newestVersion}. Upgrade kplan.`,
    );
  const clusters = top.get('clusters') === '' ? new Map<string, unknown>() : top.get('clusters');
  if (!isFields(clusters)) fail(['clusters'], 'clusters must list each cluster by its name');
  return { version, clusters, fail };
}
