import type { Cache } from './cache.js';

/**
 * The files of a work tree or a commit, or either with edits laid over it.
 *
 * A path is written as the user would type it: relative to the working folder, with forward slashes, and absolute
 * only outside the repository. Symbolic links are followed. Failures are `KplanError`s that name the file.
 */
export interface FileTree {
  /** Shared by trees that differ only in what their files hold. */
  readonly layout?: object;
  /** For what all the overlays on this tree share. */
  readonly cache?: Cache;
  /** The one spelling of a path, which may be absolute or hold `..`. Links are left as they are. */
  locate(path: string): string;
  /** Where a path leads once links are followed: two paths to one file give the same answer. */
  realPath(path: string): string;
  kind(path: string): 'file' | 'directory' | 'missing';
  /** The names in a folder, sorted by code unit. */
  list(folder: string): string[];
  read(path: string): Buffer;
  isExecutable(path: string): boolean;
}
