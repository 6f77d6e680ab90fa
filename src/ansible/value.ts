import { shortDigest } from '../model/text.js';

/** A Python float, kept apart from integers and with its spelling: `1.30` is 1.3 to Ansible. */
export class Float {
  readonly value: number;
  readonly source: string;

  constructor(value: number, source: string = formatFloat(value)) {
    this.value = value;
    this.source = source;
  }
}

/** `!unsafe` text, which is never a template. */
export class Unsafe {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** An inline `!vault` value, or one that SOPS encrypted. */
export class Encrypted {
  readonly ciphertext: string;

  constructor(ciphertext: string) {
    this.ciphertext = ciphertext;
  }
}

/** What a variable can hold. A plain number is an integer. Maps keep their order, which carries meaning. */
export type Value = null | boolean | number | string | Float | Unsafe | Encrypted | Value[] | ValueMap;
export type ValueMap = Map<string, Value>;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

function formatFloat(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  return Number.isInteger(value) && Math.abs(value) < 1e16 ? `${value}.0` : String(value);
}

/** Python's `str()`, which is what a template prints. */
export function toText(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return String(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  if (value instanceof Float) return formatFloat(value.value);
  if (value instanceof Unsafe) return value.text;
  if (value instanceof Encrypted) return '(encrypted)';
  if (Array.isArray(value)) return `[${value.map(toLiteral).join(', ')}]`;
  return `{${[...value].map(([key, item]) => `${toLiteral(key)}: ${toLiteral(item)}`).join(', ')}}`;
}

function toLiteral(value: Value): string {
  if (typeof value !== 'string' && !(value instanceof Unsafe)) return toText(value);
  const text = toText(value).replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return text.includes("'") && !text.includes('"') ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`;
}

export function toJson(value: Value): Json {
  if (value instanceof Float) return value.value;
  if (value instanceof Unsafe) return value.text;
  if (value instanceof Encrypted) return null;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toJson(item)]));
  return value;
}

export function fromJson(json: Json): Value {
  if (typeof json === 'number') return Number.isInteger(json) ? json : new Float(json);
  if (Array.isArray(json)) return json.map(fromJson);
  if (json === null || typeof json !== 'object') return json;
  return new Map(Object.entries(json).map(([key, item]) => [key, fromJson(item)]));
}

export function sameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (a === undefined || b === undefined) return false;
  if (a instanceof Encrypted || b instanceof Encrypted) {
    return a instanceof Encrypted && b instanceof Encrypted && a.ciphertext === b.ciphertext;
  }
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameValue(item, b[index]));
  }
  if (a instanceof Map) {
    return b instanceof Map && a.size === b.size && [...a].every(([key, item]) => sameValue(item, b.get(key)));
  }
  return toJson(a) === toJson(b);
}

/** Ansible's `bool` filter. */
export function isTrue(value: Value | undefined): boolean {
  return value !== undefined && ['true', 'yes', 'on', '1', '1.0'].includes(toText(value).toLowerCase());
}

/** The values at the leaves of lists and maps. */
export function scalarsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value.flatMap(scalarsOf);
  return value instanceof Map ? [...value.values()].flatMap(scalarsOf) : [value];
}

export function mapScalars(value: Value, change: (scalar: Value) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, mapScalars(item, change)]));
  return change(value);
}

/** In any order, and however often each is there. */
export function sameValues(a: readonly Value[] = [], b: readonly Value[] = []): boolean {
  const covers = (some: readonly Value[], others: readonly Value[]): boolean =>
    others.every((value) => some.some((own) => sameValue(own, value)));
  return covers(a, b) && covers(b, a);
}

/** The maps of a list. */
export function mapsIn(value: Value | undefined): ValueMap[] {
  return Array.isArray(value) ? value.filter((item) => item instanceof Map) : [];
}

/** Equal for values that are written alike, whatever the spaces in their templates. */
export function digestOf(value: Value): string {
  return shortDigest(JSON.stringify(toJson(value)).replace(/(?<=\{\{) +| +(?=\}\})/g, ''));
}

/** Null where a map on the way lacks its key. */
export function fieldOf(value: Value, ...keys: string[]): Value {
  return keys.reduce<Value>((outer, key) => (outer instanceof Map ? (outer.get(key) ?? null) : null), value);
}
