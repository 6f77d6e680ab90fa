import { GLOBALS } from './functions.js';
import { CONSTANTS } from './parse-expression.js';

const KEYWORDS = new Set(
  'and or not in is if else elif endif for endfor set endset raw endraw loop recursive macro endmacro'.split(' '),
);
const TOKEN = /\{[{%#]|[}%#]\}|[a-zA-Z_]\w*|\d\w*|[=!<>]=|\S/g;

/** The tokens of each tag. Unlike the lexer, this takes any text. */
function tagsOf(text: string): string[][] {
  const tags: string[][] = [];
  let tag: string[] | undefined;
  let braces = 0;
  TOKEN.lastIndex = 0;
  for (;;) {
    if (!tag) {
      const opening = text.indexOf('{', TOKEN.lastIndex);
      TOKEN.lastIndex = opening === -1 ? text.length : opening;
    }
    const match = TOKEN.exec(text);
    if (!match) return tags;
    const token = match[0];
    const skipTo = (end: string): string => {
      const start = TOKEN.lastIndex;
      const at = text.indexOf(end, start);
      TOKEN.lastIndex = at === -1 ? text.length : at + end.length;
      return text.slice(start, TOKEN.lastIndex);
    };
    if (!tag) {
      if (token === '{#') skipTo('#}');
      if (token === '{{' || token === '{%') tags.push((tag = []));
      braces = 0;
    } else if (token === '}}' && braces > 0) {
      braces--;
      TOKEN.lastIndex--;
    } else if (token === '}}' || token === '%}') {
      if (token === '%}' && tag.includes('raw')) skipTo('endraw');
      tag = undefined;
    } else {
      braces += Number(token === '{') - Number(token === '}');
      tag.push(token === '"' || token === "'" ? token + skipTo(token) : token);
    }
  }
}

function boundBy(tag: string[]): string[] {
  const start = tag.findIndex((token) => token !== '-' && token !== '+');
  const end = tag[start] === 'for' ? tag.indexOf('in') : tag[start] === 'set' ? tag.indexOf('=') : -1;
  return end === -1 ? [] : tag.slice(start + 1, end);
}

function isVariable(token: string, at: number, tag: string[]): boolean {
  if (!/^[a-zA-Z_]/.test(token) || KEYWORDS.has(token) || CONSTANTS.has(token) || GLOBALS.has(token)) return false;
  const [before, after] = [tag[at - 1], tag[at + 1]];
  const isTest = before === 'is' || (before === 'not' && tag[at - 2] === 'is');
  return before !== '.' && before !== '|' && !isTest && after !== '=' && after !== '(';
}

/** The variables that a template mentions, in order, whether or not it can be evaluated. */
export function variablesIn(text: string): string[] {
  const names = new Set<string>();
  const bound = new Set<string>();
  for (const tag of tagsOf(text)) {
    const binds = new Set(boundBy(tag));
    // The right side of a `set` still reads the variable that its left side is about to hide.
    if (!tag.includes('set')) for (const name of binds) bound.add(name);
    for (const name of tag.filter(isVariable)) if (!bound.has(name)) names.add(name);
    for (const name of binds) bound.add(name);
  }
  return [...names];
}
