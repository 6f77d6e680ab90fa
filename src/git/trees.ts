import { createHash } from 'node:crypto';
import { groupBy } from '../model/collections.js';
import { tooMany } from '../model/limits.js';
import { runGit } from './client.js';
import { type Blobs, type GitEntry, isSafePath, type Listing, MODES } from './objects.js';

// git's objects by their content, which a squash or a rebase keeps.

/** `like` is any id of the repository. Its length tells the hash function. */
export function objectId(type: 'blob' | 'tree', content: Buffer, like: string = ''): string {
  return createHash(like.length > 40 ? 'sha256' : 'sha1')
    .update(`${type} ${content.length}\0`)
    .update(content)
    .digest('hex');
}

/** The entry that git would make of the file or folder `root` with these files. Undefined where there is none. */
export function entryOf(root: string, files: Listing): GitEntry | undefined {
  if (files.size === 0 || files.has(root)) return files.get(root);
  const children = groupBy(files, ([path]) => path.slice(root.length + 1).split('/', 1)[0]!);
  const rows = [...children].map(([name, below]) => {
    const { mode, id } = entryOf(`${root}/${name}`, new Map(below))!;
    // git sorts a folder as if its name ended in a slash.
    const order = Buffer.from(mode === MODES.folder ? `${name}/` : name);
    return { order, id, bytes: Buffer.concat([Buffer.from(`${Number(mode)} ${name}\0`), Buffer.from(id, 'hex')]) };
  });
  const content = Buffer.concat(rows.sort((a, b) => a.order.compare(b.order)).map(({ bytes }) => bytes));
  return { mode: MODES.folder, id: objectId('tree', content, rows[0]?.id) };
}

function childrenOf(folder: string, content: Buffer, idBytes: number): [string, GitEntry][] {
  const children: [string, GitEntry][] = [];
  for (let at = 0, end = content.indexOf(0); end !== -1; at = end + 1 + idBytes, end = content.indexOf(0, at)) {
    const [, mode, name = ''] = /^(\d{5,6}) ([^/]+)$/s.exec(content.toString('utf8', at, end)) ?? [];
    const id = content.toString('hex', end + 1, end + 1 + idBytes);
    if (mode !== undefined && isSafePath(name))
      children.push([`${folder}/${name}`, { mode: mode.padStart(6, '0'), id }]);
  }
  return children;
}

const MOST_ENTRIES = 1_000_000;

/** The files of these entries, with one process for each level of folders. `isWhole` is false where the clone lacks one. */
export function listEntries(
  blobs: Blobs,
  entries: Iterable<[string, GitEntry]>,
): { files: Map<string, GitEntry>; isWhole: boolean } {
  const files = new Map<string, GitEntry>();
  let [isWhole, count] = [true, 0];
  for (let level = [...entries]; level.length > 0;) {
    const folders = level.filter(([, { mode }]) => mode === MODES.folder);
    for (const [path, entry] of level) if (entry.mode !== MODES.folder) files.set(path, entry);
    blobs.fetch(folders.map(([, { id }]) => id));
    level = folders.flatMap(([path, { id }]) => {
      const content = blobs.get(id);
      const children = content ? childrenOf(path, content, id.length / 2) : [];
      if ((count += children.length) > MOST_ENTRIES) throw tooMany(path, MOST_ENTRIES, 'files');
      isWhole &&= content !== undefined;
      return children;
    });
  }
  return { files, isWhole };
}

/** The ids that files of the work tree would get in a commit, after git's filters. Nothing is written. */
export async function hashFiles(root: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = paths.map((path) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('');
  return (await runGit(root, ['hash-object', '--stdin-paths'], { input })).trim().split('\n');
}

/** The ids that a file has had on the way to a commit, newest first. */
export async function versionsOf(root: string, commit: string, path: string): Promise<string[]> {
  const log = await runGit(root, [
    '--literal-pathspecs',
    'log',
    '--format=',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--no-show-signature',
    '--root',
    '-m',
    commit,
    '--',
    path,
  ]);
  return [...log.matchAll(/^:\d+ 10\d+ \w+ (\w+) /gm)].map(([, id]) => id!);
}

/** Puts content among this clone's objects. No commit refers to it, so it is never pushed, and git removes it in time. */
export async function keepBlob(root: string, text: string): Promise<void> {
  await runGit(root, ['hash-object', '-w', '--no-filters', '--stdin'], { input: text });
}
