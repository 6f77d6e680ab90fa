import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { KplanError, messageOf } from '../../model/errors.js';
import { writeNew } from '../../model/write-file.js';

export interface FileWrite {
  /** Its real path, so that a link to it stays a link. */
  path: string;
  /** What it held when it was read; undefined for a new file. */
  before: Buffer | undefined;
  after: Buffer;
  /** For a new file: its permissions, before the umask. */
  mode?: number;
}

export interface FileMove {
  from: string;
  to: string;
}

// Ansible ignores a name that starts with a dot.
function beside(path: string, ending: string): string {
  return join(dirname(path), `.${basename(path)}.kplan-${ending}`);
}

function exists(path: string): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

export function changedMeanwhile(path: string): KplanError {
  return new KplanError(
    'file-changed',
    `${path} changed while kplan was working. Nothing was written; run the command again.`,
  );
}

/**
 * All of the files or none. Whatever needs room on the disk is done beside the files first; what is left are renames,
 * which are taken back if one fails. A file that would lose its hard links, its owner or its group that way is
 * overwritten instead.
 */
export function writeAll(writes: readonly FileWrite[], moves: readonly FileMove[]): void {
  const undo: (() => void)[] = [];
  const inPlace = new Set<string>();
  let current = '';
  try {
    for (const write of writes) {
      current = write.path;
      if (!stage(write, undo)) inPlace.add(write.path);
    }
    for (const { path, before } of writes) {
      if (before ? !exists(path) || !fs.readFileSync(path).equals(before) : exists(path)) throw changedMeanwhile(path);
    }
    for (const { path, before, after } of writes) {
      current = path;
      if (before && inPlace.has(path)) {
        fs.accessSync(path, fs.constants.W_OK);
        undo.push(() => overwrite(path, before));
        fs.rmSync(beside(path, 'new'));
        overwrite(path, after);
        continue;
      }
      fs.renameSync(beside(path, 'new'), path);
      undo.push(() => (before ? fs.renameSync(beside(path, 'old'), path) : fs.rmSync(path)));
    }
    for (const { from, to } of moves) {
      if (exists((current = to))) throw changedMeanwhile(to);
      fs.renameSync(from, to);
      undo.push(() => fs.renameSync(to, from));
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    if (error instanceof KplanError) throw error;
    throw new KplanError('write-failed', `${current} could not be written (${messageOf(error)}). Nothing was changed.`);
  }
  for (const { path } of writes) fs.rmSync(afterMoves(beside(path, 'old'), moves), { force: true });
}

export function afterMoves(path: string, moves: readonly FileMove[]): string {
  const move = moves.find(({ from }) => path === from || path.startsWith(`${from}/`));
  return move ? move.to + path.slice(move.from.length) : path;
}

/** The files in these folders that a killed kplan left behind. */
export function leftoversIn(folders: Iterable<string>): string[] {
  return [...new Set(folders)]
    .filter(exists)
    .flatMap((folder) =>
      fs.readdirSync(folder).flatMap((name) => (/^\..+\.kplan-(?:old|new)$/.test(name) ? join(folder, name) : [])),
    );
}

/** Whether the new file can take the place of the old one with nothing lost. */
function stage({ path, before, after, mode }: FileWrite, undo: (() => void)[]): boolean {
  const [fresh, old] = [beside(path, 'new'), beside(path, 'old')];
  const madeFolder = fs.mkdirSync(dirname(path), { recursive: true });
  if (madeFolder !== undefined) undo.push(() => fs.rmSync(madeFolder, { recursive: true }));
  const clear = (): void => [fresh, old].forEach((each) => fs.rmSync(each, { force: true }));
  clear();
  undo.push(clear);
  const stats = before && fs.statSync(path);
  if (before) writeNew(old, before, stats);
  writeNew(fresh, after, stats, mode);
  const made = fs.statSync(fresh);
  return !stats || (stats.nlink === 1 && made.uid === stats.uid && made.gid === stats.gid);
}

/** It is not emptied first, so a killed kplan never leaves it without content. */
function overwrite(path: string, bytes: Buffer): void {
  fs.writeFileSync(path, bytes, { flag: 'r+', flush: true });
  fs.truncateSync(path, bytes.length);
}
