import { allot } from './budget.js';
import { takes, type Call } from './callable.js';
import { fail, unsupported } from './error.js';
import { asInteger, asText, disguise, type Term } from './term.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Names that Jinja and Ansible define for every template. */
export const GLOBALS: ReadonlySet<string> = new Set(
  'lookup query q range dict now undef omit namespace cycler joiner lipsum'.split(' '),
);

export function callFunction(name: string, call: Call, environment: Environment | undefined): Term {
  if (name === 'lookup') return lookUpEnvironment(call, environment);
  if (name === 'dict' && call.positional.length === 0) return call.named;
  if (name === 'range' && call.named.size === 0) return range(call.positional.map(asInteger));
  return unsupported(`the function ${name.slice(0, 60)}`);
}

/** The name in `lookup('vars', name)`. */
export function variableLookedUp({ positional: [plugin, name, ...others], named }: Call): string | undefined {
  const plain = (plugin === 'vars' || plugin === 'ansible.builtin.vars') && others.length === 0 && named.size === 0;
  return plain && typeof name === 'string' && /^\w+$/.test(name) ? name : undefined;
}

function lookUpEnvironment({ positional, named }: Call, environment: Environment | undefined): Term {
  const [plugin, variable, ...others] = positional;
  if (plugin !== 'env' && plugin !== 'ansible.builtin.env') unsupported('look-ups other than env and vars');
  if (!environment) unsupported('a look-up in the environment here');
  const name = variable === undefined || others.length > 0 ? '' : asText(variable);
  if (!/^\S+$/.test(name)) unsupported('this look-up in the environment');
  return takes(['default'], (_, fallback = '') => {
    if (typeof fallback !== 'string') unsupported('a look-up whose default is not text');
    return (Object.hasOwn(environment, name) ? environment[name] : undefined) ?? fallback;
  })(null, { positional: [], named });
}

function range(bounds: number[]): Term {
  const [start = 0, end = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  if (step === 0 || bounds.length === 0 || bounds.length > 3) fail('range is given the wrong arguments');
  const length = Math.max(Math.ceil((end - start) / step), 0);
  allot(length * 8);
  return disguise(
    Array.from({ length }, (_, index) => start + index * step),
    'tuple',
  );
}
