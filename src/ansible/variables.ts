import { joined } from '../model/collections.js';
import type { Definition } from './definition.js';
import { Evaluation, type Roles } from './evaluation.js';
import type { Inventory } from './inventory.js';
import { membershipOf, type Cohort, type Grouping, type Membership } from './membership.js';
import { definitionsIn, groupFiles, hostFiles, indexHostVariables, Layer, type HostVariables } from './precedence.js';
import { valueIfKnown, type Outcome, type Reading } from './reading.js';
import { sameValue, type Value } from './value.js';
import type { VarsFile } from './vars-files.js';

const NOBODY: ReadonlySet<string> = new Set();
const NAMES_THE_HOST = ['inventory_hostname', 'inventory_hostname_short'];

/**
 * An inventory's variables, by host. A variable is evaluated once for each cohort, and again only for the hosts that
 * set something it reads, so thousands of like workers cost little more than one.
 */
export class Variables {
  readonly inventory: Inventory;
  readonly #roles: Roles | undefined;
  readonly #membership: Membership;
  readonly #extra: Layer;
  readonly #groupLayers = new Map<Cohort, Layer>();
  readonly #layersByHosts = new Map<readonly string[], Layer[]>();
  readonly #evaluations = new Map<Cohort | string, Evaluation>();
  #hostVariables: HostVariables | undefined;

