// Writes where each shipped tag has its tasks, for the links of `kplan diagnose`. Takes the path of a clone.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { TASK_PLACES } from '../src/features/diagnose/task-place.js';
import { packageRoot, readShippedData } from '../src/model/package-root.js';
import type { IndexEntry } from '../src/catalog/release.js';
import { taskPlaces } from './task-names.js';

const [clone = process.env.KUBESPRAY_CLONE] = process.argv.slice(2);
if (clone === undefined) throw new Error('Pass the path of a clone of Kubespray, or set KUBESPRAY_CLONE.');
const releases = readShippedData('releases/index.json') as IndexEntry[];
const tags = releases.filter(({ released }) => released).map(({ tag }) => tag);
writeFileSync(join(packageRoot, 'data', TASK_PLACES), brotliCompressSync(JSON.stringify(taskPlaces(clone, tags))));
