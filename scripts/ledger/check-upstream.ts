// Exits 1 where a clone has a tag that the catalog lacks, or a commit that the ledger has not judged.
import { GitSource } from '../../src/catalog/git-source.js';
import { findRef, isSupportedTag } from '../../src/catalog/refs.js';
import { shippedIndex } from '../../src/catalog/shipped.js';
import { History } from './history.js';
import { readLedger } from './ledger.js';

const [clone] = process.argv.slice(2);
if (!clone) throw new Error('Name a clone of Kubespray.');
const history = new History(clone);
const judged = new Set(readLedger().map(({ commit }) => commit));
const tags = [...(await new GitSource(clone).tags()).keys()].filter(
  (tag) => isSupportedTag(tag) && !findRef(shippedIndex(), tag),
);
const commits = [...history.changes(history.branchHeads())].filter(([commit]) => !judged.has(commit));

for (const tag of tags) console.log(`The catalog lacks ${tag}.`);
for (const [commit, subject] of commits) console.log(`The ledger lacks ${commit} ${subject}`);
if (tags.length + commits.length > 0) {
  console.log('See "Adding a release" in docs/contributing/data.md.');
  process.exitCode = 1;
}
