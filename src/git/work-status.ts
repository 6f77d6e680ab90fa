import { runGit } from './client.js';
import { type CommitListing, listCommit, type Listing, MODES, NO_COMMIT } from './objects.js';

/** How the work tree differs from HEAD. Paths are from the repository's root. */
export interface WorkStatus {
  /** Undefined before the first commit. */
  head?: string;
  listing: CommitListing;
  /** Edited, added, deleted or untracked. Ignored files and untracked repositories are not among them. */
  changed: ReadonlySet<string>;
  /** The index's. */
  gitlinks: ReadonlyMap<string, string>;
}

export function gitlinksOf(listing: Listing): Map<string, string> {
  const gitlinks = new Map<string, string>();
  for (const [path, { mode, id }] of listing) if (mode === MODES.gitlink) gitlinks.set(path, id);
  return gitlinks;
}

const STATUS = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'];
const FIELDS_BEFORE_PATH: Readonly<Record<string, number>> = { '1': 8, u: 10, '?': 1 };

export async function readWorkStatus(root: string): Promise<WorkStatus> {
  const listed = listCommit(root, 'HEAD');
  // It fails before the first commit, which only the status can tell.
  listed.catch(() => {});
  const rows = (await runGit(root, [...STATUS, '--untracked-files=all', '--ignore-submodules=dirty'])).split('\0');
  const head = /^# branch\.oid ([\da-f]+)$/.exec(rows[0] ?? '')?.[1];
  const listing = head === undefined ? NO_COMMIT : await listed;
  const gitlinks = gitlinksOf(listing);
  const changed = new Set<string>();
  for (const fields of rows.map((row) => row.split(' '))) {
    const skipped = FIELDS_BEFORE_PATH[fields[0] ?? ''];
    const path = fields.slice(skipped).join(' ');
    if (skipped === undefined || path.endsWith('/')) continue;
    changed.add(path);
    if (fields[0] !== '1') continue;
    const [, , , , indexMode, , , indexId = ''] = fields;
    if (indexMode === MODES.gitlink) gitlinks.set(path, indexId);
    else gitlinks.delete(path);
  }
  return { head, listing, changed, gitlinks };
}
