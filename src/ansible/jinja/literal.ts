import { Float, toText, type Value } from '../value.js';
import { unsupported } from './error.js';

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', a: '\x07', b: '\b', f: '\f', v: '\v', '\n': '' };

export function unescapePython(body: string): string {
  return body.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|[0-7]{1,3}|[^])/g, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCharCode(parseInt(code, 8));
    if (code.length > 1) return String.fromCharCode(parseInt(code.slice(1), 16));
    if ('xuUN'.includes(code)) unsupported('this kind of escape in a string');
    return ESCAPES[code] ?? (`\\'"`.includes(code) ? code : whole);
  });
}

export function integer(value: number): number {
  return Number.isSafeInteger(value) ? value + 0 : unsupported('an integer this large');
}

const TOKEN = /'[^'\\\n]*(?:\\[^][^'\\\n]*)*'|"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|[-+]?[\w.]+(?:[-+]\d+)?|\S/g;
const WORDS = new Map<string, Value>([
  ['True', true],
  ['true', true],
  ['False', false],
  ['false', false],
  ['None', null],
  ['null', null],
]);
const INTEGER = /^[-+]?(?:[1-9]\d*|0+)$/;
const FLOAT = /^[-+]?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?$/i;
/** Python has more literals than these: tuples, sets, prefixed strings, other bases, comments. */
const RARE = /^(?:[(#\\+-]|[rub]{1,2}$|[-+]?(?:0[xob][\da-f_]+|\d[\d.]*[_j][\d_]*)$|\.\.\.$)/i;

function isQuoted(token: string | undefined): token is string {
  return token !== undefined && token.length > 1 && /^['"]/.test(token);
}

/** Rendered text that spells a Python list, dict, `True` or `False` becomes one. Other text stays as it is. */
export function evaluateLiteral(text: string): Value {
  if (text === 'True' || text === 'False') return text === 'True';
  if (!/^[[{]/.test(text)) return text;
  const tokens = (text.match(TOKEN) ?? []).reverse();
  const value = readValue(tokens);
  if (value !== undefined && tokens.length === 0) return value;
  const next = tokens.at(-1) ?? '';
  const mayBeLiteral = RARE.test(next) || (value !== undefined && next === ',');
  return mayBeLiteral ? unsupported('text that may be a rare kind of Python literal') : text;
}

function take(tokens: string[], token: string): boolean {
  return tokens.at(-1) === token && tokens.pop() !== undefined;
}

function readValue(tokens: string[]): Value | undefined {
  if (take(tokens, '[')) return readList(tokens);
  if (take(tokens, '{')) return readMap(tokens);
  const token = tokens.at(-1) ?? '';
  if (INTEGER.test(token)) return integer(Number(tokens.pop()));
  if (FLOAT.test(token)) return new Float(Number(tokens.pop()));
  if (WORDS.has(token)) return WORDS.get(tokens.pop() ?? '');
  let text: string | undefined;
  while (isQuoted(tokens.at(-1))) text = (text ?? '') + unescapePython(tokens.pop()?.slice(1, -1) ?? '');
  return text;
}

function readList(tokens: string[]): Value | undefined {
  const items: Value[] = [];
  while (!take(tokens, ']')) {
    const item = readValue(tokens);
    if (item === undefined || (!take(tokens, ',') && tokens.at(-1) !== ']')) return undefined;
    items.push(item);
  }
  return items;
}

function readMap(tokens: string[]): Value | undefined {
  const map = new Map<string, Value>();
  while (!take(tokens, '}')) {
    const key = readValue(tokens);
    if (key === undefined || key instanceof Map || Array.isArray(key)) return undefined;
    if (map.size === 0 && [',', '}'].includes(tokens.at(-1) ?? '')) unsupported('a Python set');
    const item = take(tokens, ':') ? readValue(tokens) : undefined;
    if (item === undefined || (!take(tokens, ',') && tokens.at(-1) !== '}')) return undefined;
    map.set(toText(key), item);
  }
  return map;
}
