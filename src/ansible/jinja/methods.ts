import { allot, spend } from './budget.js';
import { required, takes, type Callable } from './callable.js';
import { fail, unsupported } from './error.js';
import { asInteger, asMap, asText, disguise, disguiseOf, itemsOf, keyOf, printed, type Term } from './term.js';

export function joinTexts(parts: readonly string[], separator: string): string {
  allot(parts.reduce((size, part) => size + part.length + separator.length, 0));
  return parts.join(separator);
}

function splitAt(text: string, separator: string): string[] {
  const parts = separator ? text.split(separator) : fail('text is split at an empty separator');
  spend(parts.length);
  return parts;
}

function split(subject: Term, separator: Term = null, limit: Term = -1): string[] {
  const [text, most] = [asText(subject), asInteger(limit)];
  if (separator === null) {
    return most < 0 ? (text.match(/\S+/g) ?? []) : unsupported('a limited split at white space');
  }
  const parts = splitAt(text, asText(separator));
  return most < 0 || parts.length <= most
    ? parts
    : [...parts.slice(0, most), parts.slice(most).join(asText(separator))];
}

function backwards(text: Term): string {
  return itemsOf(asText(text)).reverse().map(asText).join('');
}

export function strip(text: string, characters: Term = null, sides: 'left' | 'right' | 'both' = 'both'): string {
  const set = characters === null ? undefined : new Set(asText(characters));
  const goes = (at: number): boolean => set?.has(text.charAt(at)) ?? /\s/.test(text.charAt(at));
  let [start, end] = [0, text.length];
  while (sides !== 'right' && start < end && goes(start)) start++;
  while (sides !== 'left' && start < end && goes(end - 1)) end--;
  return text.slice(start, end);
}

export function replace(text: string, old: string, replacement: string, count: Term = -1): string {
  if (old === '') unsupported('the replacing of empty text');
  return joinTexts(split(text, old, count), replacement);
}

function affixTest(has: (text: string, affix: string) => boolean): Callable {
  return takes(['affix'], (subject, affix = null) => {
    const affixes = disguiseOf(affix) === 'tuple' ? itemsOf(affix) : [affix];
    return affixes.some((each) => has(asText(subject), asText(each)));
  });
}

export function pairsOf(subject: Term): Term[] {
  return [...asMap(subject)].map((pair) => disguise(pair, 'tuple'));
}

export const splitMethod: Callable = takes(['sep', 'maxsplit'], split);

export const METHODS: Readonly<Record<string, Callable>> = {
  split: splitMethod,
  rsplit: takes(['sep', 'maxsplit'], (subject, separator = null, limit) =>
    split(backwards(subject), separator === null ? null : backwards(separator), limit)
      .map(backwards)
      .reverse(),
  ),
  strip: takes(['chars'], (subject, characters) => strip(asText(subject), characters)),
  lstrip: takes(['chars'], (subject, characters) => strip(asText(subject), characters, 'left')),
  rstrip: takes(['chars'], (subject, characters) => strip(asText(subject), characters, 'right')),
  lower: takes([], (subject) => asText(subject).toLowerCase()),
  upper: takes([], (subject) => asText(subject).toUpperCase()),
  startswith: affixTest((text, affix) => text.startsWith(affix)),
  endswith: affixTest((text, affix) => text.endsWith(affix)),
  replace: takes(['old', 'new', 'count'], (subject, old, replacement, count) =>
    replace(asText(subject), asText(required(old)), asText(required(replacement)), count),
  ),
  join: takes(['items'], (subject, items) => joinTexts(itemsOf(required(items)).map(asText), asText(subject))),
  format: (subject, { positional, named }) => {
    const parts = asText(subject).split('{}');
    if (named.size > 0 || parts.length !== positional.length + 1 || /[{}]/.test(parts.join(''))) {
      unsupported('format with other fields than {}');
    }
    return joinTexts(
      parts.flatMap((part, index) => (index > 0 ? [printed(positional[index - 1] ?? null), part] : part)),
      '',
    );
  },
  keys: takes([], (subject) => disguise([...asMap(subject).keys()], 'view')),
  values: takes([], (subject) => disguise([...asMap(subject).values()], 'view')),
  items: takes([], (subject) => disguise(pairsOf(subject), 'view')),
  get: takes(['key', 'default'], (subject, key, fallback = null) => {
    const item = asMap(subject).get(keyOf(required(key)));
    return item === undefined ? fallback : item;
  }),
};

/** Whether a value has the method at all. To Jinja one that it lacks is undefined. */
export function hasMethod(subject: Term, name: string): boolean {
  return ['keys', 'values', 'items', 'get'].includes(name) ? subject instanceof Map : typeof subject === 'string';
}
