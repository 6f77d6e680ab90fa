import { fail, unsupported } from './error.js';
import { unescapePython } from './literal.js';

export interface Token {
  kind: 'name' | 'string' | 'integer' | 'float' | 'operator';
  text: string;
}

export type Piece = { kind: 'text'; text: string } | { kind: 'output' | 'statement'; tokens: Token[] };

const OPENING = /\{([{%#])([-+]?)/g;
const RAW = /\s*raw\s*(?:-%\}\s*|%\})/y;
const END_RAW = /\{%([-+]?)\s*endraw\s*(?:\+%\}|-%\}\s*|%\}\n?)/g;
// Ansible turns trim_blocks on, so a statement or a comment takes the newline after it.
const CLOSING = { output: /-\}\}\s*|\}\}/y, statement: /\+%\}|-%\}\s*|%\}\n?/y };
const END_COMMENT = /\+#\}|-#\}\s*|#\}\n?/g;
const SPACE = /\s*/y;
const TOKENS: [Token['kind'], RegExp][] = [
  ['float', /(?<!\.)\d+(?:\.\d+(?:e[-+]?\d+)?|e[-+]?\d+)/iy],
  ['integer', /[1-9]\d*|0+/y],
  ['name', /[a-z_]\w*/iy],
  ['string', /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"/y],
  ['operator', /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,]/y],
];

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Splits a template into text and the tokens of each `{{ }}` and `{% %}`. Jinja drops one final newline. */
export function splitTemplate(template: string): Piece[] {
  const source = template.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const pieces: Piece[] = [];
  let at = 0;
  const addText = (end: number, sign?: string): void => {
    const text = sign === '-' ? source.slice(at, end).trimEnd() : source.slice(at, end);
    if (text) pieces.push({ kind: 'text', text });
  };
  for (let opening; (opening = matchAt(OPENING, source, at));) {
    addText(opening.index, opening[2]);
    at = opening.index + opening[0].length;
    const raw = opening[1] === '%' && matchAt(RAW, source, at);
    if (raw) {
      at += raw[0].length;
      const end = matchAt(END_RAW, source, at) ?? fail('a raw block is not closed');
      addText(end.index, end[1]);
      at = end.index + end[0].length;
    } else if (opening[1] === '#') {
      const end = matchAt(END_COMMENT, source, at) ?? fail('a comment is not closed');
      at = end.index + end[0].length;
    } else {
      const kind = opening[1] === '{' ? 'output' : 'statement';
      const tokens: Token[] = [];
      at = readTokens(source, at, kind, tokens);
      pieces.push({ kind, tokens });
    }
  }
  addText(source.length);
  return pieces;
}

function readTokens(source: string, start: number, tag: keyof typeof CLOSING, tokens: Token[]): number {
  let braces = 0;
  for (let at = start; ;) {
    at += matchAt(SPACE, source, at)?.[0].length ?? 0;
    if (at >= source.length) fail('a tag is not closed');
    const closing = braces === 0 && matchAt(CLOSING[tag], source, at);
    if (closing) return at + closing[0].length;
    const { kind, text } = readToken(source, at);
    at += text.length;
    if (text === '{') braces++;
    if (text === '}') braces--;
    tokens.push({ kind, text: kind === 'string' ? stringValue(text, tag) : text });
  }
}

function readToken(source: string, at: number): Token {
  for (const [kind, pattern] of TOKENS) {
    const match = matchAt(pattern, source, at);
    if (match) return { kind, text: match[0] };
  }
  return unsupported('a template with a character that is out of place');
}

/** Inside `{{ }}` Ansible keeps backslashes as they are written; inside `{% %}` they escape. */
function stringValue(quoted: string, tag: keyof typeof CLOSING): string {
  const body = quoted.slice(1, -1);
  if (tag === 'statement') return unescapePython(body);
  return body.includes(quoted.charAt(0)) ? unsupported('an escaped quote inside {{ }}') : body;
}
