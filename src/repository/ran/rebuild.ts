import { maskFile } from '../../ansible/masking.js';
import type { Blobs } from '../../git/objects.js';
import { differingPaths, type GitEntry, type Listing, MODES } from '../../git/objects.js';
import { entryOf, listEntries, objectId, versionsOf } from '../../git/trees.js';
import { groupBy } from '../../model/collections.js';
import { STARS } from '../../model/secret-shapes.js';
import { CommitTree } from '../files/commit-tree.js';
import { coverage } from '../files/files.js';
import { isWithin } from '../files/paths.js';
import type { RecordedInventory, RecordEntry } from '../record/record-entry.js';
import {
  committedAt,
  isAsRecorded,
  NONE,
  pathOf,
  pathsBelow,
  type Present,
  readEntryText,
  spellEntry,
} from './inputs.js';
import { applyLineEdits } from './line-edits.js';
import { committedFiles, maskedId, workFiles } from './work-files.js';

// Puts the files that ran together again, from git's objects and the record.

function added(blobs: Blobs, text: string, like: GitEntry): GitEntry {
  const content = Buffer.from(text);
  const id = objectId('blob', content, like.id);
  blobs.add(id, content);
  return { mode: like.mode, id };
}

/** A masked text with its secrets from the same lines of the present one. Undefined where that has lost such a line. */
function withSecretsOf(present: string, masked: string, file: string): string | undefined {
  const stars = maskFile(present, file).split('\n');
  const byMasked = groupBy(present.split('\n').entries(), ([at]) => stars[at]);
  const lines = masked.split('\n').map((line) => (line.includes(STARS) ? byMasked.get(line)?.shift()?.[1] : line));
  return lines.includes(undefined) ? undefined : lines.join('\n');
}

/** The first version after `base` that is the one which ran in all but its secrets. */
async function findMasked(
  present: Present,
  key: string,
  id: string,
  base: GitEntry | undefined,
  now: GitEntry | undefined,
): Promise<GitEntry | undefined> {
  const { place, commit, blobs, tree } = present;
  const all = commit === undefined ? [] : await versionsOf(place.root, commit, key);
  const later = base && all.includes(base.id) ? all.slice(0, all.indexOf(base.id)) : all;
  blobs.fetch([id, ...later]);
  const found = later.findLast((each) => blobs.has(each) && maskedId(blobs.get(each)!, key, id) === id);
  if (found !== undefined) return { mode: MODES.file, id: found };
  const content = now && tree.read(pathOf(present, key));
  if (content && maskedId(content, key, id) === id) return now;
  const text = content && blobs.has(id) ? withSecretsOf(content.toString(), blobs.get(id)!.toString(), key) : undefined;
  return text === undefined ? undefined : added(blobs, text, { mode: MODES.file, id });
}

function withLineEdits(
  { blobs, commit = '' }: Present,
  base: GitEntry | undefined,
  edits: string,
): GitEntry | undefined {
  const earlier = base ? blobs.get(base.id)?.toString() : '';
  return earlier === undefined
    ? undefined
    : added(blobs, applyLineEdits(earlier, edits), base ?? { mode: MODES.file, id: commit });
}

async function fromBase(
  present: Present,
  { bases, edits = {} }: RecordedInventory,
  root: string,
  now: Listing,
): Promise<Listing | undefined> {
  if (bases?.[root] === undefined) return undefined;
  const base = readEntryText(bases[root]);
  const { files, isWhole } = listEntries(present.blobs, base ? [[root, base]] : []);
  if (!isWhole) return undefined;
  for (const [key, edit] of Object.entries(edits).filter(([each]) => isWithin(each, root))) {
    const earlier = files.get(key);
    files.delete(key);
    if (edit === 'removed') continue;
    const file = edit.startsWith('masked:')
      ? await findMasked(present, key, edit.slice('masked:'.length), earlier, now.get(key))
      : edit.startsWith('@')
        ? withLineEdits(present, earlier, edit)
        : readEntryText(edit);
    if (!file) return undefined;
    files.set(key, file);
  }
  return files;
}

