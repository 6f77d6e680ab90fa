import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { KplanError, messageOf } from './errors.js';

/** Creates a file with the owner and mode of `like`, or else with `mode`, and throws unless all of it has reached the disk. */
export function writeNew(path: string, content: Buffer | string, like: fs.Stats | undefined, mode?: number): void {
  const descriptor = fs.openSync(path, 'wx', like ? 0o600 : mode);
  try {
    fs.writeFileSync(descriptor, content);
    if (like && process.getuid?.() === 0) fs.fchownSync(descriptor, like.uid, like.gid);
    else if (like && process.getgroups?.().includes(like.gid)) fs.fchownSync(descriptor, -1, like.gid);
    if (like) fs.fchmodSync(descriptor, like.mode);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Afterwards the file is the new one or the old one, and whole. A link stays a link. */
export function replaceFile(path: string, content: Buffer | string): void {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  // A pipe or a device must be written to, not replaced.
  if (stats?.isFile() === false) return fs.writeFileSync(path, content);
  const target = stats ? fs.realpathSync(path) : path;
  const fresh = join(dirname(target), `.${basename(target)}.${crypto.randomUUID()}`);
  try {
    writeNew(fresh, content, stats);
    fs.renameSync(fresh, target);
  } catch (error) {
    if (fs.existsSync(fresh)) fs.rmSync(fresh);
    throw error;
  }
}

/** For a file that the user named. `advice` is a sentence. */
export function saveOutput(path: string, content: Buffer | string, advice: string): void {
  try {
    replaceFile(path, content);
  } catch (error) {
    const cause = messageOf(error).replace(/^\w+: |,.*/g, '');
    throw new KplanError('unwritable-file', `${path} cannot be written: ${cause}. ${advice}`);
  }
}
