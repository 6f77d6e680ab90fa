import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUILT } from '../layout.js';
import { put, remove, run } from '../programs.js';

/** By path: a file's content, or the target of a symbolic link. */
export type Entries = Record<string, Buffer | { linkTo: string }>;

export function digestOf(data: Buffer): string {
  return `sha256:${createHash('sha256').update(data).digest('hex')}`;
}

export function tar(entries: Entries): Buffer {
  const folder = join(BUILT, 'archive');
  const contents = createHash('sha256');
  for (const [name, entry] of Object.entries(entries)) {
    const path = join(folder, name);
    if (Buffer.isBuffer(entry)) {
      put(path, entry, 0o755);
      contents.update(entry);
    } else {
      mkdirSync(dirname(path), { recursive: true });
      symlinkSync(entry.linkTo, path);
    }
  }
  // Ansible's unarchive compares times and not contents, so two versions must not share a time.
  const time = 1_600_000_000 + contents.digest().readUIntBE(0, 3);
  run(['tar', '--create', '--sort=name', `--mtime=@${time}`, `--file=${folder}.tar`, ...readdirSync(folder)], folder);
  const archive = readFileSync(`${folder}.tar`);
  remove(folder);
  remove(`${folder}.tar`);
  return archive;
}
