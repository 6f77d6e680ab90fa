import { unescapePython } from '../jinja/literal.js';
import { TemplateError } from '../jinja/render.js';
import { LIMITS } from '../limits.js';
import { Float, toText, type Value } from '../value.js';

const TOKEN = /[uUrR]?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|#.*|[-+]?[\w.]+(?:(?<=\d[eE])[-+]\d+)?|\S/g;
const INTEGER = /^[-+]?(?:[1-9](?:_?\d)*|0(?:_?0)*|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i;
const FLOAT = /^[-+]?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?$/i;
const QUOTED = /^([ur]?)(['"])(.*)\2$/i;
const WORDS = new Map<string, Value>([
  ['True', true],
  ['False', false],
  ['None', null],
]);

/** Python's `ast.literal_eval`; what is no literal, such as `true` or `1.30.4`, stays text. */
export function typeIniValue(text: string): Value {
  if (!/^\s*([-+.\d'"[({TFN]|[uUrR]['"])/.test(text) || /^\d+\.\d+\./.test(text)) return text;
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith('#')).reverse();
  try {
    const value = readTuple(tokens, undefined, 0);
    return value === undefined ? text : value;
  } catch (error) {
    if (error instanceof TemplateError) return text;
    throw error;
  }
}

function take(tokens: string[], token: string | undefined): boolean {
  if (tokens.at(-1) !== token) return false;
  tokens.pop();
  return true;
}

/** Values up to `close`, with commas between them. */
function readItems<Item>(
  tokens: string[],
  close: string | undefined,
  read: () => Item | undefined,
): { items: Item[]; commas: number } | undefined {
  const items: Item[] = [];
  let commas = 0;
  while (!take(tokens, close)) {
    const item = items.length === commas ? read() : undefined;
    if (item === undefined) return undefined;
    items.push(item);
    if (take(tokens, ',')) commas++;
  }
  return { items, commas };
}

function readTuple(tokens: string[], close: string | undefined, depth: number): Value | undefined {
  const read = readItems(tokens, close, () => readValue(tokens, depth));
  return read?.items.length === 1 && read.commas === 0 ? read.items[0] : read?.items;
}

function readPair(tokens: string[], depth: number): [string, Value] | undefined {
  const key = readValue(tokens, depth);
  const value = key !== undefined && take(tokens, ':') ? readValue(tokens, depth) : undefined;
  return key === undefined || value === undefined ? undefined : [toText(key), value];
}

function readValue(tokens: string[], depth: number): Value | undefined {
  if (depth > LIMITS.nesting) return undefined;
  if (take(tokens, '(')) return readTuple(tokens, ')', depth + 1);
  if (take(tokens, '[')) return readItems(tokens, ']', () => readValue(tokens, depth + 1))?.items;
  if (take(tokens, '{')) {
    const pairs = readItems(tokens, '}', () => readPair(tokens, depth + 1))?.items;
    return pairs && new Map(pairs);
  }
  if (QUOTED.test(tokens.at(-1) ?? '')) return readStrings(tokens);
  const token = tokens.pop() ?? '';
  if (INTEGER.test(token)) return (token.startsWith('-') ? -1 : 1) * Number(token.replace(/^[-+]|_/g, '')) + 0;
  return FLOAT.test(token) ? new Float(Number(token), token) : WORDS.get(token);
}

function readStrings(tokens: string[]): string {
  let text = '';
  for (let match; (match = QUOTED.exec(tokens.at(-1) ?? '')); tokens.pop()) {
    const [, prefix, , body = ''] = match;
    text += prefix?.toLowerCase() === 'r' ? body : unescapePython(body);
  }
  return text;
}
