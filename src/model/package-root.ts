import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type * as Sea from 'node:sea';
import { dirname, join, posix } from 'node:path';

// kplan's own files lie in its package, or inside the single executable.

export const sea: typeof Sea = process.getBuiltinModule('node:sea');

// Searched for, because this file lies at another depth in the bundle than in the source.
function findPackageRoot(): string {
  let folder = dirname(import.meta.filename);
  while (!existsSync(join(folder, 'package.json')) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

export const packageRoot: string = sea.isSea() ? dirname(process.execPath) : findPackageRoot();

export function readPackageFile(path: string): string {
  return sea.isSea() ? sea.getAsset(path, 'utf8') : readFileSync(join(packageRoot, path), 'utf8');
}

/** The names of the files in a folder, sorted. */
export function listPackageFolder(folder: string): string[] {
  if (!sea.isSea())
    return readdirSync(join(packageRoot, folder), { withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? entry.name : []))
      .sort();
  const paths = JSON.parse(readPackageFile('assets.json')) as string[];
  return paths.flatMap((path) => (posix.dirname(path) === folder ? posix.basename(path) : [])).sort();
}

/** A folder that another program can read. The executable writes it out below `scratch`. */
export function packageFolder(folder: string, scratch: string): string {
  if (!sea.isSea()) return join(packageRoot, folder);
  mkdirSync(join(scratch, folder), { recursive: true });
  for (const name of listPackageFolder(folder))
    writeFileSync(join(scratch, folder, name), readPackageFile(`${folder}/${name}`));
  return join(scratch, folder);
}

/** A file that ships in `data/`. */
export function readShipped(name: string): string {
  return readPackageFile(`data/${name}`);
}

export function readShippedData(name: string): unknown {
  return JSON.parse(readShipped(name));
}

/** For a file that ships compressed with Brotli. */
export function readShippedPacked(name: string): unknown {
  const path = `data/${name}`;
  const packed = sea.isSea() ? sea.getAsset(path) : readFileSync(join(packageRoot, path));
  return JSON.parse(process.getBuiltinModule('node:zlib').brotliDecompressSync(packed).toString());
}
