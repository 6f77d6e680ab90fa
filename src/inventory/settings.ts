import type { Definition } from '../ansible/definition.js';
import { defaultFor, type Roles } from '../ansible/evaluation.js';
import type { InventoryRequest } from '../ansible/inventory-request.js';
import { NODE_GROUPS, RENAMED_GROUPS } from '../ansible/membership.js';
import type { Reading } from '../ansible/reading.js';
import { Variables } from '../ansible/variables.js';
import type { VarsFile } from '../ansible/vars-files.js';
import type { LoadedState, Release } from '../catalog/release.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { joined } from '../model/collections.js';
import type { FileTree } from '../model/file-tree.js';
import type { Cluster } from '../repository/cluster.js';
import type { Evidence } from '../repository/evidence.js';
import type { RecordEntry } from '../repository/record/record-entry.js';
import { type Draft, startDraft } from './draft.js';
import { rolesOf } from './roles.js';

const MANY_HOSTS = 50;

// No group can have a space in its name.
const CLUSTER = 'nodes and etcd';
const UNIONS: Record<string, readonly string[]> = { k8s_cluster: NODE_GROUPS, [CLUSTER]: ['k8s_cluster', 'etcd'] };

interface Source {
  knowledge: Knowledge;
  draft: Draft;
  /** With what `--arch` and kplan.yaml say of the nodes. */
  evidence?: Evidence & Pick<Cluster, 'architectures' | 'os'>;
  /** What the cluster ran with. Its component pins count in place of the inventory's. */
  recorded?: Pick<RecordEntry, 'componentPins' | 'settings'>;
}

/** An inventory as one release sees it at one Kubernetes version: run-time groups and role defaults included. */
export class Settings implements LoadedState {
  readonly tag: string;
  readonly release: Release;
  readonly kubeVersion: string;
  readonly knowledge: Knowledge;
  readonly draft: Draft;
  readonly recorded: Source['recorded'];
  readonly variables: Variables;
  readonly #source: Source;
  readonly #roles: Roles;
  readonly #results = new Map<string, unknown>();
  readonly #readings = new Map<readonly string[], Map<string, Reading[]>>();
  readonly #hosts = new Map<string, readonly string[]>();
  #unread?: boolean;
  #nameSet?: ReadonlySet<string>;

