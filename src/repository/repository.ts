import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { finding, type Finding } from '../findings/finding.js';
import { askGit } from '../git/client.js';
import { Blobs } from '../git/objects.js';
import { readWorkStatus, type WorkStatus } from '../git/work-status.js';
import { Cache } from '../model/cache.js';
import { asKplanError, attempt, KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { listWords } from '../model/words.js';
import type { Cluster, ClusterView, RanInventory } from './cluster.js';
import { type Committed, openCommitted } from './committed.js';
import type { Config } from './config/config.js';
import { sourcesOfFolder } from './discovery/hosts-files.js';
import { Layout } from './discovery/layout.js';
import { NO_INVENTORY, selectByInventory, selectCluster, type Selection } from './discovery/selection.js';
import { filesOfWorkTree } from './files/files.js';
import { folderOf, fromRoot, isWithin, type Place } from './files/paths.js';
import { CONFIG_FILES, findInventoryRoot, findRoot, isGitRoot, RECORD_FILE } from './files/root.js';
import { withSparseFiles } from './files/sparse.js';
import { WorkTree } from './files/work-tree.js';
import { absolutePath, flagsAdder, readGiven, type RepositoryOptions } from './given.js';
import { type Present, withoutGiven } from './ran/inputs.js';
import { recallInventory } from './ran/recall.js';
import type { RecordedInventory, RecordEntry } from './record/record-entry.js';
import { readRecord } from './record/record-file.js';
import { type Inputs, Revision } from './revision.js';
import { runAnsibleInventory } from './run-ansible-inventory.js';

export interface NoteOptions {
  /** The flags' `-e` that count as the repository's own. */
  kept?: readonly string[];
  isDryRun?: boolean;
}

export interface Repository {
  cwd: string;
  root: string;
  inGit: boolean;
  work: FileTree;
  /** The files, from the root, that `work` has and a sparse checkout leaves off the disk. */
  leftOut: ReadonlySet<string>;
  config: Config;
  /** As `work` spells it. It may not exist yet. */
  recordFile: string;
  record: ReadonlyMap<string, RecordEntry>;
  /** All of them, also where `-i` or `--cluster` picks one. */
  clusters(): Cluster[];
  /** The one that `name`, the flags or the working folder mean. Its inventory is empty where there is none at all. */
  select(name?: string): Cluster;
  /** What kplan.yaml would list for a cluster. A hosts file that git ignores is missing in CI, so its folder stands for it. */
  sourcesToList(cluster: Cluster): Promise<string[]>;
  /** kplan.yaml, or where it would be written. */
  configFile: string;
  /** For a plan from flags alone. */
  withoutInventory(): Cluster;
  /** As the work tree has it. */
  view(cluster: Cluster): Promise<ClusterView>;
  /** As HEAD has it, and the same object as `view` where that is no different. Undefined where it is not committed. */
  committedView(cluster: Cluster, cache: Cache): Promise<ClusterView | undefined>;
  /** As the record says that it last ran. Undefined where it has no entry. */
  ranInventory(cluster: Cluster, cache: Cache): Promise<RanInventory | undefined>;
  /** What the record keeps of the work tree's or HEAD's view. */
  noteInventory(view: ClusterView, options: NoteOptions): Promise<RecordedInventory | undefined>;
}

/** Every cluster that can be read. One that cannot is reported where the edits reach it. */
export async function viewsOf(repository: Repository, except?: Cluster): Promise<ClusterView[]> {
  const others = repository.clusters().filter(({ name }) => name !== except?.name);
  const views = await Promise.all(others.map((other) => repository.view(other).catch(asKplanError)));
  return views.flatMap((view) => (view instanceof KplanError ? [] : view));
}

function perCluster<Rest extends unknown[], Result>(read: (cluster: Cluster, ...rest: Rest) => Result): typeof read {
  const cache = new Cache();
  return (cluster, ...rest) => cache.get(cluster, '', () => read(cluster, ...rest));
}

function outsideCheckout({ leftOut }: Repository, place: Place, { paths }: Inputs): Finding[] {
  const keys = paths.flatMap((path) => fromRoot(path, place) ?? []);
  const files = [...leftOut].filter((file) => keys.some((key) => isWithin(file, key)));
  if (files.length === 0) return [];
  const message = `This sparse checkout leaves out ${listWords(files, 2)}. kplan reads that from git, but a playbook would run without it.`;
  return [finding('outside-sparse-checkout', { message, remedy: 'Add its folder with `git sparse-checkout add`.' })];
}

/** A record that only one machine has gives that machine other plans than CI and everyone else. */
export async function ignoredRecord({ inGit, cwd, recordFile }: Repository): Promise<Finding[]> {
  if (!inGit || !(await askGit(cwd, ['check-ignore', '--', recordFile])).stdout.length) return [];
  const message = 'git ignores the record, so pull requests and other clones are judged without it.';
  const remedy = `Add !${RECORD_FILE} to .gitignore, and commit the file.`;
  return [finding('record-ignored', { message, remedy, file: recordFile })];
}

const NOTHING: ReadonlySet<string> = new Set();

function assemble(
  layout: Layout,
  status: Promise<WorkStatus> | undefined,
  chosen: Selection | undefined,
  options: RepositoryOptions,
  leftOut: ReadonlySet<string>,
): Repository {
  const { tree: work, place } = layout;
  const given = readGiven(options, work);
  const withFlags = perCluster(flagsAdder(options, given));
  const unlisted = chosen?.unlisted && chosen.cluster.inventory.length > 0 ? chosen.cluster : undefined;
  const listed = layout.clusters.map((each) => (each.name === chosen?.cluster.name ? chosen.cluster : each));
  const clusters = [...listed, ...(unlisted ? [unlisted] : [])].map(withFlags);
  const names = new Set(clusters.map(({ name }) => name));
  let revision: Promise<Revision> | undefined;
  let committed: Promise<Committed> | undefined;
  const readRevision = (): Promise<Revision> =>
    (revision ??= Promise.resolve(status).then(
      (known) => new Revision(layout, filesOfWorkTree(place, work, known), given, unlisted),
    ));
  const recordFile = work.locate(join(place.root, RECORD_FILE));
  const record = readRecord(work, recordFile);
  const stray = { file: recordFile, entries: new Map([...record].filter(([name]) => !names.has(name))) };
  let ignored: Promise<Finding[]> | undefined;
  const isUnseen = (known: WorkStatus | undefined): boolean =>
    record.size > 0 && !known?.listing.has(RECORD_FILE) && !known?.changed.has(RECORD_FILE);
  const present = status?.then(({ head: commit, listing, changed }): Present => ({
    place,
    tree: work,
    commit,
    listing,
    changed,
    blobs: new Blobs(place.root),
    cache: new Cache(),
  }));
  // Whoever awaits it gets the error.
  present?.catch(() => {});

  const repository: Repository = {
    ...place,
    inGit: status !== undefined,
    work,
    leftOut,
    config: layout.config,
    recordFile,
    record,
    clusters: () => [...clusters],
    select: (name = options.cluster) =>
      withFlags((chosen && name === options.cluster ? chosen : selectCluster(layout, name)).cluster),
    configFile: layout.config.file ?? work.locate(join(place.root, CONFIG_FILES[0]!)),
    async sourcesToList({ inventory }) {
      const known = await status;
      const isIgnored = (source: string): boolean => {
        const key = fromRoot(source, place);
        return known !== undefined && key !== undefined && !known.listing.has(key) && !known.changed.has(key);
      };
      const standsFor = (source: string): boolean =>
        sourcesOfFolder(work, folderOf(work, source)).inventory.join() === source;
      return inventory.map((source) => (isIgnored(source) && standsFor(source) ? folderOf(work, source) : source));
    },
    withoutInventory: () => withFlags(NO_INVENTORY),
    view: perCluster(async (cluster) => {
      const view = await (await readRevision()).view(cluster);
      const isChosen = cluster.name === chosen?.cluster.name;
      // What discovery made of the cluster's folder says nothing once `-i` names its files.
      const kept = view.findings.filter(
        ({ code }) => !(isChosen && options.inventory?.length && code === 'hosts-file-chosen'),
      );
      ignored ??= Promise.resolve(status).then((known) => (isUnseen(known) ? ignoredRecord(repository) : []));
      view.findings = [...(isChosen ? chosen.findings : []), ...kept, ...(await ignored)];
      if (stray.entries.size > 0 && !record.has(cluster.name)) view.stray = stray;
      if (leftOut.size > 0)
        view.findings.push(...outsideCheckout(repository, place, await (await readRevision()).inputsOf(cluster)));
      if (options.runAnsibleInventory) {
        view.inventory.listings = await runAnsibleInventory(view, place.cwd, options.vaultPasswordFiles ?? []);
      }
      return view;
    }),
    committedView: perCluster(async (cluster, cache: Cache) => {
      const view = await repository.view(cluster);
      committed ??= readRevision().then(async (each) => openCommitted(each, await status, given, unlisted));
      return (await committed)(view, cache);
    }),
    async ranInventory(cluster, cache) {
      const entry = record.get(cluster.name);
      const view = await repository.view(cluster);
      return entry && recallInventory({ present: await present, view, entry, record, given: given.extraVars, cache });
    },
    async noteInventory(view, { kept = [], isDryRun }) {
      const now = await present;
      if (!now) return undefined;
      const { noteInventory, keepUncommitted } = await import('./ran/note.js');
      const version = view.tree === work ? now : { ...now, changed: NOTHING };
      const noted = await noteInventory(
        version,
        withoutGiven(
          view,
          given.extraVars.filter((each) => !kept.includes(each)),
        ),
      );
      if (!isDryRun) await keepUncommitted(version, noted);
      return noted;
    },
  };
  return repository;
}

/** `hasMoved` marks the second look, from the repository that a discovered cluster turned out to lie in. */
async function openAt(place: Place, options: RepositoryOptions, hasMoved: boolean): Promise<Repository> {
  const inGit = isGitRoot(place.root);
  // git works while the files are read.
  const status = inGit ? readWorkStatus(place.root) : undefined;
  // Whoever awaits it gets the error.
  status?.catch(() => {});
  const { tree: work, leftOut } = await withSparseFiles(place, new WorkTree(place.cwd, place.root));
  const paths = (options.inventory ?? []).map((path) => work.locate(absolutePath(path, options)));
  const start = isWithin(place.cwd, place.root) ? place.cwd : resolve(place.cwd, paths.at(-1) ?? place.root);
  const layout = await Layout.read(work, place, { inGit, start, environment: options.environment ?? {} });
  if (paths.length > 0) {
    const chosen = selectByInventory(layout, paths, hasMoved ? undefined : options.cluster, '-i');
    return assemble(layout, status, chosen, options, leftOut);
  }
  // Some commands take every cluster. For the others, `select` throws the same error again.
  const selection = attempt(() => selectCluster(layout, options.cluster), 'several-clusters', 'unknown-cluster');
  const chosen = selection instanceof KplanError ? undefined : selection;
  const inventory = chosen && !layout.configured(chosen.cluster.name) ? chosen.cluster.inventory : [];
  const source = inventory.at(-1);
  const root = source === undefined ? place.root : findInventoryRoot(resolve(place.cwd, source), place.root);
  if (root === place.root) return assemble(layout, status, chosen, options, leftOut);
  return openAt({ ...place, root }, { ...options, inventory }, true);
}

export async function openRepository(options: RepositoryOptions): Promise<Repository> {
  const cwd = realpathSync.native(options.cwd);
  const home = findRoot(cwd) ?? cwd;
  const source = options.inventory?.at(-1);
  const root = source === undefined ? home : findInventoryRoot(absolutePath(source, options), home);
  return openAt({ cwd, root }, options, false);
}
