import type { Definition, Reading } from './definition.js';
import { Evaluation, type Outcome, type Roles } from './evaluation.js';
import type { Inventory } from './inventory.js';
import { asSet, membershipOf, type Cohort, type Grouping, type Membership } from './membership.js';
import { groupFiles, hostFiles, indexHostVariables, Layer, type HostVariables } from './precedence.js';
import { sameValue, type Value } from './value.js';
import type { VarsFile } from './vars-files.js';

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
  readonly #evaluations = new Map<Cohort | string, Evaluation>();
  #hostVariables: HostVariables | undefined;

  constructor(inventory: Inventory, grouping: Grouping, roles?: Roles) {
    this.inventory = inventory;
    this.#roles = roles;
    this.#membership = membershipOf(inventory.topology, grouping);
    this.#extra = new Layer(inventory.extraVars);
  }

  get groups(): ReadonlyMap<string, readonly string[]> {
    return this.#membership.hostsByGroup;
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
    const found = new Map<Definition | undefined, { outcome: Outcome; lists: (readonly string[])[] }[]>();
    const note = (outcome: Outcome, list: readonly string[]): void => {
      const alike = found.get(outcome.definition) ?? [];
      const same = alike.find((other) => sameOutcome(other.outcome, outcome));
      if (same) same.lists.push(list);
      else found.set(outcome.definition, [...alike, { outcome, lists: [list] }]);
    };
    for (const [cohort, members] of this.#membership.partition(hosts)) {
      const shared = this.#evaluationOf(cohort).outcome(name);
      const own = this.#hostsThatDiffer([name, ...shared.reads], members);
      if (own.size < members.length) note(shared, own.size === 0 ? members : members.filter((host) => !own.has(host)));
      for (const host of own) note(this.#evaluationOf(host).outcome(name), [host]);
    }
    const outcomes = [...found.values()].flat();
    return outcomes.map(({ outcome, lists }) => ({ ...outcome, hosts: outcomes.length === 1 ? hosts : lists.flat() }));
  }

  /** The variables that are set for any of the hosts. */
  names(hosts: readonly string[]): string[] {
    const wanted = asSet(hosts);
    const ofHosts = [...this.#ofHosts.byName].filter(([, all]) => all.some((each) => isFor(each, wanted)));
    const shared = this.#sharedLayers(hosts).flatMap((layer) => [...layer.names()]);
    return [...new Set([...shared, ...ofHosts.map(([name]) => name)])];
  }

  /** Every definition that any of the hosts loads, the losing ones too. */
  definitions(name: string, hosts: readonly string[]): Definition[] {
    const shared = this.#sharedLayers(hosts).flatMap((layer) => layer.definitions(name));
    const wanted = asSet(hosts);
    return [...new Set([...shared, ...(this.#ofHosts.byName.get(name) ?? []).filter((each) => isFor(each, wanted))])];
  }

  /** The variable files that any of the hosts loads. */
  files(hosts: readonly string[]): VarsFile[] {
    const folders = this.inventory.folders.filter((folder) => !folder.hosts.isEmpty);
    const ofHosts = folders.flatMap((folder) => hosts.flatMap((host) => folder.hosts.filesFor(host)));
    const files = [...this.#sharedLayers(hosts).flatMap((layer) => layer.files), ...ofHosts];
    return [...new Set(files)].filter(({ file }) => file !== undefined);
  }

  #sharedLayers(hosts: readonly string[]): Layer[] {
    return [...[...this.#membership.partition(hosts).keys()].map((cohort) => this.#groupLayer(cohort)), this.#extra];
  }

  #groupLayer(cohort: Cohort): Layer {
    let layer = this.#groupLayers.get(cohort);
    if (!layer) this.#groupLayers.set(cohort, (layer = new Layer(groupFiles(this.inventory, cohort))));
    return layer;
  }

  get #ofHosts(): HostVariables {
    return (this.#hostVariables ??= indexHostVariables(this.inventory));
  }

  #hostsThatDiffer(names: readonly string[], members: readonly string[]): ReadonlySet<string> {
    if (names.some((name) => NAMES_THE_HOST.includes(name))) return asSet(members);
    const { byName, withUnreadFiles } = this.#ofHosts;
    const scopes = names.flatMap((name) => byName.get(name) ?? []).map(({ scope }) => scope);
    const hosts = [...scopes.flatMap((scope) => (scope.kind === 'host' ? scope.name : [])), ...withUnreadFiles];
    return new Set(hosts.filter((host) => asSet(members).has(host)));
  }

  #evaluationOf(subject: Cohort | string): Evaluation {
    let evaluation = this.#evaluations.get(subject);
    if (evaluation) return evaluation;
    const host = typeof subject === 'string' ? subject : undefined;
    const cohort = typeof subject === 'string' ? this.#membership.cohortOf(subject) : subject;
    const own = host === undefined ? [] : [new Layer(hostFiles(this.inventory, host))];
    evaluation = new Evaluation({
      request: this.inventory.request,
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
  return a.status === b.status && sameValue(a.value, b.value) && String(a.outrankedBy) === String(b.outrankedBy);
}

function isFor({ scope }: Definition, hosts: ReadonlySet<string>): boolean {
  return scope.kind === 'host' && hosts.has(scope.name);
}
