import { KplanError } from '../model/errors.js';
import { describePlace } from '../model/words.js';
import type { Definition, Reading } from './definition.js';
import type { InventoryRequest } from './inventory-request.js';
import { renderValue, TemplateError } from './jinja/render.js';
import { LIMITS, overLimit } from './limits.js';
import { definitionsIn, unreadAfter, type Layer } from './precedence.js';
import { Encrypted, mapScalars, scalarsOf, Unsafe, type Value, type ValueMap } from './value.js';
import { decryptVault } from './vault.js';

/** What a release's roles say about variables. */
export interface Roles {
  /** Role `vars/` outrank everything but `-e`. */
  outranksInventory(name: string): boolean;
  /** Undefined where no role has the variable; without `value` where its value is not known. */
  defaultOf(name: string): { value?: Value } | undefined;
}

export type Outcome = Omit<Reading, 'hosts'>;

export interface Viewpoint {
  request: InventoryRequest;
  roles: Roles | undefined;
  /** From the lowest precedence to the highest. */
  layers: readonly Layer[];
  /** The variables that Ansible itself provides, where they are known. */
  provided(name: string): Value | undefined;
}

// Never "undefined": a `default()` on one of these would give a value that the real run does not.
const ONLY_AT_RUN_TIME = /^(ansible_\w+|hostvars|inventory_\w+|playbook_dir|role_\w+|play_hosts|item|omit|vars)$/;

/** Variables as one host sees them. */
export class Evaluation {
  readonly #viewpoint: Viewpoint;
  readonly #outcomes = new Map<string, Outcome>();
  readonly #underWay: string[] = [];

  constructor(viewpoint: Viewpoint) {
    this.#viewpoint = viewpoint;
  }

  /** The last wins. */
  definitions(name: string): Definition[] {
    return definitionsIn(this.#viewpoint.layers, name);
  }

  outcome(name: string): Outcome {
    let outcome = this.#outcomes.get(name);
    if (!outcome) this.#outcomes.set(name, (outcome = this.#resolve(name)));
    return outcome;
  }

  #resolve(name: string): Outcome {
    const { roles, layers, request } = this.#viewpoint;
    const overruled = roles?.outranksInventory(name) === true;
    const loaded = this.definitions(name);
    const definitions = overruled ? loaded.filter(({ scope }) => scope.kind === 'extra') : loaded;
    const definition = definitions.at(-1);
    const outrankedBy = layers.some((layer) => layer.hasUnread)
      ? unreadAfter(
          layers.flatMap((layer) => layer.files),
          definition,
        )
      : [];
    if (!definition) {
      const fallback = roles?.defaultOf(name) ?? (overruled ? {} : undefined);
      return {
        name,
        status: fallback ? 'default' : 'unset',
        value: fallback?.value,
        reads: [],
        secret: false,
        outrankedBy,
      };
    }
    const merging = request.hashBehaviour === 'merge';
    const secret = (merging ? definitions : [definition]).some((each) => each.secret);
    const outcome: Outcome = { name, status: 'set', definition, reads: [], secret, outrankedBy };
    this.#enter(definition);
    try {
      this.#evaluate(merging ? merged(definitions, roles?.defaultOf(name)?.value) : definition.value, outcome);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      if (error.kind === 'limit') throw overLimit(placeOf(definition), 'has a template that takes too much work');
      if (outcome.status !== 'encrypted') outcome.status = 'unknown';
      outcome.why = outcome.secret ? 'its template cannot be evaluated' : error.message;
      outcome.failure = error.kind;
    } finally {
      this.#underWay.pop();
    }
    return outcome;
  }

  #enter(definition: Definition): void {
    const { name } = definition;
    if (this.#underWay.includes(name)) {
      const cycle = [...this.#underWay.slice(this.#underWay.indexOf(name)), name].join(' -> ');
      const message = `${placeOf(definition)}: variables refer to each other in a cycle (${cycle}). Give one a value.`;
      throw new KplanError('variable-cycle', message);
    }
    if (this.#underWay.length >= LIMITS.nesting) {
      throw overLimit(placeOf(definition), `has variables that refer to others more than ${LIMITS.nesting} deep`);
    }
    this.#underWay.push(name);
  }

  #evaluate(written: Value, outcome: Outcome): void {
    const { environment, vaultPasswords } = this.#viewpoint.request;
    const rendered = renderValue(written, {
      variable: (name) => this.#lookUp(name, outcome),
      environment: environment && watched(environment, outcome),
    });
    const value = mapScalars(rendered, (scalar) => {
      if (scalar instanceof Unsafe) return scalar.text;
      if (!(scalar instanceof Encrypted)) return scalar;
      outcome.secret = true;
      return decryptVault(scalar.ciphertext, vaultPasswords) ?? scalar;
    });
    if (value instanceof Encrypted) Object.assign(outcome, { status: 'encrypted', why: 'it is encrypted' });
    else outcome.value = value;
  }

  #lookUp(name: string, reader: Outcome): Value | undefined {
    reader.reads = [...new Set([...reader.reads, name])];
    const provided = this.#viewpoint.provided(name);
    if (provided !== undefined) return provided;
    const source = this.outcome(name);
    reader.reads = [...new Set([...reader.reads, ...source.reads])];
    reader.outrankedBy = [...new Set([...reader.outrankedBy, ...source.outrankedBy])];
    reader.secret ||= source.secret;
    reader.fromEnvironment ||= source.fromEnvironment;
    if (source.status === 'encrypted' || (source.secret && holdsCiphertext(source.value))) {
      reader.status = 'encrypted';
      throw new TemplateError('unsupported', `it reads ${name}, which is encrypted`);
    }
    if (source.value !== undefined) return source.value;
    if (source.status === 'unknown') throw new TemplateError(source.failure ?? 'unsupported', source.why ?? name);
    if (source.status === 'default' || ONLY_AT_RUN_TIME.test(name)) {
      throw new TemplateError('unsupported', `it reads ${name}, which is known only at run time`);
    }
    return undefined;
  }
}

function placeOf(definition: Definition): string {
  return describePlace(definition) || '-e';
}

function holdsCiphertext(value: Value | undefined): boolean {
  return value !== undefined && scalarsOf(value).some((scalar) => scalar instanceof Encrypted);
}

function watched<Environment extends object>(environment: Environment, outcome: Outcome): Environment {
  const touch = (): void => {
    outcome.secret = outcome.fromEnvironment = true;
  };
  return new Proxy(environment, {
    get: (target, key) => (touch(), Reflect.get(target, key)),
    getOwnPropertyDescriptor: (target, key) => (touch(), Reflect.getOwnPropertyDescriptor(target, key)),
  });
}

/** `hash_behaviour = merge`: maps are merged at every depth, and anything else is replaced. */
function merged(definitions: readonly Definition[], roleDefault: Value | undefined): Value {
  return definitions.map(({ value }) => value).reduce(mergeTwo, roleDefault ?? null);
}

function mergeTwo(below: Value, above: Value): Value {
  if (!(below instanceof Map) || !(above instanceof Map)) return above;
  const result: ValueMap = new Map(below);
  for (const [key, value] of above) result.set(key, mergeTwo(below.get(key) ?? null, value));
  return result;
}
