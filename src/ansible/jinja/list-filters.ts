import { atPath } from './access.js';
import { spend } from './budget.js';
import { lookUp, required, takes, type Callable } from './callable.js';
import { fail, unsupported } from './error.js';
import { joinTexts, pairsOf } from './methods.js';
import { calculate, contains, order } from './operators.js';
import {
  asInteger,
  asMap,
  asText,
  isTruthy,
  itemsOf,
  keyOf,
  printed,
  Undefined,
  use,
  type Term,
  type TermMap,
} from './term.js';
import { TESTS } from './tests.js';

const EMPTY = new Undefined('a list that it reads is empty');

function pick(items: readonly Term[], index: number): Term {
  return items.length > 0 ? (items.at(index) ?? null) : EMPTY;
}

function selection(wanted: boolean, byAttribute: boolean): Callable {
  return (subject, { positional, named }) => {
    const [name, ...rest] = byAttribute ? positional.slice(1) : positional;
    const test = name === undefined ? isTruthy : lookUp(TESTS, 'test', asText(name));
    return (isTruthy(subject) ? itemsOf(subject) : []).filter((item) => {
      const tested = byAttribute ? atPath(item, required(positional[0])) : item;
      return test(tested, { positional: rest, named }) === wanted;
    });
  };
}

/** Jinja orders text without regard to case unless it is told to. */
function sortKey(item: Term, caseSensitive: Term = false, attribute: Term = null): Term {
  if (typeof attribute === 'string' && attribute.includes(',')) unsupported('sorting by several attributes');
  const key = attribute === null ? item : atPath(item, attribute);
  return typeof key === 'string' && !isTruthy(caseSensitive) ? asText(key).toLowerCase() : key;
}

function sort(subject: Term, reverse: Term = false, caseSensitive?: Term, attribute?: Term): Term[] {
  const sign = isTruthy(reverse) ? -1 : 1;
  const keyed = itemsOf(subject).map((item) => ({ item, key: [sortKey(item, caseSensitive, attribute)] }));
  return keyed.sort((a, b) => sign * order(a.key, b.key)).map(({ item }) => item);
}

function unique(subject: Term, caseSensitive?: Term, attribute?: Term): Term[] {
  const seen: Term[] = [];
  return itemsOf(subject).filter((item) => {
    const key = use(sortKey(item, caseSensitive, attribute));
    return !contains(seen, key) && seen.push(key) > 0;
  });
}

/** Ansible builds these from Python sets, so the order of several items is not defined. */
function setOperation(combine: (a: Term[], b: Term[]) => Term[]): Callable {
  return takes(['b'], (subject, other) => {
    const items = unique(combine(itemsOf(subject), itemsOf(required(other))), true);
    return items.length > 1 ? unsupported('a set of several items, whose order is not defined') : items;
  });
}

function flatten(subject: Term, levels: Term = null): Term[] {
  return itemsOf(subject).flatMap((item) => {
    if (use(item) === null || item === 'None' || item === 'null') return [];
    if (!Array.isArray(item) || (levels !== null && asInteger(levels) < 1)) return [item];
    return flatten(item, levels === null ? null : asInteger(levels) - 1);
  });
}

function merge(low: TermMap, high: TermMap, recursive: boolean): TermMap {
  spend(low.size + high.size);
  const merged = new Map(low);
  for (const [key, item] of high) {
    const old = merged.get(key);
    merged.set(key, recursive && old instanceof Map && item instanceof Map ? merge(old, item, true) : item);
  }
  return merged;
}

const combine: Callable = (subject, { positional, named }) =>
  takes(['recursive'], (_, recursive = false) =>
    flatten([subject, ...positional], 1)
      .map(asMap)
      .reduce((low, high) => merge(low, high, isTruthy(recursive)), new Map()),
  )(subject, { positional: [], named });

function field(item: Term, name: Term): Term {
  const value = asMap(item).get(keyOf(name));
  return value === undefined ? fail('items2dict is given an item that lacks its key or value') : value;
}

const length = takes([], (subject) => itemsOf(subject).length);

export const LIST_FILTERS: Readonly<Record<string, Callable>> = {
  length,
  count: length,
  list: takes([], itemsOf),
  first: takes([], (subject) => pick(itemsOf(subject), 0)),
  last: takes([], (subject) => pick(itemsOf(subject), -1)),
  join: takes(['d', 'attribute'], (subject, separator = '', attribute = null) =>
    joinTexts(
      itemsOf(subject).map((item) => printed(attribute === null ? item : atPath(item, attribute))),
      printed(separator),
    ),
  ),
  reverse: takes([], (subject) => {
    const items = itemsOf(subject).reverse();
    return typeof subject === 'string' ? items.map(asText).join('') : items;
  }),
  sort: takes(['reverse', 'case_sensitive', 'attribute'], sort),
  min: takes(['case_sensitive', 'attribute'], (subject, ...key) => pick(sort(subject, false, ...key), 0)),
  max: takes(['case_sensitive', 'attribute'], (subject, ...key) => pick(sort(subject, true, ...key), 0)),
  sum: takes([], (subject) => itemsOf(subject).reduce((total, item) => calculate('+', total, item), 0)),
  unique: takes(['case_sensitive', 'attribute'], unique),
  flatten: takes(['levels'], flatten),
  select: selection(true, false),
  reject: selection(false, false),
  selectattr: selection(true, true),
  rejectattr: selection(false, true),
  union: setOperation((a, b) => a.concat(b)),
  intersect: setOperation((a, b) => a.filter((item) => contains(b, item))),
  difference: setOperation((a, b) => a.filter((item) => !contains(b, item))),
  combine,
  items: takes([], (subject) => (subject instanceof Undefined ? [] : pairsOf(subject))),
  dict2items: takes(['key_name', 'value_name'], (subject, keyName = 'key', valueName = 'value') =>
    [...asMap(subject)].map(
      ([key, item]) =>
        new Map([
          [keyOf(keyName), key],
          [keyOf(valueName), item],
        ]),
    ),
  ),
  items2dict: takes(['key_name', 'value_name'], (subject, keyName = 'key', valueName = 'value') => {
    const items = Array.isArray(use(subject)) ? itemsOf(subject) : fail('items2dict needs a list');
    return new Map(items.map((item) => [keyOf(field(item, keyName)), field(item, valueName)]));
  }),
};
