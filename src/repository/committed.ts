import { finding } from '../findings/registry.js';
import { KplanError } from '../model/errors.js';
import type { Cluster, ClusterView } from './cluster.js';
import { Blobs } from './git/objects.js';
import type { WorkStatus } from './git/work-status.js';
import { Layout } from './layout.js';
import { folderOf, fromRoot, under } from './paths.js';
import { Reach } from './reach.js';
import { Revision, type Given } from './revision.js';
import { RECORD_FILE } from './root.js';
import { filesOfCommit } from './versions.js';

/** The repository as HEAD has it. What git does not track is taken as it stands. */
export class Committed {
  readonly #work: Revision;
  /** Undefined where the work tree does not differ. */
  readonly #head?: { revision: Revision; reach: Reach };

  static async open(
    work: Revision,
    status: WorkStatus,
    given: Given,
    unlisted?: Cluster,
  ): Promise<Committed | undefined> {
    const { head, listing, changed } = status;
    if (head === undefined) return undefined;
    if ([...changed].every((path) => path === RECORD_FILE)) return new Committed(work);
    const { place, tree } = work.files;
    const files = filesOfCommit(place, head, listing, new Blobs(place.root), { tree, changed });
    const layout = await Layout.read(files.tree, place, work.layout.options).catch((error: unknown) => {
      if (!(error instanceof KplanError) || error.code !== 'invalid-config') throw error;
      // The work tree's kplan.yaml has been read, so this is a mistake that is being mended.
      return Layout.read(files.tree, place, work.layout.options, work.layout.config);
    });
    const isThere = unlisted?.inventory.every((source) => files.tree.kind(source) !== 'missing');
    const revision = new Revision(layout, files, given, isThere ? unlisted : undefined);
    return new Committed(work, { revision, reach: new Reach(changed, files.tree, listing, place) });
  }

  private constructor(work: Revision, head?: { revision: Revision; reach: Reach }) {
    this.#work = work;
    this.#head = head;
  }

  /** `view` is the work tree's. */
  async view(view: ClusterView): Promise<ClusterView | undefined> {
    if (!this.#head) return this.#isTracked(view.cluster, this.#work) ? view : undefined;
    const { revision, reach } = this.#head;
    const cluster = this.#counterpart(view.cluster, revision);
    if (!cluster) return undefined;
    const { layout } = revision;
    const settings = [layout, this.#work.layout].flatMap(({ config, survey }) => [
      ...(config.file ? [config.file] : []),
      ...survey.ansibleConfigs,
    ]);
    const givenFiles = view.cluster.extraVars.flatMap((each) => (each.startsWith('@') ? each.slice(1) : []));
    const isReached =
      [...settings, ...givenFiles].some((file) => reach.touches(file)) ||
      (await reach.reaches(cluster, revision)) ||
      (await reach.reaches(view.cluster, this.#work));
    if (!isReached) return view;
    const committed = await revision.view(cluster);
    committed.inventory.listings = view.inventory.listings;
    // A file that `-e` names on kplan's command line, and that is not committed, has no earlier version to read.
    committed.inventory.extraVars = committed.inventory.extraVars.filter(
      (each) => typeof each !== 'string' || !each.startsWith('@') || layout.tree.kind(each.slice(1)) !== 'missing',
    );
    if (committed.pins.length > 0 || view.pins.length === 0) return committed;
    const { pins, release, pinProblem } = view;
    const message = `The ${pins[0]?.description} is not committed yet. It is assumed to name what the cluster last ran.`;
    return {
      ...committed,
      pins,
      release,
      pinProblem,
      findings: [...committed.findings, finding('pin-assumed', { message })],
    };
  }

  #isTracked({ inventory }: Cluster, { files }: Revision): boolean {
    const { tree, place } = files;
    return inventory
      .flatMap((source) => [source, under(tree, folderOf(tree, source), 'group_vars')])
      .flatMap((path) => fromRoot(tree.realPath(path), place) ?? [])
      .some((key) => files.isTracked(key));
  }

  /** The same cluster at HEAD, where its name or its files may have been others. */
  #counterpart(cluster: Cluster, revision: Revision): Cluster | undefined {
    const { layout } = revision;
    const isThere = (each: Cluster | undefined): boolean =>
      each !== undefined &&
      each.inventory.every((source) => layout.tree.kind(source) !== 'missing') &&
      this.#isTracked(each, revision);
    const named = layout.found.get(cluster.name)?.cluster;
    // A namesake whose files are still there is another cluster, not this one before a move.
    const hasMoved = named?.inventory.some((source) => this.#work.files.tree.kind(source) === 'missing');
    if (!isThere(cluster))
      return named && hasMoved && isThere(named) ? { ...cluster, inventory: named.inventory } : undefined;
    return { ...cluster, name: (named ?? layout.clustersWith(cluster.inventory)[0] ?? cluster).name };
  }
}
