import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { FoundRelease } from '../../catalog/release-finder.js';
import { readBlobs } from '../../git/client.js';
import { listCommit, MODES } from '../../git/objects.js';
import { KplanError } from '../../model/errors.js';

const NOT_READ = /^(?:docs|tests|contrib|inventory|test-infra|logo|\.[^/]*)\/|\/molecule\//;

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

/** A folder with the whole release. Unless it lies at `home`, where it will run, it is put at that path below `target`. */
export async function releaseFiles({ folder, commit }: FoundRelease, home: string, target: string): Promise<string> {
  if (commit === undefined && resolve(folder) === home) return home;
  const copy = join(target, home);
  if (commit !== undefined) await exportCommit(folder, commit, copy);
  else
    cpSync(folder, copy, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => !NOT_READ.test(`${relative(folder, path)}/`),
    });
  return copy;
}
