import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS, tooLarge } from '../model/limits.js';
import { refuseTooOld, unreadableRelease } from './checkout.js';
import { extractTables, galaxyVersion, type ReleaseTables } from './extract/extract.js';
import { fingerprintOf, isWanted, type SourceFile, type SourceTree, WANTED_FOLDERS } from './extract/source-tree.js';
import { findOpenBugs } from './open-bugs.js';
import { placeByContent } from './placement.js';
import type { OpenCatalog, Release } from './release.js';

function pathsBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    if (!entry.isDirectory()) return [path];
    return folder || WANTED_FOLDERS.includes(path) ? pathsBelow(root, `${path}/`) : [];
  });
}

export function folderSnapshot(folder: string): SourceTree {
  if (!existsSync(join(folder, 'roles'))) throw new Error('it has no roles folder');
  const files = new Map<string, SourceFile>();
  for (const path of pathsBelow(folder, '').filter(isWanted).sort()) {
    const file = join(folder, path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    if (stats.size > LIMITS.fileBytes) throw tooLarge(file, LIMITS.fileBytes);
    files.set(path, { text: readFileSync(file, 'utf8').replaceAll('\r\n', '\n') });
  }
  return files;
}

function tablesOf({ defaultKubeVersion, kubeVersions, versions, checksums }: ReleaseTables): string {
  return JSON.stringify([defaultKubeVersion, kubeVersions, versions, checksums]);
}

/** Where several tags have the same tables it is the oldest, so that no migration is skipped. */
export function readVendored(catalog: OpenCatalog, folder: string): Release {
  // Without history nothing shows that a copy has a branch's fixes.
  const known = catalog.refs.filter(({ branch }) => branch === undefined);
  let snapshot: SourceTree;
  let tables: ReleaseTables;
  try {
    snapshot = folderSnapshot(folder);
    const fingerprint = fingerprintOf(snapshot);
    const copied = known.find((ref) => ref.fingerprint === fingerprint);
    if (copied) return catalog.load(copied.tag);
    tables = extractTables(snapshot);
  } catch (error) {
    throw unreadableRelease(folder, error);
  }
  const { defaultKubeVersion, fingerprint } = tables;
  const place = placeByContent({ defaultKubeVersion, galaxy: galaxyVersion(snapshot) }, catalog.refs);
  const alike = known.filter((ref) => ref.line === place.line && ref.defaultKubeVersion === defaultKubeVersion);
  const same = alike.map((ref) => catalog.load(ref.tag)).find((release) => tablesOf(release) === tablesOf(tables));
  const date = (alike[0] ?? catalog.refs.findLast((ref) => ref.line === place.line) ?? catalog).date;
  const tag = fingerprint.slice(0, 12);
  const openBugs = findOpenBugs(snapshot, place.line);
  return (
    same ?? refuseTooOld({ tag, ...place, released: false, commit: fingerprint, date, ...tables, openBugs }, folder)
  );
}
