import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { KplanError, messageOf } from '../model/errors.js';
import { compareVersions } from '../model/version.js';
import { extractTables, galaxyVersion, type ReleaseTables } from './extract/extract.js';
import type { SourceTree } from './extract/source-tree.js';
import { GitSource } from './git-source.js';
import { findOpenBugs } from './open-bugs.js';
import { placeByContent, placeInHistory } from './placement.js';
import { findRef, isSupportedTag, OLDEST_TAG, placeOfTag } from './refs.js';
import type { IndexEntry, OpenCatalog, Release } from './release.js';
import { isShipped, shippedIndex } from './shipped.js';

export interface UnreadableTag {
  tag: string;
  why: string;
}

export function isGitDirectory(folder: string): boolean {
  return existsSync(join(folder, '.git')) || ['HEAD', 'objects'].every((name) => existsSync(join(folder, name)));
}

export function unreadableRelease(name: string, error: unknown): KplanError {
  if (error instanceof KplanError && error.code === 'missing-program') return error;
  const cause = messageOf(error).replace(/\.$/, '');
  return new KplanError('unreadable-release', `${name} cannot be read as a Kubespray release: ${cause}.`);
}

async function readTables(source: GitSource, name: string, commit: string): Promise<[ReleaseTables, SourceTree]> {
  try {
    const snapshot = await source.snapshot(commit);
    return [extractTables(snapshot), snapshot];
  } catch (error) {
    throw unreadableRelease(name, error);
  }
}

/** The hazards speak for the commits that kplan ships. Any other is asked which of their fixes it has. */
async function readFixes(
  source: GitSource,
  commit: string,
  line: string,
  tree: SourceTree,
): Promise<Pick<Release, 'commitsSinceTag' | 'openBugs'>> {
  if (isShipped(commit)) return {};
  const log = await source.log(
    commit,
    shippedIndex().flatMap((ref) => (ref.released ? ref.commit : [])),
  );
  return {
    commitsSinceTag: log.map(({ id }) => id.slice(0, 9)).sort(),
    openBugs: findOpenBugs(
      tree,
      line,
      log.map(({ subject }) => subject),
    ),
  };
}

async function readTag(source: GitSource, tag: string, commit: string): Promise<Release> {
  const [[tables, tree], date] = await Promise.all([readTables(source, tag, commit), source.dateOf(commit)]);
  const place = placeOfTag(tag);
  return {
    tag,
    ...place,
    released: true,
    commit,
    date,
    ...tables,
    ...(await readFixes(source, commit, place.line, tree)),
  };
}

/** One tag that cannot be read does not stop the others. */
export async function* readTags(
  source: GitSource,
  tags: Iterable<[string, string]>,
): AsyncGenerator<Release | UnreadableTag> {
  for (const [tag, commit] of [...tags].sort(([a], [b]) => compareVersions(a, b))) {
    yield await readTag(source, tag, commit).catch((error: unknown) => ({ tag, why: messageOf(error) }));
  }
}

export async function readNewTags(catalog: OpenCatalog, folder: string): Promise<(Release | UnreadableTag)[]> {
  const source = new GitSource(folder);
  const lacking = [...(await source.tags())].filter(([tag]) => isSupportedTag(tag) && !catalog.find(tag));
  const results = [];
  for await (const result of readTags(source, lacking)) results.push(result);
  return results;
}

export async function readCommit(source: GitSource, commit: string, known: readonly IndexEntry[]): Promise<Release> {
  const tag = commit.slice(0, 12);
  const [[tables, tree], date] = await Promise.all([readTables(source, tag, commit), source.dateOf(commit)]);
  const content = { defaultKubeVersion: tables.defaultKubeVersion, galaxy: galaxyVersion(tree), date };
  const place = (await placeInHistory(source, commit, content, known)) ?? placeByContent(content, known);
  const { openBugs } = await readFixes(source, commit, place.line, tree);
  return { tag, ...place, released: false, commit, date, ...tables, ...(openBugs && { openBugs }) };
}

/** `keep` is given a commit between tags whose history was there to place it. */
export async function readRef(
  catalog: OpenCatalog,
  folder: string,
  ref: string,
  keep: (release: Release) => void,
): Promise<Release> {
  const source = new GitSource(folder);
  const commit = await source.resolve(ref);
  if (commit === undefined) {
    throw new KplanError('unknown-release', `${folder} has no tag or commit ${ref}. Fetch it there, or name another.`);
  }
  const named = catalog.refs.find((entry) => entry.tag === ref && entry.commit === commit);
  const known = named ?? findRef(catalog.refs, commit);
  if (known?.released) return catalog.load(known.tag);
  // A fork may have moved a tag that we know, and its commit is then not that release.
  const tags = [...(await source.tags())].filter(([tag, target]) => target === commit && !catalog.find(tag));
  const tag = (tags.find(([name]) => name === ref) ?? tags[0])?.[0];
  if (tag !== undefined && isSupportedTag(tag)) return readTag(source, tag, commit);
  if (known) return catalog.load(known.tag);
  const kept = catalog.readKept(commit);
  if (kept) return kept;
  const release = refuseTooOld(await readCommit(source, commit, catalog.refs), `${ref} in ${folder}`);
  if (release.commitsSinceTag) keep(release);
  return release;
}

export function refuseTooOld(release: Release, name: string): Release {
  if (compareVersions(release.line, OLDEST_TAG) >= 0) return release;
  throw new KplanError('release-too-old', `${name} is older than Kubespray ${OLDEST_TAG}, where kplan starts.`);
}
