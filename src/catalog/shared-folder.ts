import type { FileTree } from '../model/file-tree.js';
import type { OpenCatalog } from './release.js';
import { findRef, isReleaseTag } from './refs.js';
import { shippedIndex } from './shipped.js';

/** At the root of a repository: the releases that everyone who works in it gets. */
export const SHARED_FOLDER = '.kplan-catalog';

/** The tags that have a file there, in a tree whose paths start at the repository's root. */
export function sharedTags(tree: FileTree): string[] {
  const names = tree.kind(SHARED_FOLDER) === 'directory' ? tree.list(SHARED_FOLDER) : [];
  return names.flatMap((name) => (name.endsWith('.json') ? name.slice(0, -'.json'.length) : [])).filter(isReleaseTag);
}

/** A file for a tag that kplan ships is not even read. */
export async function addSharedReleases(
  catalog: OpenCatalog,
  tree: FileTree,
  tags: readonly string[] = sharedTags(tree),
): Promise<void> {
  for (const tag of tags.filter((each) => !findRef(shippedIndex(), each)))
    catalog.addShared((await import('./shared-release.js')).readSharedRelease(tree, tag));
}
