import { Float, type Value } from '../value.js';
import { integer } from './literal.js';
import type { Arguments, Expression } from './syntax.js';
import { unexpected, type TokenStream } from './token-stream.js';

export const CONSTANTS: ReadonlyMap<string, Value> = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);

/** Loosest first. In Jinja `~` binds tighter than `+`, and `**` groups from the left. */
const ARITHMETIC = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];
const NO_ARGUMENTS: Arguments = { positional: [], named: [] };

export function parseExpression(tokens: TokenStream): Expression {
  let value = parseOr(tokens);
  while (tokens.take('if')) {
    const test = parseOr(tokens);
    value = { kind: 'conditional', test, yes: value, no: tokens.take('else') ? parseExpression(tokens) : undefined };
  }
  return value;
}

function parseChain(tokens: TokenStream, operators: string[], operand: () => Expression): Expression {
  let left = operand();
  for (let operator; (operator = tokens.take(...operators));)
    left = { kind: 'binary', operator, left, right: operand() };
  return left;
}

/** An expression without an inline `if`. */
export function parseOr(tokens: TokenStream): Expression {
  return parseChain(tokens, ['or'], () => parseChain(tokens, ['and'], () => parseNot(tokens)));
}

function parseNot(tokens: TokenStream): Expression {
  if (tokens.take('not')) return { kind: 'not', of: parseNot(tokens) };
  const first = parseArithmetic(tokens, 0);
  const rest: [string, Expression][] = [];
  for (;;) {
    const negated = tokens.sees('in', 1) && tokens.take('not');
    const operator = tokens.take('==', '!=', '<', '<=', '>', '>=', 'in');
    if (!operator) return rest.length > 0 ? { kind: 'compare', first, rest } : first;
    rest.push([negated ? 'not in' : operator, parseArithmetic(tokens, 0)]);
  }
}

function parseArithmetic(tokens: TokenStream, level: number): Expression {
  const operators = ARITHMETIC[level];
  if (!operators) return parseFilters(tokens, parseSigned(tokens));
  return parseChain(tokens, operators, () => parseArithmetic(tokens, level + 1));
}

function parseSigned(tokens: TokenStream): Expression {
  return tokens.take('-') ? { kind: 'negative', of: parseSigned(tokens) } : parsePostfix(tokens);
}

function parseFilters(tokens: TokenStream, first: Expression): Expression {
  let of = first;
  for (let sign; (sign = tokens.take('|', 'is'));) {
    const negated = sign === 'is' && tokens.take('not');
    let name = tokens.name();
    while (tokens.take('.')) name += `.${tokens.name()}`;
    const args = tokens.take('(') ? parseArguments(tokens) : sign === 'is' ? parseBareArgument(tokens) : NO_ARGUMENTS;
    of = { kind: sign === 'is' ? 'test' : 'filter', of, name, args };
    if (negated) of = { kind: 'not', of };
  }
  return of;
}

/** A test may take one argument without brackets: `x is divisibleby 3`. */
function parseBareArgument(tokens: TokenStream): Arguments {
  const next = tokens.peek();
  const starts = next && (next.kind !== 'operator' || next.text === '[' || next.text === '{');
  if (!starts || ['else', 'or', 'and'].some((word) => tokens.sees(word))) return NO_ARGUMENTS;
  return { positional: [parsePostfix(tokens)], named: [] };
}

function parseArguments(tokens: TokenStream): Arguments {
  const args: Arguments = { positional: [], named: [] };
  tokens.list(')', () => {
    if (tokens.sees('=', 1)) {
      const name = tokens.name();
      tokens.expect('=');
      args.named.push([name, parseExpression(tokens)]);
    } else {
      args.positional.push(args.named.length > 0 ? unexpected() : parseExpression(tokens));
    }
  });
  return args;
}

function parsePostfix(tokens: TokenStream): Expression {
  let of = parsePrimary(tokens);
  for (let sign; (sign = tokens.take('.', '[', '('));) {
    if (sign === '(') of = { kind: 'call', of, args: parseArguments(tokens) };
    else if (sign === '[') of = parseSubscript(tokens, of);
    else if (tokens.peek()?.kind === 'integer') of = { kind: 'item', of, key: parsePrimary(tokens) };
    else of = { kind: 'attribute', of, name: tokens.name() };
  }
  return of;
}

function parseSubscript(tokens: TokenStream, of: Expression): Expression {
  const bounds: (Expression | undefined)[] = [];
  do bounds.push(tokens.sees(':') || tokens.sees(']') ? undefined : parseExpression(tokens));
  while (bounds.length < 3 && tokens.take(':'));
  tokens.expect(']');
  return bounds.length > 1 ? { kind: 'slice', of, bounds } : { kind: 'item', of, key: bounds[0] ?? unexpected() };
}

function parsePrimary(tokens: TokenStream): Expression {
  const { kind, text } = tokens.next();
  if (kind === 'integer') return { kind: 'constant', value: integer(Number(text)) };
  if (kind === 'float') return { kind: 'constant', value: new Float(Number(text)) };
  if (kind === 'name') {
    const value = CONSTANTS.get(text);
    return value === undefined ? { kind: 'variable', name: text } : { kind: 'constant', value };
  }
  if (kind === 'string') {
    let value = text;
    while (tokens.peek()?.kind === 'string') value += tokens.next().text;
    return { kind: 'constant', value };
  }
  if (text === '[') return { kind: 'list', items: tokens.list(']', () => parseExpression(tokens)) };
  if (text === '{') return { kind: 'map', entries: tokens.list('}', () => parseEntry(tokens)) };
  if (text !== '(') unexpected();
  const first = parseExpression(tokens);
  if (tokens.take(')')) return first;
  tokens.expect(',');
  return { kind: 'tuple', items: [first, ...tokens.list(')', () => parseExpression(tokens))] };
}

function parseEntry(tokens: TokenStream): [Expression, Expression] {
  const key = parseExpression(tokens);
  tokens.expect(':');
  return [key, parseExpression(tokens)];
}
