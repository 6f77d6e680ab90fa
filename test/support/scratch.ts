import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { commit, git, write, type Files } from './files.js';

export * from './files.js';

/** A folder that is removed when the running test ends. */
export function scratch(files: Files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kplan-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  write(folder, files);
  return folder;
}

export function scratchRepository(files: Files = {}) {
  const folder = scratch();
  git(folder, 'init', '-q', '-b', 'main');
  commit(folder, files);
  return folder;
}
