import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { OpenCatalog } from '../catalog/open.js';
import type { Finding } from '../findings/finding.js';
import { finding } from '../findings/registry.js';
import { KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { listWords } from '../model/words.js';
import { expandPath, type Environment } from './ansible-config.js';
import { architecturesOfFlag } from './architectures.js';
import type { Cluster, ClusterView } from './cluster.js';
import { Committed } from './committed.js';
import type { Config } from './config/config.js';
import { readWorkStatus, type WorkStatus } from './git/work-status.js';
import { Layout } from './layout.js';
import { isWithin, readText, type Place } from './paths.js';
import type { RecordEntry } from './record-entry.js';
import { parseRecord } from './record-file.js';
import { Revision, type Given } from './revision.js';
import { findInventoryRoot, findRoot, isGitRoot, RECORD_FILE } from './root.js';
import { runAnsibleInventory } from './run-ansible-inventory.js';
import { selectByInventory, selectCluster, type Selection } from './selection.js';
import { readGivenPasswords } from './vault-passwords.js';
import { filesOfWorkTree } from './versions.js';
import { WorkTree } from './work-tree.js';

/** What the flags say. Paths are from `cwd`. */
export interface RepositoryOptions {
  cwd: string;
  catalog: OpenCatalog;
  environment?: Environment;
  inventory?: readonly string[];
  cluster?: string;
  extraVars?: readonly string[];
  vaultPasswordFiles?: readonly string[];
  runAnsibleInventory?: boolean;
  architectures?: readonly string[];
}

export interface Repository {
  cwd: string;
  root: string;
  inGit: boolean;
  work: FileTree;
  config: Config;
  /** As `work` spells it. It may not exist yet. */
  recordFile: string;
  record: ReadonlyMap<string, RecordEntry>;
  /** All of them, also where `-i` or `--cluster` picks one. */
  clusters(): Cluster[];
  /** The one that `name`, the flags or the working folder mean. Its inventory is empty where there is none at all. */
  select(name?: string): Cluster;
  /** As the work tree has it. */
  view(cluster: Cluster): Promise<ClusterView>;
  /** As HEAD has it, and the same object as `view` where that is no different. Undefined where it is not committed. */
  committedView(cluster: Cluster): Promise<ClusterView | undefined>;
}

function readRecord(work: FileTree, file: string): ReadonlyMap<string, RecordEntry> {
  return work.kind(file) === 'missing' ? new Map() : parseRecord(readText(work, file), file);
}

function memoize<T>(read: (cluster: Cluster) => T): (cluster: Cluster) => T {
  const answers = new WeakMap<Cluster, T>();
  return (cluster) => answers.get(cluster) ?? (answers.set(cluster, read(cluster)).get(cluster) as T);
}

/** A cluster that was renamed or moved would otherwise lose its record without a word. */
function strayRecord(repository: Repository, names: ReadonlySet<string>, { name }: Cluster): Finding[] {
  const stray = repository.record.has(name) ? [] : [...repository.record.keys()].filter((each) => !names.has(each));
  if (stray.length === 0) return [];
  const message = `The record has nothing for ${name}, but has ${listWords(stray)}, which no cluster here is called.`;
  const remedy = 'If that is this cluster, rename the entry.';
  return [finding('record-without-cluster', { message, remedy, file: repository.recordFile })];
}

function trySelect(layout: Layout, name: string | undefined): Selection | undefined {
  try {
    return selectCluster(layout, name);
  } catch (error) {
    if (error instanceof KplanError && ['several-clusters', 'unknown-cluster'].includes(error.code)) return undefined;
    throw error;
  }
}

function assemble(
  layout: Layout,
  status: Promise<WorkStatus> | undefined,
  chosen: Selection | undefined,
  options: RepositoryOptions,
): Repository {
  const { tree: work, place } = layout;
  const { catalog, environment = {}, vaultPasswordFiles = [] } = options;
  const extraVars = (options.extraVars ?? []).map((each) =>
    each.replace(/^@(.+)/, (_, file: string) => `@${work.locate(expandPath(file, environment))}`),
  );
  const given: Given = {
    catalog,
    extraVars,
    environment,
    vaultPasswords: readGivenPasswords(vaultPasswordFiles, place.cwd),
  };
  const architectures = architecturesOfFlag(options.architectures ?? []);
  const withFlags = memoize((cluster): Cluster => ({
    ...cluster,
    extraVars: [...cluster.extraVars, ...extraVars],
    architectures: architectures ?? cluster.architectures,
  }));
  const unlisted = chosen?.unlisted && chosen.cluster.inventory.length > 0 ? chosen.cluster : undefined;
  const listed = layout.clusters.map((each) => (each.name === chosen?.cluster.name ? chosen.cluster : each));
  const clusters = [...listed, ...(unlisted ? [unlisted] : [])].map(withFlags);
  const names = new Set(clusters.map(({ name }) => name));
  let revision: Promise<Revision> | undefined;
  let committed: Promise<Committed | undefined> | undefined;
  const readRevision = async (): Promise<Revision> =>
    new Revision(layout, filesOfWorkTree(place, work, await status), given, unlisted);
  const recordFile = work.locate(join(place.root, RECORD_FILE));
  const repository: Repository = {
    ...place,
    inGit: status !== undefined,
    work,
    config: layout.config,
    recordFile,
    record: readRecord(work, recordFile),
    clusters: () => [...clusters],
    select: (name = options.cluster) =>
      withFlags((chosen && name === options.cluster ? chosen : selectCluster(layout, name)).cluster),
    view: memoize(async (cluster) => {
      const view = await (await (revision ??= readRevision())).view(cluster);
      const own = cluster.name === chosen?.cluster.name ? chosen.findings : [];
      const others = view.findings.filter(
        ({ code }) =>
          code !== 'hosts-file-chosen' ||
          (own.length === 0 && !options.inventory?.length) ||
          cluster.name !== chosen?.cluster.name,
      );
      view.findings = [...own, ...others, ...strayRecord(repository, names, cluster)];
      if (options.runAnsibleInventory) {
        const listings = cluster.inventory.map(
          async (source) => [source, await runAnsibleInventory(source, place.cwd, vaultPasswordFiles)] as const,
        );
        view.inventory.listings = new Map(await Promise.all(listings));
      }
      return view;
    }),
    committedView: memoize(async (cluster) => {
      const view = await repository.view(cluster);
      committed ??= (async () =>
        status && Committed.open(await (revision ??= readRevision()), await status, given, unlisted))();
      return (await committed)?.view(view);
    }),
  };
  return repository;
}

async function openAt(place: Place, options: RepositoryOptions, mayMove: boolean): Promise<Repository> {
  const inGit = isGitRoot(place.root);
  // git works while the files are read.
  const status = inGit ? readWorkStatus(place.root) : undefined;
  status?.catch(() => {});
  const work = new WorkTree(place.cwd, place.root);
  const { environment = {}, inventory = [] } = options;
  const paths = inventory.map((path) => work.locate(realParent(resolve(place.cwd, expandPath(path, environment)))));
  const start = isWithin(place.cwd, place.root) ? place.cwd : resolve(place.cwd, paths.at(-1) ?? place.root);
  const layout = await Layout.read(work, place, { inGit, start, environment });
  const chosen =
    paths.length > 0
      ? selectByInventory(layout, paths, mayMove || options.cluster === undefined ? options.cluster : undefined, '-i')
      : trySelect(layout, options.cluster);
  const source = chosen?.cluster.inventory.at(-1);
  const isConfigured = layout.config.clusters.length > 0 && !chosen?.unlisted;
  const root =
    mayMove && source !== undefined && !isConfigured && paths.length === 0
      ? findInventoryRoot(resolve(place.cwd, source), place.root)
      : place.root;
  if (root !== place.root)
    return openAt({ ...place, root }, { ...options, inventory: chosen?.cluster.inventory }, false);
  return assemble(layout, status, chosen, options);
}

/** An absolute path may reach the repository through a link, as /tmp does on macOS. */
function realParent(path: string): string {
  try {
    return join(realpathSync.native(dirname(path)), path.slice(dirname(path).length));
  } catch {
    return path;
  }
}

export async function openRepository(options: RepositoryOptions): Promise<Repository> {
  const cwd = realpathSync.native(options.cwd);
  const home = findRoot(cwd) ?? cwd;
  const source = options.inventory?.at(-1);
  const root =
    source === undefined ? home : findInventoryRoot(resolve(cwd, expandPath(source, options.environment ?? {})), home);
  return openAt({ cwd, root }, options, true);
}
