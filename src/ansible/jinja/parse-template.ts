import { fail, unsupported } from './error.js';
import { splitTemplate, type Piece } from './lexer.js';
import { parseExpression, parseOr } from './parse-expression.js';
import type { Statement } from './syntax.js';
import { TokenStream } from './token-stream.js';

interface Block {
  body: Statement[];
  /** The keyword that ended it, and what follows in that tag. */
  end?: string;
  rest: TokenStream;
}

export function parseTemplate(template: string): Statement[] {
  if (template.startsWith('#jinja2:')) unsupported('a template that changes the settings of Jinja');
  return parseBlock(splitTemplate(template).reverse(), []).body;
}

function parseBlock(pieces: Piece[], ends: string[]): Block {
  const body: Statement[] = [];
  for (let piece; (piece = pieces.pop());) {
    if (piece.kind === 'text') {
      body.push(piece);
      continue;
    }
    const tokens = new TokenStream(piece.tokens);
    const end = piece.kind === 'statement' ? tokens.take(...ends) : undefined;
    if (end !== undefined) {
      if (end !== 'elif') tokens.end();
      return { body, end, rest: tokens };
    }
    body.push(piece.kind === 'output' ? { kind: 'output', value: parseExpression(tokens) } : parseTag(tokens, pieces));
    tokens.end();
  }
  return ends.length > 0 ? fail(`the template lacks its ${ends.at(-1)}`) : { body, rest: new TokenStream([]) };
}

function parseTag(tokens: TokenStream, pieces: Piece[]): Statement {
  if (tokens.take('if')) return parseIf(tokens, pieces);
  if (tokens.take('for')) return parseFor(tokens, pieces);
  if (!tokens.take('set')) unsupported('statements other than if, for and set');
  const name = tokens.name();
  tokens.expect('=');
  return { kind: 'set', name, value: parseExpression(tokens) };
}

function parseIf(tokens: TokenStream, pieces: Piece[]): Statement {
  const test = parseOr(tokens);
  tokens.end();
  const { body, end, rest } = parseBlock(pieces, ['elif', 'else', 'endif']);
  const no = end === 'elif' ? [parseIf(rest, pieces)] : end === 'else' ? parseBlock(pieces, ['endif']).body : [];
  return { kind: 'if', test, yes: body, no };
}

function parseFor(tokens: TokenStream, pieces: Piece[]): Statement {
  const names = [tokens.name()];
  while (tokens.take(',')) names.push(tokens.name());
  tokens.expect('in');
  const items = parseOr(tokens);
  const test = tokens.take('if') ? parseExpression(tokens) : undefined;
  const { body, end } = parseBlock(pieces, ['else', 'endfor']);
  return { kind: 'for', names, items, test, body, empty: end === 'else' ? parseBlock(pieces, ['endfor']).body : [] };
}
