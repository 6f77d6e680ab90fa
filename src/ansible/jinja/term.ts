import { Encrypted, Float, toText, Unsafe, type Value } from '../value.js';
import { allot, spend } from './budget.js';
import { fail, TemplateError, unsupported } from './error.js';

/** What is not set. It passes through attributes and indexes to `default`, and fails wherever it is used. */
export class Undefined {
  readonly why: string;
  /** An inline `if` without `else` gives one that prints as nothing. */
  readonly lenient: boolean;

  constructor(why: string, lenient: boolean = false) {
    this.why = why;
    this.lenient = lenient;
  }
}

/** A value while a template is evaluated. */
export type Term = null | boolean | number | string | Float | Encrypted | Undefined | Term[] | TermMap;
export type TermMap = Map<string, Term>;
export type Usable = Exclude<Term, Undefined | Encrypted>;

/** Lists that are something else to Python, and so print, add and compare otherwise. */
const disguised = new WeakMap<Term[], 'tuple' | 'view'>();

export function disguise(items: Term[], kind: 'tuple' | 'view'): Term[] {
  disguised.set(items, kind);
  return items;
}

export function disguiseOf(term: Term): 'tuple' | 'view' | undefined {
  return Array.isArray(term) ? disguised.get(term) : undefined;
}

const admitted = new WeakMap<object, Term>();

/** Nothing is rendered twice, so `!unsafe` text is ordinary text here. */
export function toTerm(value: Value): Term {
  if (value instanceof Unsafe) return value.text;
  if (!Array.isArray(value) && !(value instanceof Map)) return value;
  let term = admitted.get(value);
  if (term === undefined) {
    term = Array.isArray(value) ? value.map(toTerm) : new Map([...value].map(([key, item]) => [key, toTerm(item)]));
    admitted.set(value, term);
  }
  return term;
}

export function toValue(term: Term): Value {
  spend();
  if (Array.isArray(term)) return term.map(toValue);
  if (term instanceof Map) return new Map([...term].map(([key, item]) => [key, toValue(item)]));
  return term instanceof Encrypted ? term : (use(term) as Value);
}

export function use(term: Term): Usable {
  if (term instanceof Encrypted) unsupported('a template that reads an encrypted value');
  if (!(term instanceof Undefined)) return term;
  if (term.lenient) unsupported('this use of an inline if that has no else');
  throw new TemplateError('undefined', term.why);
}

export function isTruthy(term: Term): boolean {
  if (term instanceof Undefined && term.lenient) return false;
  const value = use(term);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  return value instanceof Float ? value.value !== 0 : Boolean(value);
}

/** Python's `str()`. */
export function printed(term: Term): string {
  if (term instanceof Undefined && term.lenient) return '';
  const value = use(term);
  if (typeof value !== 'string') checkPrintable(value);
  const text = typeof value === 'string' ? value : toText(value as Value);
  allot(text.length);
  return text;
}

/** Refuses what Python would spell otherwise than `toText` does, and what is too large to print. */
function checkPrintable(term: Term): number {
  spend();
  if (term instanceof Undefined) unsupported('the printing of a list or a map with an undefined item');
  const value = use(term);
  if (disguiseOf(value)) unsupported('the printing of a tuple or of the keys of a map');
  if (value instanceof Float && value.value !== 0 && !(Math.abs(value.value) >= 1e-4 && Math.abs(value.value) < 1e16)) {
    unsupported('the printing of a very large or very small number');
  }
  if (typeof value === 'string' && /[^\n -~\p{L}]/u.test(value)) unsupported('the printing of special characters');
  if (!Array.isArray(value) && !(value instanceof Map)) return typeof value === 'string' ? value.length : 1;
  const parts = value instanceof Map ? [...[...value.keys()].map(certainKey), ...value.values()] : value;
  const size = parts.reduce<number>((total, part) => total + checkPrintable(part), 1);
  allot(size);
  return size;
}

/** Keys are kept as text, so whether `1` was a number or a string is lost. */
function certainKey(key: string): string {
  return /^(?:-?\d+(?:\.\d+)?|True|False|None)$/.test(key) ? unsupported('a map whose keys may not be text') : key;
}

export function asText(term: Term): string {
  const value = use(term);
  if (typeof value !== 'string') fail('a value is not text where text is needed');
  allot(value.length);
  return value;
}

export function asInteger(term: Term): number {
  const value = use(term);
  return typeof value === 'number' || typeof value === 'boolean' ? Number(value) : fail('a value is not an integer');
}

export function asMap(term: Term): TermMap {
  const value = use(term);
  if (!(value instanceof Map)) fail('a value is not a map where a map is needed');
  spend(value.size);
  return value;
}

/** What a `for` would go through. */
export function itemsOf(term: Term): Term[] {
  const value = use(term);
  if (typeof value !== 'string' && !Array.isArray(value) && !(value instanceof Map)) fail('a value is not a list');
  const items = Array.from<Term>(value instanceof Map ? value.keys() : value);
  spend(items.length);
  return items;
}

export function numberOf(term: Term): number | undefined {
  if (term instanceof Float) return term.value;
  return typeof term === 'number' || typeof term === 'boolean' ? Number(term) : undefined;
}

export function keyOf(term: Term): string {
  const value = use(term);
  return Array.isArray(value) || value instanceof Map ? unsupported('a list or a map as a key') : printed(value);
}
