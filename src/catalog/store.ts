import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { type ChecksummedFormat, damagedFile, readChecksummed, storeChecksummed } from '../model/checksummed.js';
import { KplanError, messageOf } from '../model/errors.js';
import { isReleaseTag } from './refs.js';
import type { Release } from './release.js';

const FORMAT: ChecksummedFormat = {
  key: 'release',
  version: 1,
  remedy: 'Run `kplan catalog sync` again, or delete it.',
};

export function defaultDataFolder(): string {
  const { KPLAN_DATA_DIR, XDG_DATA_HOME } = process.env;
  if (KPLAN_DATA_DIR) return KPLAN_DATA_DIR;
  return join(XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), '.local/share'), 'kplan');
}

/** Each synced release is a whole file and there is no index, so syncs that run at once have nothing to fight over. */
export function storedFile(dataFolder: string, tag: string): string {
  return join(dataFolder, 'releases', `${tag}.json`);
}

export function storedTags(dataFolder: string): string[] {
  const folder = join(dataFolder, 'releases');
  try {
    const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
    return files.map((name) => name.slice(0, -'.json'.length)).filter(isReleaseTag);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    const advice = 'Fix it, or set KPLAN_DATA_DIR to another folder.';
    throw new KplanError('unreadable-catalog', `${folder} cannot be read: ${messageOf(error)}. ${advice}`);
  }
}

export function storeRelease(dataFolder: string, release: Release): void {
  storeChecksummed(FORMAT, storedFile(dataFolder, release.tag), release);
}

export function readStored(dataFolder: string, tag: string): Release {
  const file = storedFile(dataFolder, tag);
  const release = readChecksummed(FORMAT, file) as Release | undefined;
  if (release?.tag !== tag) throw damagedFile(FORMAT, file, `it does not hold ${tag}`);
  return release;
}
