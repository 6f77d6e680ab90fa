import type { OpenCatalog } from '../catalog/release.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { Waivers } from '../findings/waivers.js';
import { Cache } from '../model/cache.js';
import { asKplanError, attempt, KplanError } from '../model/errors.js';
import type { Planning } from '../plan/plan.js';
import { planCluster } from '../plan/planner.js';
import type { PlanRequest } from '../plan/request.js';
import { allPinsOf, type Cluster, type ClusterView } from '../repository/cluster.js';
import type { Evidence } from '../repository/evidence.js';
import type { RecordEntry } from '../repository/record/record-entry.js';
import type { Repository } from '../repository/repository.js';
import type { Target } from '../route/target.js';
import type { Invocation } from '../run/playbook-folder.js';
import { loadKnowledge } from './load-knowledge.js';
import { withWaiversOf } from './waivers.js';

export interface WorkspaceOptions {
  fromTag?: string;
  from?: string;
  target: Target;
  unpin?: readonly string[];
  invocation: Invocation;
  /** From `--ignore`; kplan.yaml's are added to them. */
  waivers: Waivers;
}

/** A repository, the catalog and what the user asked for: all that a plan is made from. */
export class Workspace {
  readonly repository: Repository;
  readonly catalog: OpenCatalog;
  readonly knowledge: Knowledge;
  readonly options: WorkspaceOptions;
  /** By cluster. */
  readonly #evidence = new Map<string, Evidence>();

  constructor(repository: Repository, catalog: OpenCatalog, options: WorkspaceOptions) {
    this.repository = repository;
    this.catalog = catalog;
    this.knowledge = loadKnowledge(catalog);
    this.options = { ...options, waivers: withWaiversOf(repository.config, options.waivers) };
  }

  /** The cluster that was chosen. With the whole start given, none need be. */
  selectOrNone(): Cluster {
    const isGiven = this.options.fromTag !== undefined && this.options.from !== undefined;
    const chosen = isGiven ? attempt(() => this.repository.select(), 'several-clusters') : this.repository.select();
    return chosen instanceof KplanError ? this.repository.withoutInventory() : chosen;
  }

  /** Every later plan of the cluster is judged with it. */
  addEvidence(name: string, evidence: Evidence): void {
    this.#evidence.set(name, { ...this.#evidence.get(name), ...evidence });
  }

  async request(cluster: Cluster): Promise<PlanRequest> {
    const { repository, catalog, knowledge } = this;
    const common = { ...this.options, knowledge, cache: new Cache(), evidence: this.#evidence.get(cluster.name) };
    const [view, committed] = await Promise.all([
      repository.view(cluster),
      repository.committedView(cluster, common.cache),
    ]);
    if (cluster.inventory.length === 0 && this.options.fromTag !== undefined) return { ...common, view: bare(view) };
    const record = cluster.inventory.length > 0 ? repository.record.get(cluster.name) : undefined;
    const folders = [...allPinsOf(view).map((pin) => pin.folder), this.options.invocation.kubespray];
    if (record) await learnRecordedCommit(catalog, record, folders);
    const ran = record && (await repository.ranInventory(cluster, common.cache));
    return { ...common, invocation: withoutSharedCheckout(common.invocation, view), view, committed, record, ran };
  }

  async plan(cluster: Cluster, overrides: Partial<PlanRequest> = {}): Promise<Planning> {
    return planCluster({ ...(await this.request(cluster)), ...overrides });
  }
}

/** `--kubespray` may name the checkout that other clusters run from. A cluster with its own pin must not move or use that. */
export function withoutSharedCheckout(invocation: Invocation, { outranked, tree }: ClusterView): Invocation {
  const { kubespray } = invocation;
  const isGiven = (folder: string | undefined): boolean =>
    folder !== undefined && kubespray !== undefined && tree.realPath(folder) === tree.realPath(tree.locate(kubespray));
  return outranked?.pins.some(({ folder }) => isGiven(folder)) ? { ...invocation, kubespray: undefined } : invocation;
}

/** The record may name a commit between tags, which only Kubespray's own objects can explain. */
export async function learnRecordedCommit(
  catalog: OpenCatalog,
  { tag, commit }: RecordEntry,
  folders: readonly (string | undefined)[],
): Promise<void> {
  for (const folder of folders) {
    if (folder === undefined || catalog.find(tag)) continue;
    // Where no folder has it, loading the tag fails with the message that says what to do.
    await catalog.readFrom(folder, commit ?? tag).catch(asKplanError);
  }
}

/** A plan from flags alone is about no cluster of this repository, whose pins and commands then do not count. */
function bare({ cluster, tree, inventory }: ClusterView): ClusterView {
  const request = { ...inventory, playbookFolders: [], extraVars: cluster.extraVars };
  return { cluster, tree, inventory: request, pins: [], findings: [], notChecked: [] };
}
