import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import type { IndexEntry } from '../src/catalog/release.js';
import { packageRoot, readShippedData } from '../src/model/package-root.js';
import { componentChecksums } from './component-checksums.js';
import { releaseFiles, shippedHeads } from './release-files.js';

const [clone = process.env.KUBESPRAY_CLONE, ...branches] = process.argv.slice(2);
if (!clone) {
  console.error('Usage: npm run generate:releases -- KUBESPRAY_CLONE [BRANCH...]');
  process.exit(2);
}
const kept = shippedHeads().filter(({ branch }) => branch !== 'master' || !branches.includes(branch));
const moved = branches.map((branch) => ({ branch, commit: `origin/${branch}` }));
for (const [name, text] of await releaseFiles(clone, [...kept, ...moved]))
  writeFileSync(join(packageRoot, 'data/releases', name), name.endsWith('.br') ? brotliCompressSync(text) : text);

writeFileSync(
  join(packageRoot, 'data/projects/checksums.json'),
  await componentChecksums(
    clone,
    (readShippedData('releases/index.json') as IndexEntry[]).map(({ commit }) => commit),
  ),
);
