import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FoundRelease } from '../../catalog/release-finder.js';
import { readBlobs } from '../../git/client.js';
import { listCommit, MODES } from '../../git/objects.js';
import { KplanError } from '../../model/errors.js';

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

/** A folder with the whole release. A commit is copied out to `target`. */
export async function releaseFiles({ folder, commit }: FoundRelease, target: string): Promise<string> {
  if (commit === undefined) return folder;
  await exportCommit(folder, commit, target);
  return target;
}
