import { finding } from '../findings/finding.js';
import { Blobs } from '../git/objects.js';
import type { WorkStatus } from '../git/work-status.js';
import type { Cache } from '../model/cache.js';
import type { FileTree } from '../model/file-tree.js';
import { type Cluster, type ClusterView, existsIn } from './cluster.js';
import { Layout } from './discovery/layout.js';
import { Earlier } from './earlier.js';
import { filesOfCommit } from './files/files.js';
import { RECORD_FILE } from './files/root.js';
import { Reach } from './reach.js';
import { type Given, Revision } from './revision.js';

/** Turns the work tree's view of a cluster into HEAD's. */
export type Committed = (view: ClusterView, cache: Cache) => Promise<ClusterView | undefined>;

/** The same cluster at HEAD, where its name or its files may have been others. */
function counterpart(cluster: Cluster, { layout, ownership }: Revision, work: FileTree): Cluster | undefined {
  const isThere = (each: Cluster): boolean => existsIn(layout.tree, each) && ownership.isCommitted(each);
  const named = layout.found.get(cluster.name)?.cluster;
  // A namesake whose files are still there is another cluster, not this one before a move.
  const hasMoved = named && !existsIn(work, named);
  if (!isThere(cluster))
    return named && hasMoved && isThere(named) ? { ...cluster, inventory: named.inventory } : undefined;
  return { ...cluster, name: (named ?? layout.clustersWith(cluster.inventory)[0] ?? cluster).name };
}

/** A pin that is not committed yet is the only word on the release. */
function withPins(committed: ClusterView, view: ClusterView): ClusterView {
  if (committed.pins.length > 0 || committed.pinProblem !== undefined || view.pins.length === 0) return committed;
  const { pins, release, pinProblem } = view;
  const message = `The ${pins[0]?.description} is not committed yet. It is assumed to name what the cluster last ran.`;
  return { ...committed, pins, release, pinProblem, findings: [finding('pin-assumed', { message })] };
}

/** The repository as HEAD has it. What git does not track, such as an ignored file or a nested clone, is read from the disk. */
export async function openCommitted(
  work: Revision,
  status: WorkStatus | undefined,
  given: Given,
  unlisted?: Cluster,
): Promise<Committed> {
  if (status?.head === undefined) return async () => undefined;
  const { head, listing, changed } = status;
  if ([...changed].every((path) => path === RECORD_FILE)) {
    return async (view) => (work.ownership.isCommitted(view.cluster) ? view : undefined);
  }
  const { place, tree } = work.files;
  const files = filesOfCommit(place, head, listing, new Blobs(place.root), { tree, changed });
  const earlier = new Earlier('HEAD', files.tree, tree);
  const isThere = unlisted && existsIn(files.tree, unlisted);
  const revision = await earlier.read(async () => {
    const layout = await Layout.read(files.tree, place, work.layout.options);
    return new Revision(layout, files, given, isThere ? unlisted : undefined);
  });
  const reach = new Reach(changed, files, listing, tree);
  return async (view, cache) => {
    const cluster = counterpart(view.cluster, revision, tree);
    if (!cluster) return undefined;
    const inputs = await earlier.read(() => revision.inputsOf(cluster));
    if (earlier.sharedStandIns.size === 0 && !reach.alters(inputs, await work.inputsOf(view.cluster))) return view;
    return withPins(await earlier.view(revision, cluster, cache, view.inventory.listings), view);
  };
}