  constructor(source: Source, release: Release, kubeVersion: string) {
    this.#source = source;
    this.tag = release.tag;
    this.release = release;
    this.kubeVersion = kubeVersion;
    this.knowledge = source.knowledge;
    this.draft = source.draft;
    this.recorded = source.recorded;
    this.#roles = rolesOf(source.knowledge, release, kubeVersion);
    this.variables = new Variables(source.draft, release.grouping, this.#roles);
  }

  /** The same files at another release or version. */
  at(release: Release, kubeVersion: string = this.kubeVersion): Settings {
    return new Settings({ ...this.#source, recorded: undefined }, release, kubeVersion);
  }

  /** The same cluster with other files. */
  over(tree: FileTree, request: InventoryRequest = this.draft.original): Settings {
    const draft = startDraft(tree, request, this.draft.cache);
    return new Settings({ ...this.#source, draft, recorded: undefined }, this.release, this.kubeVersion);
  }

  ranWith(recorded: Source['recorded']): Settings {
    const isKnown = recorded?.componentPins ?? recorded?.settings;
    return isKnown ? new Settings({ ...this.#source, recorded }, this.release, this.kubeVersion) : this;
  }

  /** Keeps a result that depends on these settings alone. */
  once<Result>(key: string, compute: () => Result): Result {
    if (!this.#results.has(key)) this.#results.set(key, compute());
    return this.#results.get(key) as Result;
  }

  /** False where stand-in hosts take the place of real ones: nothing may then be concluded from hosts. */
  get hasHosts(): boolean {
    return this.draft.hasHosts;
  }

  get evidence(): NonNullable<Source['evidence']> {
    return this.#source.evidence ?? {};
  }

  /** Kubernetes nodes and etcd members. */
  get clusterHosts(): readonly string[] {
    return this.hosts(CLUSTER);
  }

  /** By today's group names at every release. The lists are shared, because what is worked out is kept with each. */
  hosts(group: string): readonly string[] {
    return this.#hosts.get(group) ?? this.#hosts.set(group, this.#findHosts(group)).get(group)!;
  }

  #findHosts(group: string): readonly string[] {
    const { groups } = this.variables;
    return this.draft.cache.get(groups, group, () => {
      const spellings = [group, ...[...RENAMED_GROUPS].flatMap(([old, now]) => (now === group ? old : []))];
      const parts = Object.hasOwn(UNIONS, group) ? (UNIONS[group] ?? []).map((part) => this.hosts(part)) : [];
      const lists = [...parts, ...spellings.map((name) => groups.get(name) ?? [])];
      return [...new Set(joined(lists))];
    });
  }

  /** One reading for each outcome among `hosts`, which defaults to the Kubernetes nodes. Never empty. */
  read(name: string, hosts?: readonly string[]): Reading[] {
    const among = hosts?.length ? hosts : this.hosts('k8s_cluster');
    let known = this.#readings.get(among);
    if (!known) this.#readings.set(among, (known = new Map()));
    let readings = known.get(name);
    if (!readings)
      known.set(name, (readings = this.#unset(name, among) ?? this.#evaluate(name, among.length > 0 ? among : [''])));
    return readings;
  }

  #areInCluster(hosts: readonly string[]): boolean {
    if (hosts.length === 0) return false;
    return hosts === this.hosts('k8s_cluster') || this.variables.among(hosts, this.clusterHosts) === hosts;
  }

  get #hasUnreadFiles(): boolean {
    return (this.#unread ??= this.unreadFiles().length > 0);
  }

  /** A plain value that each of thousands of hosts sets for itself, as `ip` is, reads the same at every run. */
  #evaluate(name: string, hosts: readonly string[]): Reading[] {
    if (hosts.length < MANY_HOSTS || this.#hasUnreadFiles || this.#roles.outranksInventory(name))
      return this.variables.read(name, hosts);
    const sources = this.variables.definitions(name, hosts);
    const last = this.draft.cache.get(
      hosts,
      `own ${name}`,
      (): { sources?: Definition[]; readings?: Reading[] } => ({}),
    );
    if (
      last.readings &&
      last.sources?.length === sources.length &&
      last.sources.every((each, at) => each === sources[at])
    )
      return last.readings;
    const readings = this.variables.read(name, hosts);
    const isOwn = (each: Reading): boolean =>
      each.status === 'known' && each.definition.scope.kind === 'host' && each.reads.length === 0;
    if (readings.every(isOwn)) Object.assign(last, { sources, readings });
    return readings;
  }

  /** Most of what the hazards ask about is set nowhere, and then needs no evaluation. */
  #unset(name: string, hosts: readonly string[]): Reading[] | undefined {
    if (this.isSet(name) || this.#hasUnreadFiles || !this.#areInCluster(hosts)) return undefined;
    const fallback = defaultFor(this.#roles, name);
    return [
      {
        name,
        status: 'unset',
        hasDefault: fallback !== undefined,
        value: fallback?.value,
        reads: [],
        secret: false,
        outrankedBy: [],
        hosts,
      },
    ];
  }

  /** What the first control-plane node sees. */
  first(name: string): Reading {
    return this.variables.readFor(this.hosts('k8s_cluster')[0] ?? '', name);
  }

  /** Every variable that the inventory sets for a cluster host. */
  names(): readonly string[] {
    return this.once('names', () => this.variables.names(this.clusterHosts));
  }

  /** Far cheaper than reading it. */
  isSet(name: string): boolean {
    return (this.#nameSet ??= this.variables.asSet(this.names())).has(name);
  }

  /** Every definition that Ansible loads for a cluster host, the losing ones too. */
  definitions(name: string): Definition[] {
    return this.variables.definitions(name, this.clusterHosts);
  }

  /** Those among all its definitions that hold a template. */
  templates(): readonly Definition[] {
    return this.variables.templates(this.clusterHosts);
  }

  /** The variables files of cluster hosts whose content is not known. */
  unreadFiles(): VarsFile[] {
    return this.variables.files(this.clusterHosts).filter(({ unread }) => unread);
  }
}
