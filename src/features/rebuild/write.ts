import { statSync } from 'node:fs';
import { refOf } from '../../catalog/refs.js';
import { KplanError } from '../../model/errors.js';
import { Overlay } from '../../model/overlay.js';
import { CannotEdit } from '../../model/splice.js';
import { withClusters, withRebuiltCluster } from '../../repository/config/write.js';
import type { Repository } from '../../repository/repository.js';
import { save } from '../../repository/write/save.js';
import type { FileWrite } from '../../repository/write/transaction.js';
import { unifiedDiff, writesOf } from '../../workspace/diff.js';
import { refuseExposedFiles } from '../../workspace/side-effects.js';
import type { NewCluster } from './new-cluster.js';

export interface WrittenRebuild {
  files: string[];
  diff: string;
  caveats: string[];
}

/** kplan.yaml with the new cluster. Once it lists one cluster, it must list them all. */
async function withEntry(repository: Repository, { cluster, settings }: NewCluster): Promise<Overlay> {
  const { configFile: file, config, work } = repository;
  if (config.clusters.length > 0 && !config.clusters.some((each) => each.cluster.name === cluster.replaces))
    throw new KplanError(
      'cannot-edit',
      `${file} does not list ${cluster.replaces}. Nothing was written. List it there first.`,
    );
  const unlisted = await Promise.all(
    (config.clusters.length > 0 ? [] : repository.clusters()).map(async (each) => ({
      name: each.name,
      inventory: await repository.sourcesToList(each),
    })),
  );
  try {
    const tree = new Overlay(work);
    return withRebuiltCluster(
      unlisted.length > 0 ? withClusters(tree, file, unlisted) : tree,
      file,
      cluster,
      refOf(settings.release),
    );
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    throw new KplanError(
      'cannot-edit',
      `${file} cannot get an entry for ${cluster.name}, because ${error.message}. Nothing was written.`,
    );
  }
}

/** Writes the new folder and its entry in kplan.yaml, all or nothing. No other file changes, and the record neither. */
export async function writeRebuild(
  repository: Repository,
  built: NewCluster,
  isDryRun: boolean,
): Promise<WrittenRebuild> {
  const files = [...built.files];
  await refuseExposedFiles(
    repository,
    files.flatMap(([to, { origins }]) => origins.map((from) => ({ from, to }))),
    'the rebuild copies',
  );
  // A copy is no more open to others than the file that it comes from.
  const modeOf = (origins: readonly string[]): number =>
    origins.reduce((mode, origin) => mode & (statSync(origin, { throwIfNoEntry: false })?.mode ?? mode), 0o666) | 0o600;
  const writes: FileWrite[] = [
    ...files.map(([path, { bytes, origins }]) => ({ path, before: undefined, after: bytes, mode: modeOf(origins) })),
    ...writesOf(await withEntry(repository, built)),
  ];
  const { diff, caveats } = unifiedDiff(repository, writes, []);
  if (!isDryRun) await save(repository, new Map(), writes);
  return { files: writes.map(({ path }) => path), diff, caveats };
}
