import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findRef } from '../src/catalog/refs.js';
import { shippedIndex } from '../src/catalog/shipped.js';
import { packageRoot } from '../src/model/package-root.js';
import { releaseFiles } from './release-files.js';

const [clone = process.env.KUBESPRAY_CLONE, master = findRef(shippedIndex(), 'master')?.commit] = process.argv.slice(2);
if (!clone || !master) {
  console.error('Usage: npm run generate:releases -- KUBESPRAY_CLONE [NEW_MASTER_COMMIT]');
  process.exit(2);
}
for (const [name, text] of await releaseFiles(clone, master))
  writeFileSync(join(packageRoot, 'data/releases', name), text);
