import { Float } from '../value.js';
import { atPath } from './access.js';
import { lookUp, required, takes, type Callable } from './callable.js';
import { fail, unsupported } from './error.js';
import { LIST_FILTERS } from './list-filters.js';
import { integer } from './literal.js';
import { calculate, compare } from './operators.js';
import { asText, isTruthy, itemsOf, numberOf, Undefined, use, type Term } from './term.js';
import { TEXT_FILTERS } from './text-filters.js';

const withDefault = takes(['default_value', 'boolean'], (subject, fallback = '', alsoFalse = false) =>
  subject instanceof Undefined || (isTruthy(alsoFalse) && !isTruthy(subject)) ? fallback : subject,
);

/** Python's `float()`, or undefined where that fails. */
function toNumber(term: Term): number | undefined {
  const value = use(term);
  if (typeof value !== 'string') return numberOf(value);
  const text = asText(value).trim();
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text)) return Number(text);
  return /\d_\d|^[-+]?(?:inf|infinity|nan)$|[^ -~]/i.test(text) ? unsupported('this spelling of a number') : undefined;
}

function toBoolean(term: Term): Term {
  const value = use(term);
  if (value === null) return null;
  return typeof value === 'string' ? /^(?:yes|on|1|true)$/i.test(value) : numberOf(value) === 1;
}

const byAttribute = takes(['attribute', 'default'], (item, path, fallback = null) => {
  const found = atPath(item, required(path));
  return found instanceof Undefined && fallback !== null ? fallback : found;
});

const map: Callable = (subject, { positional: [name, ...positional], named }) => {
  const filter = name === undefined ? byAttribute : lookUp(FILTERS, 'filter', asText(name));
  return (isTruthy(subject) ? itemsOf(subject) : []).map((item) => filter(item, { positional, named }));
};

export const FILTERS: Readonly<Record<string, Callable>> = {
  ...TEXT_FILTERS,
  ...LIST_FILTERS,
  map,
  default: withDefault,
  d: withDefault,
  mandatory: takes(['msg'], (subject) => (subject instanceof Undefined ? fail(subject.why) : subject)),
  ternary: takes(['true_val', 'false_val', 'none_val'], (subject, yes, no, none = null) =>
    subject === null && none !== null ? none : required(isTruthy(subject) ? yes : no),
  ),
  bool: takes([], toBoolean),
  int: takes(['default'], (subject, fallback = 0) => {
    const number = toNumber(subject);
    return number === undefined ? fallback : integer(Math.trunc(number));
  }),
  float: takes(['default'], (subject, fallback = new Float(0)) => {
    const number = toNumber(subject);
    return number === undefined ? fallback : new Float(number);
  }),
  abs: takes([], (subject) => calculate('*', subject, compare('<', subject, 0) ? -1 : 1)),
};
