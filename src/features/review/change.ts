import { realpathSync } from 'node:fs';
import type { OpenCatalog } from '../../catalog/release.js';
import { addSharedReleases, sharedTags } from '../../catalog/shared-folder.js';
import { notChecked, type NotChecked } from '../../findings/finding.js';
import { Blobs, type CommitListing, differingPaths, listCommit, type Listing } from '../../git/objects.js';
import { findMergeBase, refuseOptionLike, resolveCommit } from '../../git/refs.js';
import { readWorkStatus } from '../../git/work-status.js';
import { Cache } from '../../model/cache.js';
import { asKplanError, attempt, BAD_CONTENT, KplanError } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { type Cluster, existsIn } from '../../repository/cluster.js';
import { Layout } from '../../repository/discovery/layout.js';
import { selectByInventory, selectCluster, type Selection } from '../../repository/discovery/selection.js';
import { Earlier } from '../../repository/earlier.js';
import type { CommitTree } from '../../repository/files/commit-tree.js';
import { type Files, filesOfCommit, filesOfWorkTree } from '../../repository/files/files.js';
import { isWithin, type Place } from '../../repository/files/paths.js';
import { findInventoryRoot, findRoot, findUp, isGitRoot, RECORD_FILE } from '../../repository/files/root.js';
import { withSparseFiles } from '../../repository/files/sparse.js';
import { WorkTree } from '../../repository/files/work-tree.js';
import { absolutePath, flagsAdder, readGiven, type RepositoryOptions } from '../../repository/given.js';
import type { Present } from '../../repository/ran/inputs.js';
import { Reach } from '../../repository/reach.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import { readRecord } from '../../repository/record/record-file.js';
import { Revision } from '../../repository/revision.js';

export interface ChangeOptions extends RepositoryOptions {
  base: string;
  /** The work tree, if absent. */
  head?: string;
}

/** The repository before or after the change. */
export interface Side {
  revision: Revision;
  clusters: Cluster[];
  record: ReadonlyMap<string, RecordEntry>;
}

/** Two versions of a repository. Neither is trusted, and their paths are from the repository's root. */
export interface Change {
  root: string;
  mergeBase: string;
  /** Undefined for the work tree. */
  headCommit?: string;
  /** The head has no commit that the base lacks. */
  isOnBase: boolean;
  base: Side;
  head: Side;
  /** Reads a cluster of the base. */
  earlier: Earlier;
  notChecked: NotChecked[];
  changed: ReadonlySet<string>;
  reach: Reach;
  /** The head, to find in it the inventory that a record names. */
  present: Present;
  /** `-e` on the command line. */
  given: readonly string[];
  /** The one cluster that `-i` or `--cluster` asks about. */
  only?: string;
}

interface Versions {
  before: Files & { tree: CommitTree };
  after: Files;
  listing: Listing;
  changed: Set<string>;
  present: Present;
}

function findGitRoot(options: ChangeOptions, cwd: string): string {
  const home = findRoot(cwd) ?? cwd;
  const source = options.inventory?.at(-1);
  const usual = source === undefined ? home : findInventoryRoot(absolutePath(source, options), home);
  const root = isGitRoot(usual) ? usual : findUp(cwd, isGitRoot);
  if (root !== undefined) return root;
  throw new KplanError(
    'not-a-repository',
    `${cwd} is not in a git repository. Run kplan review in a clone of the inventory's.`,
  );
}