/** Whether the content of each file can be had, from git or from the present file. */
function isAtHand({ blobs }: Present, files: Listing, now: Listing): boolean {
  const others = [...files].filter(([key, { id, mode }]) => now.get(key)?.id !== id || mode === MODES.link);
  blobs.fetch(others.map(([, { id }]) => id));
  return others.every(([key, { id }]) => blobs.has(id) || now.get(key)?.id === id);
}

interface Rebuilt {
  files: Listing;
  /** The paths at which the present differs from them. */
  differing: string[];
}

/** The files that ran at or below `root`. Undefined where they cannot be had. */
async function rebuildRoot(present: Present, recorded: RecordedInventory, root: string): Promise<Rebuilt | undefined> {
  const { listing, changed, blobs } = present;
  const committed = committedFiles(present, listing, root);
  // Its links must lead to the files that ran, so it is listed too.
  if (isAsRecorded(present, recorded, root)) return { files: committed, differing: [] };
  const dirty = pathsBelow(present, changed, root);
  const text = recorded.objects[root];
  const object = text === undefined ? undefined : readEntryText(text);
  const inGit = listEntries(blobs, object ? [[root, object]] : []);

  if (
    text !== NONE &&
    inGit.isWhole &&
    isAtHand(
      present,
      inGit.files,
      new Map([...committed].filter(([key, { mode }]) => !changed.has(key) || mode === MODES.gitlink)),
    )
  )
    return { files: inGit.files, differing: [...differingPaths(inGit.files, committed), ...dirty] };

  const now = await workFiles(present, root);
  const files = spellEntry(entryOf(root, now)) === text ? now : await fromBase(present, recorded, root, now);
  if (!files || !isAtHand(present, files, now)) return undefined;
  // A link that is not committed is known only to the disk.
  const listed = [...files].filter(([, { id, mode }]) => mode !== MODES.link || blobs.has(id));
  return { files: new Map(listed), differing: differingPaths(files, now) };
}

/** A fleet's changed folders are read with a few processes in all, and not with a few for each cluster. */
function readAhead({ blobs, listing, changed }: Present, record: ReadonlyMap<string, RecordEntry>): void {
  const entries = [...record.values()].flatMap(({ inventory }) => Object.entries(inventory?.objects ?? {}));
  const isDirty = coverage(() => changed);
  const moved = entries.flatMap(([root, text]): [string, GitEntry][] => {
    const object = readEntryText(text);
    return object && (isDirty(root) || committedAt(listing, root)?.id !== object.id) ? [[root, object]] : [];
  });
  const { files } = listEntries(blobs, moved);
  blobs.fetch([...files].flatMap(([key, { id }]) => (changed.has(key) || listing.get(key)?.id !== id ? id : [])));
}

/** The present, with what ran at `roots`. Where something cannot be had, those roots. */
export async function rebuildTree(
  present: Present,
  recorded: RecordedInventory,
  roots: readonly string[],
  record: ReadonlyMap<string, RecordEntry>,
): Promise<CommitTree | string[]> {
  const { place, tree, blobs, cache } = present;
  const asked = cache.get(record, 'clusters rebuilt', () => ({ count: 0 }));
  if (++asked.count === 2) readAhead(present, record);
  const rebuilt: (Rebuilt | undefined)[] = [];
  for (const root of roots) rebuilt.push(await rebuildRoot(present, recorded, root));
  const lost = roots.filter((_, at) => !rebuilt[at]);
  if (lost.length > 0) return lost;
  const listing = new Map(rebuilt.flatMap((each) => [...each!.files]));
  return new CommitTree(place, listing, blobs, { tree, changed: new Set(rebuilt.flatMap((each) => each!.differing)) });
}
