import type { Release } from '../catalog/release.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { Cache } from '../model/cache.js';
import { pick } from '../model/collections.js';
import type { ClusterView } from '../repository/cluster.js';
import type { Evidence } from '../repository/evidence.js';
import { startDraft } from './draft.js';
import { nodeVersions } from './kube-version.js';
import { Settings } from './settings.js';

/** One version of a cluster's files, which any release can read. What was parsed lives as long as `cache`. */
export class ClusterInventory {
  readonly knowledge: Knowledge;
  readonly view: ClusterView;
  readonly cache: Cache;
  readonly #evidence: Evidence;

  constructor(knowledge: Knowledge, view: ClusterView, cache: Cache = new Cache(), evidence: Evidence = {}) {
    this.#evidence = evidence;
    this.knowledge = knowledge;
    this.view = view;
    this.cache = cache;
  }

  /** Without `kubeVersion`, at the oldest version that its nodes have. */
  at(release: Release, kubeVersion?: string): Settings {
    if (kubeVersion === undefined) {
      const [oldest] = nodeVersions(this.at(release, release.defaultKubeVersion));
      return this.at(release, oldest?.version ?? release.defaultKubeVersion);
    }
    const { knowledge, view, cache } = this;
    const draft = cache.get(this, 'draft', () => startDraft(view.tree, view.inventory, cache));
    const source = { knowledge, draft, evidence: { ...this.#evidence, ...pick(view.cluster, 'architectures', 'os') } };
    return cache.get(this, `${release.tag} ${kubeVersion}`, () => new Settings(source, release, kubeVersion));
  }
}
