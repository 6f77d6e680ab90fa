import { Float } from '../value.js';
import { allot, spend } from './budget.js';
import { fail, unsupported } from './error.js';
import { integer } from './literal.js';
import { asText, disguiseOf, keyOf, numberOf, printed, use, type Term } from './term.js';

export function equal(a: Term, b: Term): boolean {
  spend(typeof a === 'string' ? 1 + (a.length >> 6) : 1);
  const [left, right] = [use(a), use(b)];
  if (Array.isArray(left) && Array.isArray(right)) {
    if (disguiseOf(left) === 'view' || disguiseOf(right) === 'view') unsupported('a comparison of the keys of a map');
    if (disguiseOf(left) !== disguiseOf(right) || left.length !== right.length) return false;
    return left.every((item, index) => equal(item, right[index] ?? null));
  }
  if (left instanceof Map && right instanceof Map) {
    if (left.size !== right.size) return false;
    return [...left].every(([key, item]) => right.has(key) && equal(item, right.get(key) ?? null));
  }
  return (numberOf(left) ?? left) === (numberOf(right) ?? right);
}

/** Negative, zero or positive. Python refuses to order values of different types. */
export function order(a: Term, b: Term): number {
  spend(typeof a === 'string' ? 1 + (a.length >> 6) : 1);
  const [left, right] = [use(a), use(b)];
  if (typeof left === 'string' && typeof right === 'string') return left < right ? -1 : Number(left > right);
  if (Array.isArray(left) && Array.isArray(right)) {
    if (disguiseOf(left) !== disguiseOf(right) || disguiseOf(left) === 'view') unsupported('this comparison');
    const at = left.findIndex((item, index) => index < right.length && !equal(item, right[index] ?? null));
    return at === -1 ? left.length - right.length : order(left[at] ?? null, right[at] ?? null);
  }
  const [x, y] = [numberOf(left), numberOf(right)];
  if (x === undefined || y === undefined) fail('values of different types are compared');
  return x === y ? 0 : x - y;
}

export function contains(container: Term, item: Term): boolean {
  const whole = use(container);
  if (typeof whole === 'string') return asText(whole).includes(asText(item));
  if (whole instanceof Map) return whole.has(keyOf(item));
  return Array.isArray(whole) ? whole.some((each) => equal(each, item)) : fail('`in` needs text, a list or a map');
}

export function compare(operator: string, left: Term, right: Term): boolean {
  if (operator === '==' || operator === '!=') return equal(left, right) === (operator === '==');
  if (operator === 'in' || operator === 'not in') return contains(right, left) === (operator === 'in');
  const difference = order(left, right);
  if (difference === 0) return operator.endsWith('=');
  return operator.startsWith('<') ? difference < 0 : difference > 0;
}

const ARITHMETIC: Record<string, (x: number, y: number) => number> = {
  '+': (x, y) => x + y,
  '-': (x, y) => x - y,
  '*': (x, y) => x * y,
  '/': (x, y) => x / y,
  '//': (x, y) => Math.round((x - modulo(x, y)) / y),
  '%': modulo,
  '**': (x, y) => x ** y,
};

function modulo(x: number, y: number): number {
  const rest = x % y;
  return rest !== 0 && rest < 0 !== y < 0 ? rest + y : rest;
}

export function calculate(operator: string, a: Term, b: Term): Term {
  if (operator === '~') return calculate('+', printed(a), printed(b));
  const left = use(a);
  if (operator === '%' && typeof left === 'string') {
    return formatPercent(left, Array.isArray(b) && disguiseOf(b) === 'tuple' ? b : [b]);
  }
  const right = use(b);
  const [x, y] = [numberOf(left), numberOf(right)];
  if (x === undefined || y === undefined) return combineSequences(operator, left, right);
  if (y === 0 && ['/', '//', '%'].includes(operator)) fail('a number is divided by zero');
  const result = ARITHMETIC[operator]?.(x, y) ?? NaN;
  if (!Number.isFinite(result)) unsupported('arithmetic with no finite result');
  const fractional =
    left instanceof Float || right instanceof Float || operator === '/' || (operator === '**' && y < 0);
  return fractional ? new Float(result) : integer(result);
}

function combineSequences(operator: string, left: Term, right: Term): Term {
  if (disguiseOf(left) || disguiseOf(right)) unsupported('arithmetic on a tuple or on the keys of a map');
  if (operator === '+' && typeof left === 'string' && typeof right === 'string') {
    allot(left.length + right.length);
    return left + right;
  }
  if (operator === '+' && Array.isArray(left) && Array.isArray(right)) {
    allot(left.length + right.length);
    return left.concat(right);
  }
  const [count, repeated] = typeof left === 'number' || typeof left === 'boolean' ? [left, right] : [right, left];
  const counted = typeof count === 'number' || typeof count === 'boolean';
  if (operator !== '*' || !counted || (typeof repeated !== 'string' && !Array.isArray(repeated))) {
    fail(`${operator} is given values of the wrong types`);
  }
  const times = repeated.length > 0 ? Math.max(Number(count), 0) : 0;
  allot(repeated.length * times);
  if (typeof repeated === 'string') return repeated.repeat(times);
  spend(repeated.length * times);
  return Array.from({ length: times }, () => repeated).flat();
}

/** Python's `%` on text, for `%s`, `%d` and `%02d`. */
export function formatPercent(format: string, values: readonly Term[]): string {
  const left = values.toReversed();
  let size = format.length;
  const text = format.replace(/%(0\d)?([^]?)/g, (_, width: string | undefined, type: string) => {
    if (type === '%' && !width) return '%';
    if (type !== 'd' && (type !== 's' || width)) unsupported('this % format');
    if (left.length === 0) fail('a % format has too few values');
    const value = left.pop() ?? null;
    if (type === 'd' && (typeof value !== 'number' || value < 0)) unsupported('%d on this value');
    const part = printed(value).padStart(Number(width ?? 0), '0');
    allot((size += part.length));
    return part;
  });
  return left.length > 0 ? unsupported('a % format with values left over') : text;
}
