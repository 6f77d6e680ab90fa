import { allot } from './budget.js';
import { fail, unsupported } from './error.js';
import { asInteger, disguiseOf, itemsOf, keyOf, printed, Undefined, use, type Term } from './term.js';

const MAP_METHODS = /^(?:clear|copy|fromkeys|get|items|keys|pop|popitem|setdefault|update|values|__\w+)$/;
const MISSING = new Undefined('a key or an index that it reads does not exist');

/** `a[key]`. */
export function itemAt(container: Term, key: Term): Term {
  if (container instanceof Undefined && !container.lenient) return container;
  const whole = use(container);
  if (key instanceof Undefined && !(whole instanceof Map)) unsupported('an index that is undefined');
  if (whole instanceof Map) {
    const name = keyOf(key);
    const item = whole.get(name);
    if (item !== undefined) return item;
    return MAP_METHODS.test(name) ? unsupported('a method that is not called') : MISSING;
  }
  const index = use(key);
  if (typeof index === 'string' && whole !== null && mayBeMethod(index)) unsupported('a method that is not called');
  if (typeof index !== 'number' && typeof index !== 'boolean') return MISSING;
  if ((typeof whole !== 'string' && !Array.isArray(whole)) || disguiseOf(whole) === 'view') return MISSING;
  const item = (Array.isArray(whole) ? whole : itemsOf(whole)).at(Number(index));
  return item === undefined ? MISSING : item;
}

const OTHER_METHODS = new RegExp(
  '^(?:_.*|append|as_integer_ratio|bit_\\w+|capitalize|casefold|center|clear|conjugate|copy|count|denominator|encode|' +
    'endswith|expandtabs|extend|r?find|format(?:_map)?|from_?(?:bytes|hex)|hex|imag|r?index|insert|is[a-z_]+|join|' +
    '[lr]just|lower|[lr]?strip|maketrans|mapping|numerator|r?partition|pop|real|remove\\w*|replace|reverse|sort|' +
    'r?split|splitlines|startswith|swapcase|title|to_bytes|translate|upper|zfill)$',
);

function mayBeMethod(name: string): boolean {
  return OTHER_METHODS.test(name);
}

/** `a.name`, where Python's own attributes come before a map's keys. */
export function attributeOf(container: Term, name: string): Term {
  if (container instanceof Map && MAP_METHODS.test(name)) unsupported('a method that is not called');
  return itemAt(container, name);
}

/** The `attribute` argument of filters, such as `a.0.b`. */
export function atPath(container: Term, path: Term): Term {
  const parts = printed(path).split('.');
  return parts.reduce((term, part) => itemAt(term, /^\d+$/.test(part) ? Number(part) : part), container);
}

export function sliceOf(container: Term, bounds: readonly Term[]): Term {
  if (container instanceof Undefined && !container.lenient) return container;
  const whole = use(container);
  if (disguiseOf(whole)) unsupported('a slice of a tuple or of the keys of a map');
  if (typeof whole !== 'string' && !Array.isArray(whole)) unsupported('a slice of what is not text or a list');
  if (bounds.some((bound) => bound !== null && typeof bound !== 'number')) unsupported('a slice with these bounds');
  const [start, end, step = 1] = bounds.map((bound) => (bound === null ? undefined : asInteger(bound)));
  if (step === 0) fail('a slice has a step of zero');
  const items = itemsOf(whole);
  allot(items.length);
  const mirrored = (bound: number | undefined): number | undefined => (bound === undefined ? bound : -bound - 1);
  const run = step > 0 ? items.slice(start, end) : items.reverse().slice(mirrored(start), mirrored(end));
  const picked = run.filter((_, index) => index % step === 0);
  return typeof whole === 'string' ? picked.map(printed).join('') : picked;
}
