import { statSync } from 'node:fs';
import { askGit, gitFailure } from '../git/client.js';
import { filesBeside } from '../inventory/files-reached.js';
import { KplanError } from '../model/errors.js';
import { listWords } from '../model/words.js';
import { fromRoot } from '../repository/files/paths.js';
import type { Repository } from '../repository/repository.js';
import { afterMoves, type FileMove, type FileWrite } from '../repository/write/transaction.js';
import { filesMoved } from './diff.js';

// What a write or a move would do beyond the files that it names.

/** git's answer for each path, in order. It need not exist. */
async function askAbout({ cwd }: Repository, args: readonly string[], paths: readonly string[]): Promise<string[]> {
  const result = await askGit(cwd, [...args, '-z', '--stdin'], { input: paths.map((path) => `./${path}\0`).join('') });
  // check-ignore fails silently where no path is ignored.
  if (!result.ok && result.stderr !== '') throw gitFailure(cwd, result);
  return result.stdout
    .toString()
    .split('\0')
    .map((word) => word.replace(/^\.\//, ''));
}

/** A rule in .gitignore or .gitattributes names a path, and does not follow the file to its new one. */
export async function refuseExposure(repository: Repository, moves: readonly FileMove[]): Promise<void> {
  const files = filesMoved(repository.work, moves).map((from) => ({ from, to: afterMoves(from, moves) }));
  await refuseExposedFiles(repository, files, 'this run moves');
}

/** The same for single files. `action` completes "which ... to where". */
export async function refuseExposedFiles(
  repository: Repository,
  all: readonly FileMove[],
  action: string,
): Promise<void> {
  const files = all.filter(({ from }) => fromRoot(from, repository) !== undefined);
  if (!repository.inGit || files.length === 0) return;
  const paths = [...new Set(files.flatMap(({ from, to }) => [from, to]))];
  const ignored = new Set(await askAbout(repository, ['check-ignore'], paths));
  const filters = await askAbout(repository, ['check-attr', 'filter'], paths);
  const isFiltered = (path: string): boolean =>
    !/^(?:unspecified|unset)$/.test(filters[paths.indexOf(path) * 3 + 2] ?? '');
  const rules = [
    ['.gitignore', 'git ignores', 'be committed', (path: string) => ignored.has(path)],
    ['.gitattributes', 'A git filter, such as git-crypt, covers', 'be committed as plain text', isFiltered],
  ] as const;
  for (const [rulesFile, subject, result, isCovered] of rules) {
    const exposed = files.filter(({ from, to }) => isCovered(from) && !isCovered(to));
    if (exposed.length === 0) continue;
    const targets = exposed.map(({ to }) => to);
    throw new KplanError(
      'cannot-edit',
      `${subject} ${listWords([...new Set(exposed.map(({ from }) => from))])}, which ${action} to where it would ${result}. Nothing was written. ` +
        `Add the same rule for ${listWords(targets)} to ${rulesFile} first.`,
    );
  }
}

function identityOnDisk(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && stats.nlink > 1 ? `${stats.dev} ${stats.ino}` : undefined;
}

/** An edit reaches every name of a file. Under a name that a cluster reads, it would be made without being planned. */
export function refuseHardLinksToClusters(repository: Repository, writes: readonly FileWrite[]): void {
  const { work } = repository;
  const linked = new Map(
    writes.flatMap(({ path }) => [identityOnDisk(path) ?? []].flat().map((id) => [id, path] as const)),
  );
  for (const cluster of linked.size > 0 ? repository.clusters() : []) {
    for (const file of filesBeside(work, { sources: cluster.inventory, playbookFolders: [] })) {
      const path = linked.get(identityOnDisk(file) ?? '');
      if (path === undefined || path === file) continue;
      throw new KplanError(
        'shared-file',
        `${path} and ${file} are hard links to one file, so an edit of one changes the other, which ${cluster.name} reads. ` +
          'Nothing was written. Replace one of them with a copy, or with a symbolic link.',
      );
    }
  }
}
