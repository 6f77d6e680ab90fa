import { isUtf8 } from 'node:buffer';
import { maskFile } from '../../ansible/masking.js';
import { isVault } from '../../ansible/vault.js';
import type { Blobs } from '../../git/objects.js';
import { type CommitListing, differingPaths, type GitEntry, listCommit, MODES } from '../../git/objects.js';
import { findForkPoint } from '../../git/refs.js';
import { entryOf, keepBlob, objectId } from '../../git/trees.js';
import type { ClusterView } from '../cluster.js';
import { fromRoot, isWithin } from '../files/paths.js';
import type { RecordedInventory } from '../record/record-entry.js';
import { committedAt, NONE, pathOf, pathsBelow, type Present, rootsOf, spellEntry, spellExtraVars } from './inputs.js';
import { lineEdits } from './line-edits.js';
import { committedFiles, maskedId, workFiles } from './work-files.js';

/** More than this would swell the record, and the folder's own id then has to do. */
const MOST_EDITS = 200;
const LONGEST_EDIT = 2000;

function secretLines(text: string, file: string): string[] {
  const masked = maskFile(text, file).split('\n');
  return isVault(text) ? [] : text.split('\n').filter((line, at) => line !== masked[at]);
}

function holdsNewSecret(content: Buffer, earlier: Buffer | undefined, file: string): boolean {
  const known = new Set(earlier?.toString().split('\n'));
  return secretLines(content.toString(), file).some((line) => !known.has(line));
}

async function plainEdits(earlier: Buffer, content: Buffer, file: string): Promise<string | undefined> {
  if (!isUtf8(earlier) || !isUtf8(content) || holdsNewSecret(content, earlier, file)) return undefined;
  const edits = await lineEdits(earlier.toString(), content.toString());
  return edits && edits.length <= LONGEST_EDIT ? edits : undefined;
}

function isFile({ mode }: GitEntry): boolean {
  return mode === MODES.file || mode === MODES.executable;
}

/** Empty for a file that is not there. */
function contentOf(blobs: Blobs, file: GitEntry | undefined): Buffer | undefined {
  return file ? (isFile(file) ? blobs.get(file.id) : undefined) : Buffer.alloc(0);
}

/** How a file that ran can be had from `base`, its version on the main branch. */
async function describeFile(
  present: Present,
  key: string,
  file: GitEntry | undefined,
  base: GitEntry | undefined,
): Promise<string> {
  if (!file) return 'removed';
  const { blobs, listing, tree } = present;

  const committed = listing.get(key);
  const content = isFile(file) && (committed?.id === file.id ? blobs.get(file.id) : tree.read(pathOf(present, key)));
  if (!content) return spellEntry(file);
  const isAsInGit = objectId('blob', content, file.id) === file.id;
  // A filter, such as git-crypt, keeps the whole text out of git. Other line ends do not.
  if (!isAsInGit && !content.includes('\r')) return spellEntry(file);
  if (committed?.id !== file.id && holdsNewSecret(content, committed && blobs.get(committed.id), key))
    return `masked:${maskedId(content, key, file.id)}`;
  // The text of a file that git does not track may be meant to stay out of it.
  const earlier = committed && isAsInGit ? contentOf(blobs, base) : undefined;
  return (earlier && (await plainEdits(earlier, content, key))) || spellEntry(file);
}

/** A file that the record cannot spell out may be edited again before it is committed. This clone keeps it, without secrets. */
export async function keepUncommitted(present: Present, { edits = {} }: RecordedInventory): Promise<void> {
  for (const [key, edit] of Object.entries(edits)) {
    const [kind, id = ''] = edit.split(':');
    if (!present.changed.has(key) || (kind !== 'blob' && kind !== 'masked')) continue;
    const content = present.tree.read(pathOf(present, key)).toString();
    const text = kind === 'masked' ? maskFile(content, key) : content;
    if (objectId('blob', Buffer.from(text), id) === id) await keepBlob(present.place.root, text);
  }
}

async function mainBranchOf({ place, commit, listing }: Present): Promise<CommitListing> {
  const forkPoint = commit && (await findForkPoint(place.root));
  return forkPoint && forkPoint !== commit ? listCommit(place.root, forkPoint) : listing;
}

function unlessEmpty<Whole extends object>(whole: Whole): Whole | undefined {
  return Object.keys(whole).length > 0 ? whole : undefined;
}

/** What the record keeps of a view's inventory. It depends on no secret that git does not hold already. */
export async function noteInventory(present: Present, view: ClusterView): Promise<RecordedInventory> {
  const { place, listing, changed, cache } = present;
  const main = await cache.get(listing, 'main branch', () => mainBranchOf(present));
  const objects: Record<string, string> = {};
  const bases: Record<string, string> = {};
  const edits: Record<string, string> = {};
  for (const root of rootsOf(present, view)) {
    const base = spellEntry(committedAt(main, root));
    objects[root] = spellEntry(committedAt(listing, root));
    if (objects[root] === base && pathsBelow(present, changed, root).length === 0) continue;
    const [files, earlier] = [await workFiles(present, root), committedFiles(present, main, root)];
    const own: [string, string][] = [];
    for (const key of differingPaths(earlier, files))
      own.push([key, await describeFile(present, key, files.get(key), earlier.get(key))]);
    const isSecret = own.some(([, edit]) => edit.startsWith('masked:'));
    objects[root] = isSecret ? NONE : spellEntry(entryOf(root, files));
    if (files.size === 0) delete objects[root];
    if (files.size === 0 || own.length === 0 || (own.length > MOST_EDITS && !isSecret)) continue;
    bases[root] = base;
    Object.assign(edits, Object.fromEntries(own));
  }
  const sources = view.inventory.sources.map((source) => fromRoot(source, place));
  const isHeld = (key: string | undefined): key is string =>
    key !== undefined && Object.keys(objects).some((root) => isWithin(root, key) || isWithin(key, root));
  return {
    sources: sources.every(isHeld) ? sources.map((key) => key || '.') : undefined,
    extraVars: unlessEmpty(spellExtraVars(view.inventory.extraVars, place).map(([text]) => text)),
    objects,
    bases: unlessEmpty(bases),
    edits: unlessEmpty(edits),
  };
}
