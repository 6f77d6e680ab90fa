import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { openCatalog } from '../catalog/open.js';
import type { OpenCatalog } from '../catalog/release.js';
import { addSharedReleases } from '../catalog/shared-folder.js';
import { findInventoryRoot, findRoot } from '../repository/files/root.js';
import { WorkTree } from '../repository/files/work-tree.js';

/** The catalog with the releases that the repository keeps: the one around `inventory`, or else around the working folder. */
export async function openRepositoryCatalog(inventory?: string): Promise<OpenCatalog> {
  const catalog = openCatalog();
  const cwd = realpathSync.native(process.cwd());
  const home = findRoot(cwd) ?? cwd;
  const root = inventory === undefined ? home : findInventoryRoot(resolve(inventory), home);
  await addSharedReleases(catalog, new WorkTree(root, root, true));
  return catalog;
}
