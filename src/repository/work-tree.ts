import { readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { LIMITS, overLimit } from '../ansible/limits.js';
import { KplanError, messageOf } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied',
  ELOOP: 'its symbolic links form a loop',
  ENOENT: 'it does not exist',
};

function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

function unreadable(path: string, error: unknown): KplanError {
  const cause = CAUSES[errorCode(error)] ?? messageOf(error);
  return new KplanError('unreadable-file', `${path} cannot be read: ${cause}. Mend that, then try again.`);
}

/** The one spelling of a path: from the working folder inside the repository, and absolute outside it. */
export function locatePath(path: string, cwd: string, root: string): string {
  const absolute = resolve(cwd, path);
  const fromRoot = relative(root, absolute);
  const outside = fromRoot === '..' || fromRoot.startsWith(`..${sep}`) || isAbsolute(fromRoot);
  return (outside ? absolute : relative(cwd, absolute) || '.').replaceAll(sep, '/');
}

/** The files on disk. Each is read once, so a command sees one consistent version and can tell when it changed. */
export class WorkTree implements FileTree {
  readonly #cwd: string;
  readonly #root: string;
  readonly #contents = new Map<string, Buffer>();
  readonly #stats = new Map<string, Stats | undefined>();
  readonly #listings = new Map<string, string[]>();
  readonly #realPaths = new Map<string, string>();

  constructor(cwd: string, root: string = cwd) {
    this.#cwd = cwd;
    this.#root = root;
  }

  locate(path: string): string {
    return locatePath(path, this.#cwd, this.#root);
  }

  realPath(path: string): string {
    let real = this.#realPaths.get(path);
    if (real === undefined) {
      const absolute = resolve(this.#cwd, path);
      real = this.locate(
        this.#stat(path) ? realpathSync.native(absolute) : join(this.realPath(dirname(absolute)), basename(absolute)),
      );
      this.#realPaths.set(path, real);
    }
    return real;
  }

  kind(path: string): 'file' | 'directory' | 'missing' {
    const stats = this.#stat(path);
    // A pipe or a device would block a read for ever.
    return stats?.isDirectory() ? 'directory' : stats?.isFile() ? 'file' : 'missing';
  }

  list(folder: string): string[] {
    let names = this.#listings.get(folder);
    if (!names) {
      names = this.#attempt(folder, (absolute) => readdirSync(absolute).sort());
      this.#listings.set(folder, names);
    }
    return names;
  }

  read(path: string): Buffer {
    const real = this.realPath(path);
    let bytes = this.#contents.get(real);
    if (!bytes) {
      const stats = this.#stat(path);
      if (stats && !stats.isFile()) throw unreadable(path, 'it is not a regular file');
      if (stats && stats.size > LIMITS.fileBytes) throw overLimit(path, 'is larger than 64 MiB');
      bytes = this.#attempt(path, (absolute) => readFileSync(absolute));
      this.#contents.set(real, bytes);
    }
    return bytes;
  }

  isExecutable(path: string): boolean {
    return ((this.#stat(path)?.mode ?? 0) & 0o111) !== 0;
  }

  #stat(path: string): Stats | undefined {
    if (this.#stats.has(path)) return this.#stats.get(path);
    let stats: Stats | undefined;
    try {
      stats = statSync(resolve(this.#cwd, path), { throwIfNoEntry: false });
    } catch (error) {
      if (!['ENOTDIR', 'ENAMETOOLONG'].includes(errorCode(error))) throw unreadable(path, error);
    }
    this.#stats.set(path, stats);
    return stats;
  }

  #attempt<T>(path: string, read: (absolute: string) => T): T {
    try {
      return read(resolve(this.#cwd, path));
    } catch (error) {
      throw unreadable(path, error);
    }
  }
}
