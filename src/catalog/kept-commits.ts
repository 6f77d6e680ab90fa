import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { systemCode } from '../model/errors.js';
import { parseJson } from '../model/json.js';
import { replaceFile } from '../model/write-file.js';
import type { Catalog, Release } from './release.js';

// Reading a commit between tags takes a second, so its tables are kept. This is a cache: any file of it may be deleted.

function keptFile(dataFolder: string, commit: string): string {
  return join(dataFolder, 'commits', `${commit}.json`);
}

/** Another kplan may read a tree differently, and a new tag may place it differently. */
function readerOf({ refs }: Catalog): string {
  const { size, mtimeMs } = statSync(import.meta.filename);
  return `${size} ${mtimeMs} ${refs.filter(({ released }) => released).length}`;
}

export function readKeptCommit(dataFolder: string, commit: string, catalog: Catalog): Release | undefined {
  const file = keptFile(dataFolder, commit);
  if (!/^[\da-f]{40,}$/.test(commit) || !existsSync(file)) return undefined;
  const kept = parseJson(readFileSync(file, 'utf8')) as { reader?: string; release?: Release } | null | undefined;
  return kept?.reader === readerOf(catalog) && kept.release?.commit === commit ? kept.release : undefined;
}

export function keepCommit(dataFolder: string, release: Release, catalog: Catalog): void {
  const file = keptFile(dataFolder, release.commit);
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, JSON.stringify({ reader: readerOf(catalog), release }));
  } catch (error) {
    // Where there is no home to write to, as in many containers, the commit is read each time.
    if (!/^E(?:ACCES|PERM|ROFS|NOENT|NOTDIR|NOSPC)$/.test(systemCode(error))) throw error;
  }
}
