import { readCommit, readTags } from '../src/catalog/checkout.js';
import { GitSource } from '../src/catalog/git-source.js';
import { compareReleases, indexEntry, isSupportedTag } from '../src/catalog/refs.js';
import type { Release } from '../src/catalog/release.js';
import { shippedIndex } from '../src/catalog/shipped.js';

export interface Head {
  /** `master` or `release-2.N`. */
  branch: string;
  commit: string;
}

/** The branch heads that the catalog ships now. */
export function shippedHeads(): Head[] {
  return shippedIndex().flatMap(({ released, branch = 'master', commit }) => (released ? [] : { branch, commit }));
}

/** One field a line: compact, and still readable in a diff. */
function lines(open: string, items: string[], close: string): string {
  return `${open}\n${items.join(',\n')}\n${close}\n`;
}

/** The texts of data/releases, by name and before any compression: every tag of a Kubespray clone, and the given commits of its branches. */
export async function releaseFiles(clone: string, heads: readonly Head[]): Promise<Map<string, string>> {
  const source = new GitSource(clone);
  const releases: Release[] = [];
  for await (const read of readTags(
    source,
    [...(await source.tags())].filter(([tag]) => isSupportedTag(tag)),
  )) {
    if ('why' in read) throw new Error(read.why);
    releases.push(read);
  }
  const tags = [...releases];
  for (const { branch, commit: name } of heads) {
    const commit = await source.resolve(name);
    if (commit === undefined) throw new Error(`${clone} has no commit ${name}.`);
    // The head of a release branch goes by its commit, so that a record which names it never changes its meaning.
    if (!releases.some((release) => release.commit === commit))
      releases.push({
        ...(await readCommit(source, commit, tags)),
        ...(branch === 'master' ? { tag: branch } : { branch }),
      });
  }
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
  for (const { effects, openBugs: _, ...release } of releases) {
    // The ledger says which fixes a shipped tag has.
    if (release.released) delete release.commitsSinceTag;
    files.set(`effects/${release.tag}.json.br`, `${JSON.stringify(effects)}\n`);
    const fields = Object.entries(release).map(([key, value]) => `"${key}":${JSON.stringify(value)}`);
    files.set(`${release.tag}.json`, lines('{', fields, '}'));
  }
  return files;
}
