import { lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sharedFiles } from '../../catalog/shared-release.js';
import { SHARED_FOLDER } from '../../catalog/shared-folder.js';
import { findRef } from '../../catalog/refs.js';
import { shippedIndex } from '../../catalog/shipped.js';
import { readStored } from '../../catalog/store.js';
import { KplanError, messageOf } from '../../model/errors.js';
import { compareVersions } from '../../model/version.js';
import { replaceFile } from '../../model/write-file.js';
import { findRoot } from '../../repository/files/root.js';

/** Where `--save` writes. It is asked before anything is fetched. */
export function rootToSaveIn(cwd: string): string {
  const root = findRoot(cwd);
  if (root === undefined)
    throw new KplanError(
      'not-a-repository',
      `${cwd} is in no repository. Run --save in the one that has your inventories.`,
    );
  const folder = join(root, SHARED_FOLDER);
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new KplanError('unwritable-catalog', `${folder} is a file or a link, and has to be a folder.`);
  return root;
}

/** Copies synced tags into the repository, and removes those that kplan has shipped since. */
export function saveReleases(
  root: string,
  dataFolder: string,
  tags: readonly string[],
): { folder: string; tags: string[] } {
  const folder = join(root, SHARED_FOLDER);
  const isOwn = (tag: string): boolean => findRef(shippedIndex(), tag) !== undefined;
  const saved = tags.filter((tag) => !isOwn(tag)).sort(compareVersions);
  const files = saved.flatMap((tag) => [...sharedFiles(readStored(dataFolder, tag))]);
  try {
    mkdirSync(folder, { recursive: true });
    for (const [path, content] of files) {
      // A link that a pull request left there would be written through.
      if (lstatSync(join(root, path), { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(join(root, path));
      replaceFile(join(root, path), content);
    }
    for (const name of readdirSync(folder)) {
      const tag = /^(v\d+\.\d+\.\d+)\.(?:json|effects\.br)$/.exec(name)?.[1];
      if (tag !== undefined && isOwn(tag)) rmSync(join(folder, name));
    }
  } catch (error) {
    throw new KplanError(
      'unwritable-catalog',
      `${folder} cannot be written: ${messageOf(error)}. Make room or allow it.`,
    );
  }
  return { folder, tags: saved };
}
