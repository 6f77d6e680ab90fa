import { parseJson } from '../../model/json.js';

export type Members = Record<string, unknown>;

export interface JsonListener {
  /** An object in the array `key` of a document. `head` holds the members that came before that array. */
  item(value: Members, key: string, head: Members): void;
  /** May take from an item's text what is not needed, to spare its parsing. An item can still come whole. */
  shorten?(text: string): string;
  /** A whole document, with a 0 in the place of each item. A bare array is put under `items`. */
  document(members: Members): void;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const NEWLINE = 0x0a;
const SPACE = 0x20;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;

/** Far above any one Kubernetes object. */
const MOST_PENDING_BYTES = 64 << 20;

/** In a row. After that, guessing would cost more than it saves. */
const MOST_WRONG_GUESSES = 10;

/** An indented item ends at a brace with its own indent, and a compact one where the next starts with the same key. */
function guessEnd(chunk: Buffer, start: number): number | undefined {
  if (chunk[start + 1] === NEWLINE) {
    let indent = 0;
    while (chunk[start - indent - 1] === SPACE) indent++;
    const found = chunk.indexOf(`\n${' '.repeat(indent)}}`, start, 'latin1');
    return found === -1 ? undefined : found + indent + 2;
  }
  // A search for bytes is quicker than one for a string.
  const opening = chunk.subarray(start, start + '{"metadata":'.length);
  let found = chunk.indexOf(opening, start + 1);
  while (found !== -1 && (chunk[found - 1] !== COMMA || chunk[found - 2] !== CLOSE_OBJECT))
    found = chunk.indexOf(opening, found + 1);
  return found === -1 ? undefined : found - 1;
}

/** Reads JSON documents of any size, by handing over the objects in their top-level arrays one at a time. */
export class JsonSplitter {
  readonly #listener: JsonListener;
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** The array whose items are being read, and the depth inside it. */
  #list: { key: string; head: Members; depth: number } | undefined;
  /** The document so far, without its items. */
  #outline = '';
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #wrongGuesses = 0;

  constructor(listener: JsonListener) {
    this.#listener = listener;
  }

  /** Throws a `SyntaxError` where the bytes are not JSON. */
  write(chunk: Buffer): void {
    let start = 0;
    for (let at = this.#nextBracket(chunk, 0); at < chunk.length; at = this.#nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      const list = this.#list;
      if (byte === OPEN_OBJECT && this.#depth === list?.depth) {
        this.#outline += `${this.#take(chunk, start, at).trim()}0`;
        const end = this.#takeWholeItem(chunk, at);
        start = end ?? at;
        if (end === undefined) this.#depth++;
        else at = end - 1;
      } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++this.#depth > 2 || byte === OPEN_OBJECT || list) continue;
        this.#outline += this.#take(chunk, start, (start = at));
        const head = (this.#depth === 1 ? { items: 0 } : JSON.parse(`${this.#outline.trimStart()}0}`)) as Members;
        this.#list = { key: Object.keys(head).at(-1) ?? '', head, depth: this.#depth };
      } else if (--this.#depth === list?.depth) {
        if (byte !== CLOSE_OBJECT) continue;
        this.#listener.item(JSON.parse(this.#take(chunk, start, (start = at + 1))) as Members, list.key, list.head);
      } else {
        if (list && this.#depth < list.depth) this.#list = undefined;
        if (this.#depth <= 0) this.#endDocument(this.#take(chunk, start, (start = at + 1)));
      }
    }
    this.#pending.push(chunk.subarray(start));
    this.#pendingBytes += chunk.length - start;
    if (this.#pendingBytes + this.#outline.length > MOST_PENDING_BYTES) throw new SyntaxError('A value is too large.');
  }

  end(): void {
    const rest = this.#take(Buffer.alloc(0), 0, 0);
    if (this.#depth > 0 || rest.trim() !== '') throw new SyntaxError('The JSON ends too early.');
  }

  /** The next bracket outside a string, or the chunk's length. */
  #nextBracket(chunk: Buffer, from: number): number {
    const { length } = chunk;
    let at = this.#escaped ? from + 1 : from;
    let inString = this.#inString;
    for (; at < length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) inString = !inString;
      else if (inString) at += byte === BACKSLASH ? 1 : 0;
      else if (byte === OPEN_OBJECT || byte === CLOSE_OBJECT || byte === OPEN_ARRAY || byte === CLOSE_ARRAY) break;
    }
    this.#inString = inString;
    this.#escaped = at > length;
    return Math.min(at, length);
  }

  /** Searching for an item's likely end is quicker than scanning it, and text that parses can only be the whole item. */
  #takeWholeItem(chunk: Buffer, start: number): number | undefined {
    const list = this.#list;
    if (!list || this.#wrongGuesses >= MOST_WRONG_GUESSES) return undefined;
    const end = guessEnd(chunk, start);
    const text = end === undefined ? undefined : chunk.toString('utf8', start, end);
    const item = text && (parseJson(this.#listener.shorten?.(text) ?? text) as Members | undefined);
    this.#wrongGuesses = item ? 0 : this.#wrongGuesses + 1;
    if (!item) return undefined;
    this.#listener.item(item, list.key, list.head);
    return end;
  }

  #take(chunk: Buffer, start: number, end: number): string {
    if (this.#pending.length === 0) return chunk.toString('utf8', start, end);
    const text = Buffer.concat([...this.#pending, chunk.subarray(start, end)]).toString();
    this.#pending = [];
    this.#pendingBytes = 0;
    return text;
  }

  #endDocument(rest: string): void {
    const value: unknown = JSON.parse((this.#outline + rest).trimStart());
    this.#outline = '';
    this.#listener.document(Array.isArray(value) ? { items: value } : (value as Members));
  }
}
