import { lstatSync, readdirSync, readFileSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Cache } from '../../model/cache.js';
import { LIMITS, tooLarge } from '../../model/limits.js';
import { KplanError, systemCode, unreadable } from '../../model/errors.js';
import { fromRoot, locatePath, under, type Place, type RepositoryTree } from './paths.js';

/** Far more than one cluster has, and far less than a large fleet. */
const MOST_KEPT_BYTES = LIMITS.fileBytes;

export function leadsOutside(path: string): KplanError {
  const remedy = 'Commit the file itself, or link to one in the repository.';
  return new KplanError('unreadable-file', `${path} leads out of the repository, so it is not read. ${remedy}`);
}

/** The files on disk. Each is read once, so a command sees one consistent version and can tell when it changed. */
export class WorkTree implements RepositoryTree {
  readonly cache: Cache = new Cache();
  readonly #place: Place;
  readonly #confined: boolean;
  readonly #contents = new Map<string, Buffer>();
  #keptBytes = 0;
  readonly #stats = new Map<string, Stats | undefined>();
  readonly #listed = new Map<string, Dirent>();
  readonly #listings = new Map<string, string[]>();
  readonly #realPaths = new Map<string, string>();

  /** A `confined` tree refuses every path that leads out of `root` or into git's own folder. */
  constructor(cwd: string, root: string = cwd, confined: boolean = false) {
    this.#place = { cwd, root };
    this.#confined = confined;
  }

  locate(path: string): string {
    return locatePath(path, this.#place);
  }

  realPath(path: string): string {
    let real = this.#realPaths.get(path);
    if (real === undefined) this.#realPaths.set(path, (real = this.#follow(path)));
    return real;
  }

  #follow(path: string): string {
    // A listing has already told that most paths are no links, which spares a fleet thousands of system calls.
    if (this.#listed.get(path)?.isFile()) return under(this, this.realPath(dirname(path)), basename(path));
    const absolute = resolve(this.#place.cwd, path);
    return this.locate(
      this.#stat(path) ? realpathSync.native(absolute) : join(this.realPath(dirname(absolute)), basename(absolute)),
    );
  }

  kind(path: string): 'file' | 'directory' | 'missing' {
    const listed = this.#listed.get(path);
    const entry = listed && !listed.isSymbolicLink() ? listed : this.#confinedStat(path);
    // A pipe or a device would block a read for ever.
    return entry?.isDirectory() ? 'directory' : entry?.isFile() ? 'file' : 'missing';
  }

  list(folder: string): string[] {
    let names = this.#listings.get(folder);
    if (!names) {
      if (this.#confined) this.#confinedStat(folder);
      const entries = this.#attempt(folder, (absolute) => readdirSync(absolute, { withFileTypes: true }));
      for (const entry of entries) this.#listed.set(under(this, folder, entry.name), entry);
      names = entries.map((entry) => entry.name).sort();
      this.#listings.set(folder, names);
    }
    return names;
  }

  read(path: string): Buffer {
    const real = this.realPath(path);
    let bytes = this.#contents.get(real);
    if (!bytes) {
      const stats = this.#confinedStat(path);
      if (stats && !stats.isFile()) throw unreadable(path, 'it is not a regular file');
      if (stats && stats.size > LIMITS.fileBytes) throw tooLarge(path, LIMITS.fileBytes);
      bytes = this.#attempt(path, (absolute) => readFileSync(absolute));
      if ((this.#keptBytes += bytes.length) > MOST_KEPT_BYTES) {
        this.#contents.clear();
        this.#keptBytes = bytes.length;
      }
      this.#contents.set(real, bytes);
    }
    return bytes;
  }

  isExecutable(path: string): boolean {
    return ((this.#confinedStat(path)?.mode ?? 0) & 0o111) !== 0;
  }

  isLink(path: string): boolean {
    const entry = this.#listed.get(path) ?? this.#ask(path, lstatSync);
    return entry?.isSymbolicLink() ?? false;
  }

  prefetch(): void {}

  #confinedStat(path: string): Stats | undefined {
    const stats = this.#stat(path);
    if (!stats || !this.#confined) return stats;
    const inside = fromRoot(this.realPath(path), this.#place);
    if (inside === undefined || /(?:^|\/)\.git\//.test(`${inside}/`)) throw leadsOutside(path);
    return stats;
  }

  #stat(path: string): Stats | undefined {
    if (!this.#stats.has(path)) this.#stats.set(path, this.#ask(path, statSync));
    return this.#stats.get(path);
  }

  #ask(path: string, stat: typeof statSync): Stats | undefined {
    try {
      return stat(resolve(this.#place.cwd, path), { throwIfNoEntry: false });
    } catch (error) {
      if (!['ENOTDIR', 'ENAMETOOLONG'].includes(systemCode(error))) throw unreadable(path, error);
      return undefined;
    }
  }

  #attempt<T>(path: string, read: (absolute: string) => T): T {
    try {
      return read(resolve(this.#place.cwd, path));
    } catch (error) {
      throw unreadable(path, error);
    }
  }
}
