import { Float } from '../value.js';
import { allot, spend } from './budget.js';
import { required, takes, type Callable } from './callable.js';
import { unsupported } from './error.js';
import { joinTexts, replace, splitMethod, strip } from './methods.js';
import { formatPercent } from './operators.js';
import { findMatches, groupNumber, substitute } from './regex.js';
import { asInteger, asText, disguise, disguiseOf, printed, use, type Term } from './term.js';
import { regexOf } from './tests.js';

function toJsonText(term: Term): string {
  spend();
  const value = use(term);
  if (disguiseOf(value) === 'view') unsupported('the keys of a map as JSON');
  if (Array.isArray(value)) return `[${joinTexts(value.map(toJsonText), ', ')}]`;
  if (value instanceof Map) {
    return `{${joinTexts(
      [...value].map(([key, item]) => `${toJsonText(key)}: ${toJsonText(item)}`),
      ', ',
    )}}`;
  }
  if (value instanceof Float) return printed(value);
  const text = JSON.stringify(value);
  allot(text.length);
  return text.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const regexSearch: Callable = (subject, { positional: [pattern, ...references], named }) =>
  takes(['ignorecase', 'multiline'], (_, ignoreCase, multiline) => {
    const regex = regexOf(required(pattern), ignoreCase, multiline);
    const numbers = references.map((reference) => {
      const name = /^\\(?:g<(\w+)>|(\d+))$/.exec(asText(reference)) ?? unsupported('this argument of regex_search');
      return name[1] ?? name[2] ?? '';
    });
    const [match] = findMatches(regex, printed(subject), 1);
    if (!match) return null;
    if (numbers.length === 0) return match.groups[0] ?? null;
    return numbers.map((name) => match.groups[groupNumber(regex, name)] ?? null);
  })(subject, { positional: [], named });

function decodeBase64(subject: Term): string {
  const text = printed(subject);
  const decoded = Buffer.from(text, 'base64').toString();
  return Buffer.from(decoded).toString('base64') === text ? decoded : unsupported('b64decode on this text');
}

export const TEXT_FILTERS: Readonly<Record<string, Callable>> = {
  string: takes([], printed),
  lower: takes([], (subject) => printed(subject).toLowerCase()),
  upper: takes([], (subject) => printed(subject).toUpperCase()),
  capitalize: takes([], (subject) =>
    printed(subject)
      .toLowerCase()
      .replace(/^./u, (first) => first.toUpperCase()),
  ),
  trim: takes(['chars'], (subject, characters) => strip(printed(subject), characters)),
  split: splitMethod,
  replace: takes(['old', 'new', 'count'], (subject, old, replacement, count) =>
    replace(printed(subject), printed(required(old)), printed(required(replacement)), count ?? -1),
  ),
  format: (subject, { positional, named }) =>
    named.size > 0 ? unsupported('format with named values') : formatPercent(printed(subject), positional),
  basename: takes([], (subject) => asText(subject).slice(asText(subject).lastIndexOf('/') + 1)),
  dirname: takes([], (subject) => {
    const head = asText(subject).slice(0, asText(subject).lastIndexOf('/') + 1);
    return strip(head, '/', 'right') || head;
  }),
  b64encode: takes([], (subject) => printed(Buffer.from(printed(subject)).toString('base64'))),
  b64decode: takes([], decodeBase64),
  to_json: takes([], toJsonText),
  regex_replace: takes(
    ['pattern', 'replacement', 'ignorecase', 'multiline', 'count'],
    (subject, pattern = '', replacement = '', ignoreCase, multiline, count = 0) =>
      substitute(
        regexOf(pattern, ignoreCase, multiline),
        printed(subject),
        asText(replacement),
        asInteger(count) || Infinity,
      ),
  ),
  regex_search: regexSearch,
  regex_findall: takes(['regex', 'multiline', 'ignorecase'], (subject, pattern, multiline, ignoreCase) =>
    findMatches(regexOf(required(pattern), ignoreCase, multiline), printed(subject)).map(({ groups }) => {
      const texts = groups.map((group) => group ?? '');
      return texts.length > 2 ? disguise(texts.slice(1), 'tuple') : (texts.at(-1) ?? '');
    }),
  ),
  regex_escape: takes([], (subject) => printed(printed(subject).replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&'))),
};
