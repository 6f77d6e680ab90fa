import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isGitDirectory } from '../../catalog/checkout.js';
import { GitSource } from '../../catalog/git-source.js';
import type { OpenCatalog, Release } from '../../catalog/release.js';
import { readBlobs } from '../../git/client.js';
import { listCommit, MODES } from '../../git/objects.js';
import { asKplanError, KplanError } from '../../model/errors.js';

const NOT_READ = /^(?:docs|tests|contrib|test-infra|logo|\.[^/]*)\/|\/molecule\//;

async function exportCommit(clone: string, commit: string, target: string): Promise<void> {
  const entries = [...(await listCommit(clone, commit))].filter(
    ([path, { mode }]) => mode !== MODES.gitlink && !NOT_READ.test(path),
  );
  const blobs = readBlobs(clone, [...new Set(entries.map(([, { id }]) => id))]);
  // Links come last, so that nothing is written through one.
  for (const isLink of [false, true]) {
    for (const [path] of isLink ? [] : entries) mkdirSync(dirname(join(target, path)), { recursive: true });
    for (const [path, { id }] of entries.filter(([, { mode }]) => (mode === MODES.link) === isLink)) {
      const bytes = blobs.get(id);
      if (!bytes)
        throw new KplanError('unreadable-release', `${clone} lacks ${path} of ${commit}. Fetch that release whole.`);
      if (isLink) symlinkSync(bytes.toString(), join(target, path));
      else writeFileSync(join(target, path), bytes);
    }
  }
}

async function holds(folder: string, release: Release, catalog: OpenCatalog): Promise<boolean> {
  if (!existsSync(join(folder, 'upgrade-cluster.yml'))) return false;
  const held = await catalog.readFolder(folder).catch(asKplanError);
  return !(held instanceof KplanError) && (held.tag === release.tag || held.fingerprint === release.fingerprint);
}

/**
 * A folder with a release's files. A work tree that holds the release is taken as it is, with its local changes. Otherwise
 * the release is copied out of a clone to `target`, and nothing is checked out.
 */
export async function releaseFiles(
  release: Release,
  folders: readonly string[],
  target: string,
  catalog: OpenCatalog,
): Promise<string | undefined> {
  const existing = folders.map((folder) => resolve(folder)).filter((folder) => existsSync(folder));
  for (const folder of existing) {
    if (await holds(folder, release, catalog)) return folder;
    const source = new GitSource(folder);
    const commit = isGitDirectory(folder)
      ? ((await source.resolve(release.commit)) ?? (await source.resolve(release.tag)))
      : undefined;
    if (commit === undefined) continue;
    await exportCommit(folder, commit, target);
    return target;
  }
  return undefined;
}