async function readVersions(place: Place, { base, head }: ChangeOptions): Promise<Versions> {
  const { root } = place;
  const blobs = new Blobs(root);
  const listed = async (commit: Promise<string>): Promise<[string, CommitListing]> => [
    await commit,
    await listCommit(root, await commit),
  ];
  const mergeBase = findMergeBase(root, base, head ?? 'HEAD');
  if (head !== undefined) {
    const [[from, listing], [to, later]] = await Promise.all([
      listed(mergeBase),
      listed(resolveCommit(root, '--head', head)),
    ]);
    const [before, after] = [filesOfCommit(place, from, listing, blobs), filesOfCommit(place, to, later, blobs)];
    const present = {
      place,
      tree: after.tree,
      commit: to,
      listing: later,
      changed: new Set<string>(),
      blobs,
      cache: new Cache(),
    };
    return { before, after, listing, changed: new Set(differingPaths(listing, later)), present };
  }
  const [from, status] = await Promise.all([mergeBase, readWorkStatus(root)]);
  const isOnBase = from === status.head;
  const listing = isOnBase ? status.listing : await listCommit(root, from);
  const changed = new Set([...(isOnBase ? [] : differingPaths(listing, status.listing)), ...status.changed]);
  const { tree } = await withSparseFiles(place, new WorkTree(root, root, true));
  // A copy of Kubespray is read through the tree, which follows no link out of the repository, and never from the disk.
  const isOnDisk = (): boolean => false;
  const before = { ...filesOfCommit(place, from, listing, blobs, { tree, changed }), isOnDisk };
  const present = { ...status, place, tree, commit: status.head, blobs, cache: new Cache() };
  return { before, after: { ...filesOfWorkTree(place, tree, status), isOnDisk }, listing, changed, present };
}

function chosenIn(layout: Layout, options: ChangeOptions): Selection | undefined {
  const paths = (options.inventory ?? []).map((path) => layout.tree.locate(absolutePath(path, options)));
  if (paths.length > 0) return selectByInventory(layout, paths, options.cluster, '-i');
  return options.cluster === undefined ? undefined : selectCluster(layout, options.cluster);
}

/** The base may still pin a release whose file the change removes. A file that is damaged there must not bar its own removal. */
async function addReleasesOf(catalog: OpenCatalog, base: FileTree, head: FileTree): Promise<void> {
  const kept = sharedTags(head);
  for (const tag of sharedTags(base).filter((each) => !kept.includes(each)))
    await addSharedReleases(catalog, base, [tag]).catch(asKplanError);
  await addSharedReleases(catalog, head, kept);
}

export async function openChange(options: ChangeOptions): Promise<Change> {
  refuseOptionLike('--base', options.base);
  refuseOptionLike('--head', options.head ?? 'HEAD');
  const cwd = realpathSync.native(options.cwd);
  const root = findGitRoot(options, cwd);
  const place = { cwd: root, root };
  const { before, after, listing, changed, present } = await readVersions(place, options);
  await addReleasesOf(options.catalog, before.tree, after.tree);
  const reading = { inGit: true, start: isWithin(cwd, root) ? cwd : root };
  const head = await Layout.read(after.tree, place, reading);
  const earlier = new Earlier('the base', before.tree, after.tree);
  const given = readGiven(options, after.tree);
  const withFlags = flagsAdder(options, given);
  const chosen = chosenIn(head, options);
  const sideOf = (layout: Layout, files: Files, record: Side['record']): Side => {
    const own = chosen && existsIn(files.tree, chosen.cluster) ? chosen.cluster : undefined;
    const unlisted = chosen?.unlisted ? own : undefined;
    const listed = layout.clusters.map((each) =>
      each.name === own?.name ? { ...each, inventory: own.inventory } : each,
    );
    const clusters = [...listed, ...(unlisted ? [unlisted] : [])].map(withFlags);
    return { revision: new Revision(layout, files, given, unlisted), clusters, record };
  };
  const record = readRecord(after.tree, RECORD_FILE);
  const earlierRecord =
    changed.has(RECORD_FILE) || after.tree.isLink(RECORD_FILE)
      ? attempt(() => readRecord(before.tree, RECORD_FILE), ...BAD_CONTENT)
      : record;
  const isDamaged = earlierRecord instanceof KplanError;
  return {
    root,
    mergeBase: before.commit ?? '',
    isOnBase: after.commit === before.commit,
    headCommit: after.isWorkTree ? undefined : after.commit,
    base: await earlier.read(async () =>
      sideOf(await Layout.read(before.tree, place, reading), before, isDamaged ? new Map() : earlierRecord),
    ),
    earlier,
    notChecked: isDamaged
      ? [
          notChecked(
            'change-not-compared',
            `The runs that were pending, because ${RECORD_FILE} is damaged at the base.`,
            true,
          ),
        ]
      : [],
    head: sideOf(head, after, record),
    changed,
    reach: new Reach(changed, before, listing, after.tree),
    present,
    given: given.extraVars,
    only: chosen?.cluster.name,
  };
}
