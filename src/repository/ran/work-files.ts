import { readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { maskFile } from '../../ansible/masking.js';
import { type GitEntry, type Listing, MODES } from '../../git/objects.js';
import { hashFiles, objectId } from '../../git/trees.js';
import { sniffText } from '../files/paths.js';
import { pathOf, pathsBelow, type Present } from './inputs.js';

/** An editor's leftovers and a file with a password are no inventory, and nothing of them may reach the record. */
function holdsVariables({ tree }: Present, path: string): boolean {
  const name = posix.basename(path);
  if (name.startsWith('.')) return false;
  return (
    /\.(?:ya?ml|json)$/.test(name) ||
    (!name.includes('.') && /^(?:\w+ *:|\$ANSIBLE_VAULT;)/m.test(sniffText(tree, path)))
  );
}

export function committedFiles(present: Present, listing: Listing, root: string): Map<string, GitEntry> {
  return new Map(pathsBelow(present, listing, root).map((key) => [key, listing.get(key)!]));
}

/** The files at or below `root`, as a commit of the work tree would have them. */
export async function workFiles(present: Present, root: string): Promise<Map<string, GitEntry>> {
  const { place, tree, listing, changed, commit } = present;
  const files = committedFiles(present, listing, root);
  const edited: string[] = [];
  for (const key of pathsBelow(present, changed, root)) {
    const path = pathOf(present, key);
    if (tree.isLink(path))
      files.set(key, { mode: MODES.link, id: objectId('blob', readlinkSync(join(place.root, key), 'buffer'), commit) });
    else if (tree.kind(path) === 'missing') files.delete(key);
    else if (tree.kind(path) === 'file' && (key === root || holdsVariables(present, path))) edited.push(key);
  }
  for (const [at, id] of (await hashFiles(place.root, edited)).entries()) {
    const key = edited[at]!;
    files.set(key, { mode: tree.isExecutable(pathOf(present, key)) ? MODES.executable : MODES.file, id });
  }
  return files;
}

/** Stands for a file in all but its secrets, so that none can be guessed from it. `like` is any id of the repository. */
export function maskedId(content: Buffer, file: string, like: string): string {
  return objectId('blob', Buffer.from(maskFile(content.toString(), file)), like);
}