  constructor(inventory: Inventory, grouping: Grouping, roles?: Roles) {
    this.inventory = inventory;
    this.#roles = roles;
    this.#membership = inventory.cache.get(inventory.topology, grouping, () =>
      membershipOf(inventory.topology, grouping),
    );
    this.#extra = new Layer(inventory.extraVars);
  }

  get groups(): ReadonlyMap<string, readonly string[]> {
    return this.#membership.hostsByGroup;
  }

  asSet(hosts: readonly string[]): ReadonlySet<string> {
    return this.inventory.cache.get(hosts, 'set', () => new Set(hosts));
  }

  /** Those of `hosts` that are among `others`. Like lists are one object, because results are kept by list. */
  among(hosts: readonly string[], others: readonly string[]): readonly string[] {
    return hosts === others ? hosts : this.#split(hosts, others).inside;
  }

  outside(hosts: readonly string[], others: readonly string[]): readonly string[] {
    return others.length === 0 ? hosts : this.#split(hosts, others).outside;
  }

  #split(hosts: readonly string[], others: readonly string[]): Record<'inside' | 'outside', readonly string[]> {
    return this.inventory.cache.ofAll([hosts, others], 'split', () => {
      const members = this.asSet(others);
      const inside = hosts.filter((host) => members.has(host));
      if (inside.length === hosts.length) return { inside: hosts, outside: [] };
      return { inside, outside: inside.length === 0 ? hosts : hosts.filter((host) => !members.has(host)) };
    });
  }

  readFor(host: string, name: string): Reading {
    return { ...this.#evaluationOf(host).outcome(name), hosts: [host] };
  }

  /** Every definition that the host loads; the last wins. */
  definitionsFor(host: string, name: string): Definition[] {
    return this.#evaluationOf(host).definitions(name);
  }

  /** One reading for each outcome among the hosts. */
  read(name: string, hosts: readonly string[]): Reading[] {
    const parts: [Outcome, readonly string[]][] = [];
    for (const [cohort, members] of this.#membership.partition(hosts)) {
      const shared = this.#evaluationOf(cohort).outcome(name);
      const own = this.#hostsThatDiffer(shared, members);
      if (own.size < members.length)
        parts.push([shared, own.size === 0 ? members : members.filter((host) => !own.has(host))]);
      for (const host of own) parts.push([this.#evaluationOf(host).outcome(name), [host]]);
    }
    const first = parts[0]?.[0];
    return first && parts.every(([outcome]) => sameOutcome(outcome, first))
      ? [Object.assign({ hosts }, first)]
      : byOutcome(parts);
  }

  /** The variables that are set for any of the hosts. */
  names(hosts: readonly string[]): readonly string[] {
    const wanted = this.asSet(hosts);
    const ofHosts = [...this.#ofHosts.byName].filter(([, all]) => all.some((each) => isFor(each, wanted)));
    const layers = this.#sharedLayers(hosts).slice(0, -1);
    const others = [...this.#extra.names(), ...ofHosts.map(([name]) => name)];
    const all = (): string[] => [...new Set(joined([...layers.map((layer) => [...layer.names()]), others]))];
    return this.inventory.cache.ofAll(layers, `names ${others.join()}`, all);
  }

  /** Every definition that any of the hosts loads, the losing ones too. */
  definitions(name: string, hosts: readonly string[]): Definition[] {
    const layers = this.#sharedLayers(hosts);
    const shared = definitionsIn(layers, name);
    return (shared.length > 1 ? [...new Set(shared)] : shared).concat(this.#setByHosts(name, hosts));
  }

  #setByHosts(name: string, hosts: readonly string[]): readonly Definition[] {
    const all = this.#ofHosts.byName.get(name);
    if (!all) return [];
    const wanted = this.asSet(hosts);
    return all.filter((each) => isFor(each, wanted));
  }

  /** Every definition with a template in it that any of the hosts loads. */
  templates(hosts: readonly string[]): Definition[] {
    const wanted = this.asSet(hosts);
    const shared = new Set(joined(this.#sharedLayers(hosts).map((layer) => layer.templates())));
    return [...shared, ...this.#ofHosts.templates.filter((each) => isFor(each, wanted))];
  }

  /** The variable files that any of the hosts loads. */
  files(hosts: readonly string[]): VarsFile[] {
    const folders = this.inventory.folders.filter((folder) => !folder.hosts.isEmpty);
    const ofHosts = folders.flatMap((folder) => hosts.flatMap((host) => folder.hosts.filesFor(host)));
    const files = joined([...this.#sharedLayers(hosts).map((layer) => layer.files), ofHosts]);
    return [...new Set(files)].filter(({ file }) => file !== undefined);
  }

  #sharedLayers(hosts: readonly string[]): Layer[] {
    let layers = this.#layersByHosts.get(hosts);
    if (!layers) {
      const cohorts = [...this.#membership.partition(hosts).keys()];
      layers = [...new Set(cohorts.map((cohort) => this.#groupLayer(cohort))), this.#extra];
      this.#layersByHosts.set(hosts, layers);
    }
    return layers;
  }

  #groupLayer(cohort: Cohort): Layer {
    let layer = this.#groupLayers.get(cohort);
    if (!layer) {
      // Most edits and most cohorts give the same files again.
      const files = groupFiles(this.inventory, cohort);
      const contents = files.map(({ definitions }) => definitions);
      this.#groupLayers.set(cohort, (layer = this.inventory.cache.ofAll(contents, 'layer', () => new Layer(files))));
    }
    return layer;
  }

  get #ofHosts(): HostVariables {
    return (this.#hostVariables ??= indexHostVariables(this.inventory));
  }

  #hostsThatDiffer({ name, reads }: Outcome, members: readonly string[]): ReadonlySet<string> {
    if (reads.some((each) => NAMES_THE_HOST.includes(each))) return this.asSet(members);
    const { byName, withUnreadFiles } = this.#ofHosts;
    if (!byName.has(name) && withUnreadFiles.length === 0 && !reads.some((each) => byName.has(each))) return NOBODY;
    const wanted = this.asSet(members);
    const hosts = new Set<string>();
    for (const { scope } of joined([name, ...reads].map((each) => byName.get(each) ?? [])))
      if (scope.kind === 'host' && wanted.has(scope.name)) hosts.add(scope.name);
    for (const host of withUnreadFiles) if (wanted.has(host)) hosts.add(host);
    return hosts;
  }

  #evaluationOf(subject: Cohort | string): Evaluation {
    let evaluation = this.#evaluations.get(subject);
    if (evaluation) return evaluation;
    const host = typeof subject === 'string' ? subject : undefined;
    const cohort = typeof subject === 'string' ? this.#membership.cohortOf(subject) : subject;
    const own = host === undefined ? [] : [new Layer(hostFiles(this.inventory, host))];
    evaluation = new Evaluation({
      request: this.inventory.request,
      cache: this.inventory.cache,
      roles: this.#roles,
      layers: [this.#groupLayer(cohort), ...own, this.#extra],
      provided: (name) => this.#provided(name, cohort, host),
    });
    this.#evaluations.set(subject, evaluation);
    return evaluation;
  }

  #provided(name: string, cohort: Cohort, host: string | undefined): Value | undefined {
    if (!this.inventory.hasHosts) return undefined;
    if (name === 'inventory_hostname') return host;
    if (name === 'inventory_hostname_short') return host && /^[\d.]+$|:/.test(host) ? host : host?.split('.')[0];
    if (name === 'group_names')
      return cohort.groups.flatMap((group) => (group.name === 'all' ? [] : group.name)).sort();
    if (name === 'groups') return new Map([...this.groups].map(([group, hosts]) => [group, [...hosts]]));
    return undefined;
  }
}

function sameOutcome(a: Outcome, b: Outcome): boolean {
  if (a.definition !== b.definition || a.status !== b.status || !sameValue(valueIfKnown(a), valueIfKnown(b)))
    return false;
  return a.outrankedBy.length === b.outrankedBy.length && a.outrankedBy.every((file) => b.outrankedBy.includes(file));
}

function byOutcome(parts: readonly [Outcome, readonly string[]][]): Reading[] {
  const found = new Map<string | Definition | undefined, (Outcome & { hosts: string[] })[]>();
  for (const [outcome, hosts] of parts) {
    // One template can give each of thousands of hosts its own text.
    const value = valueIfKnown(outcome);
    const key = typeof value === 'string' && outcome.reads.length > 0 ? value : outcome.definition;
    const alike = found.get(key) ?? [];
    const same = alike.find((other) => sameOutcome(other, outcome));
    if (same) for (const host of hosts) same.hosts.push(host);
    else found.set(key, [...alike, { ...outcome, hosts: [...hosts] }]);
  }
  return [...found.values()].flat();
}

function isFor({ scope }: Definition, hosts: ReadonlySet<string>): boolean {
  return scope.kind === 'host' && hosts.has(scope.name);
}
