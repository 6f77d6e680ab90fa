import { readCommit, readTags } from '../src/catalog/checkout.js';
import { GitSource } from '../src/catalog/git-source.js';
import { compareReleases, indexEntry, isSupportedTag } from '../src/catalog/refs.js';
import type { Release } from '../src/catalog/release.js';

/** One field a line: compact, and still readable in a diff. */
function lines(open: string, items: string[], close: string): string {
  return `${open}\n${items.join(',\n')}\n${close}\n`;
}

/** The files of data/releases, by name: every tag of a Kubespray clone, and `master` at the given commit. */
export async function releaseFiles(clone: string, master: string): Promise<Map<string, string>> {
  const source = new GitSource(clone);
  const releases: Release[] = [];
  for await (const read of readTags(
    source,
    [...(await source.tags())].filter(([tag]) => isSupportedTag(tag)),
  )) {
    if ('why' in read) throw new Error(read.why);
    releases.push(read);
  }
  const commit = await source.resolve(master);
  if (commit === undefined) throw new Error(`${clone} has no commit ${master}.`);
  releases.push({ ...(await readCommit(source, commit, releases)), tag: 'master' });
  releases.sort(compareReleases);
  const files = new Map([
    [
      'index.json',
      lines(
        '[',
        releases.map((release) => JSON.stringify(indexEntry(release))),
        ']',
      ),
    ],
  ]);
  for (const release of releases) {
    const fields = Object.entries(release).map(([key, value]) => `"${key}":${JSON.stringify(value)}`);
    files.set(`${release.tag}.json`, lines('{', fields, '}'));
  }
  return files;
}
