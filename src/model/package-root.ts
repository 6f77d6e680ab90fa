import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Searched for, because this file lies at another depth in the bundle than in the source.
function findPackageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

export const packageRoot: string = findPackageRoot();

/** A JSON file that ships in `data/`. */
export function readShippedData(name: string): unknown {
  return JSON.parse(readFileSync(join(packageRoot, 'data', name), 'utf8'));
}
