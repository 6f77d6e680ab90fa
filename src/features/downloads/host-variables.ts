import { isKnownOnlyAtRunTime, mergeTwo } from '../../ansible/evaluation.js';
import { renderValue, TemplateError } from '../../ansible/jinja/render.js';
import type { Value, ValueMap } from '../../ansible/value.js';
import { Variables } from '../../ansible/variables.js';
import type { RoleVariables } from '../../catalog/extract/roles.js';
import { factsOfHost } from '../../inventory/nodes.js';
import { spell } from '../../inventory/roles.js';
import type { Settings } from '../../inventory/settings.js';
import { MACHINES } from '../../model/architectures.js';
import { groupsByEveryName, type Host } from './hosts.js';

export interface HostRequest {
  settings: Settings;
  roles: RoleVariables;
  host: Host;
  /** They outrank everything. */
  fixed: ReadonlyMap<string, Value>;
  /** For these the release's default counts, whatever the inventory says. */
  isIgnored: (name: string) => boolean;
  /** Is told of every variable that is read. */
  reads: Set<string>;
}

/** What one host sees in a run: its inventory, over the release's own role variables with their templates. */
export class HostVariables {
  readonly host: Host;
  readonly #request: HostRequest;
  readonly #inventory: Variables;
  readonly #facts: ValueMap;
  readonly #outcomes = new Map<string, Value | TemplateError | undefined>();

  constructor(request: HostRequest) {
    const { settings, roles, host } = request;
    this.host = host;
    this.#request = request;
    this.#inventory = new Variables(settings.draft, settings.release.grouping, {
      outranksInventory: (name) => roles.roleVars.has(name),
      defaultOf: (name) => {
        const value = settle(() => this.#defaultOf(name));
        return value === undefined ? undefined : { value: value instanceof TemplateError ? undefined : value };
      },
    });
    const gathered = {
      ansible_system: 'Linux',
      ...factsOfHost(settings, host.name),
      ansible_architecture: MACHINES[host.architecture],
    };
    const facts = Object.entries(gathered).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
    this.#facts = new Map<string, Value>([
      ...facts,
      ['ansible_facts', new Map(facts.map(([name, value]) => [name.replace(/^ansible_/, ''), value]))],
      ['host_architecture', host.architecture],
      ['inventory_hostname', host.name],
      ['group_names', [...host.groups]],
      ['groups', new Map([...groupsByEveryName(settings)].map(([group, hosts]) => [group, [...hosts]]))],
      ['kube_version', spell(settings.release, 'kube_version', settings.kubeVersion)],
    ]);
  }

  /** Undefined where nothing sets it. Throws a `TemplateError` where it cannot be evaluated. */
  get(name: string): Value | undefined {
    if (!this.#outcomes.has(name)) {
      this.#outcomes.set(name, new TemplateError('unsupported', `${name} refers to itself`));
      this.#outcomes.set(
        name,
        settle(() => this.#resolve(name)),
      );
    }
    const outcome = this.#outcomes.get(name);
    if (outcome instanceof TemplateError) throw outcome;
    return outcome;
  }

  /** As it is written where it wins, with its templates. */
  written(name: string): Value | undefined {
    const { roles, host, reads, settings } = this.#request;
    reads.add(name);
    const own = this.#inventory.definitionsFor(host.name, name).map(({ value }) => value);
    const values = [roles.values.get(name) ?? null, ...own];
    return settings.draft.request.hashBehaviour === 'merge' ? values.reduce(mergeTwo) : values.at(-1);
  }

  render(written: Value): Value {
    return renderValue(written, { variable: (name) => this.get(name) });
  }

  #resolve(name: string): Value | undefined {
    const { fixed, isIgnored, host, reads, settings } = this.#request;
    if (fixed.has(name)) return fixed.get(name);
    reads.add(name);
    if (!settings.isSet(name) || isIgnored(name)) return this.#defaultOf(name);
    const reading = this.#inventory.readFor(host.name, name);
    for (const each of reading.reads) reads.add(each);
    if (reading.status === 'unknown') throw new TemplateError('unsupported', `${name} cannot be read: ${reading.why}`);
    return reading.status === 'known' ? reading.value : this.#defaultOf(name);
  }

  #defaultOf(name: string): Value | undefined {
    const written = this.#request.roles.values.get(name);
    if (this.#facts.has(name)) return this.#facts.get(name);
    if (written !== undefined) return this.render(written);
    if (isKnownOnlyAtRunTime(name))
      throw new TemplateError('unsupported', `it reads ${name}, which is known only at run time`);
    return undefined;
  }
}

/** The value, or why there is none. */
export function settle<Result>(evaluate: () => Result): Result | TemplateError {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
}
