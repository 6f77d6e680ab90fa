import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asKplanError, KplanError } from '../model/errors.js';
import { isGitDirectory, unreadableRelease } from './checkout.js';
import type { SourceTree } from './extract/source-tree.js';
import { GitSource } from './git-source.js';
import type { OpenCatalog, Release } from './release.js';
import { folderSnapshot } from './vendored.js';

/** Where the files of a release were found. */
export interface FoundRelease {
  /** Absolute. */
  folder: string;
  /** Undefined where the folder's own files are the release. They are then read as they are, with their local changes. */
  commit?: string;
}

async function holds(folder: string, release: Release, catalog: OpenCatalog): Promise<boolean> {
  if (!existsSync(join(folder, 'upgrade-cluster.yml'))) return false;
  const head = isGitDirectory(folder) ? await new GitSource(folder).resolve('HEAD') : undefined;
  if (head === release.commit) return true;
  // A tag and its branch often have the same tables, and differ by the very fixes that matter.
  if (catalog.refs.some(({ commit, released, branch }) => commit === head && (released || branch))) return false;
  const held = await catalog.readFolder(folder).catch(asKplanError);
  return !(held instanceof KplanError) && (held.tag === release.tag || held.fingerprint === release.fingerprint);
}

/** Looks in each folder in turn, for the release itself and then among git's objects. It checks nothing out. */
export async function findRelease(
  release: Release,
  folders: readonly string[],
  catalog: OpenCatalog,
  commits: readonly string[] = [release.commit, release.tag],
): Promise<FoundRelease | undefined> {
  for (const folder of new Set(folders.map((each) => resolve(each)).filter((each) => existsSync(each)))) {
    if (commits.includes(release.commit) && (await holds(folder, release, catalog))) return { folder };
    for (const ref of isGitDirectory(folder) ? commits : []) {
      const commit = await new GitSource(folder).resolve(ref);
      if (commit !== undefined) return { folder, commit };
    }
  }
  return undefined;
}

/** The files from which tables are read. */
export async function sourceTreeOf({ folder, commit }: FoundRelease): Promise<SourceTree> {
  try {
    return commit === undefined ? folderSnapshot(folder) : await new GitSource(folder).snapshot(commit);
  } catch (error) {
    throw unreadableRelease(commit === undefined ? folder : `${commit} in ${folder}`, error);
  }
}
