import { readBlobs, runGit } from './client.js';

export const MODES = {
  file: '100644',
  executable: '100755',
  link: '120000',
  gitlink: '160000',
  folder: '040000',
} as const;

export interface GitEntry {
  mode: string;
  id: string;
}

/** Every file, link and gitlink of a commit, by its path from the repository's root. */
export type Listing = ReadonlyMap<string, GitEntry>;

/** With the object id of each folder. */
export type CommitListing = Listing & { folders: Listing };

export const NO_COMMIT: CommitListing = Object.assign(new Map(), { folders: new Map() });

/** git checks out no such path, but a commit or a record can be crafted to hold one. */
export function isSafePath(path: string): boolean {
  return !/(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)/.test(path);
}

/** `commit` is an object id or `HEAD`, never text from the user. */
export async function listCommit(root: string, commit: string): Promise<CommitListing> {
  const [listing, folders] = [new Map<string, GitEntry>(), new Map<string, GitEntry>()];
  for (const row of (await runGit(root, ['ls-tree', '-r', '-t', '-z', '--full-tree', commit])).split('\0')) {
    const tab = row.indexOf('\t');
    const [mode, path] = [row.slice(0, 6), row.slice(tab + 1)];
    if (tab === -1 || !isSafePath(path)) continue;
    (mode === MODES.folder ? folders : listing).set(path, { mode, id: row.slice(row.indexOf(' ', 7) + 1, tab) });
  }
  return Object.assign(listing, { folders });
}

export function differingPaths(before: Listing, after: Listing): string[] {
  const paths: string[] = [];
  for (const [path, { id, mode }] of before) {
    const other = after.get(path);
    if (other?.id !== id || other.mode !== mode) paths.push(path);
  }
  for (const path of after.keys()) if (!before.has(path)) paths.push(path);
  return paths;
}

/** A repository's file contents by object id. One id always gives the same Buffer, whichever commit holds it. */
export class Blobs {
  readonly #root: string;
  readonly #contents = new Map<string, Buffer>();
  readonly #lacking = new Set<string>();

  constructor(root: string) {
    this.#root = root;
  }

  has(id: string): boolean {
    return this.#contents.has(id);
  }

  /** Undefined for an object that the clone lacks. */
  get(id: string): Buffer | undefined {
    this.fetch([id]);
    return this.#contents.get(id);
  }

  /** Reads with one process whatever has not been read yet. */
  fetch(ids: readonly string[]): void {
    const wanted = [...new Set(ids)].filter((id) => !this.#contents.has(id) && !this.#lacking.has(id));
    for (const [id, bytes] of readBlobs(this.#root, wanted)) this.#contents.set(id, bytes);
    for (const id of wanted) if (!this.#contents.has(id)) this.#lacking.add(id);
  }

  /** Keeps content that git need not have. */
  add(id: string, bytes: Buffer): void {
    this.#contents.set(id, bytes);
  }
}
