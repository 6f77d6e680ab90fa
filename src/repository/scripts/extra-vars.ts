import type { Definition, Syntax } from '../../ansible/definition.js';
import type { Value } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import { KplanError } from '../../model/errors.js';
import { Traced, UNKNOWN } from './traced.js';
import { splitWords } from './words.js';

/** The file in which traced text is written. */
export interface Source {
  file: string;
  lineAt(offset: number): number;
}

/** What an unknown value reads as: a template that no one can evaluate, so that it is never taken for a fact. */
export const SET_AT_RUN_TIME = '{{ a_value_that_is_set_at_run_time }}';

const OPTIONS = {
  'extra-vars': /^(?:--extra-vars?(?:=|$)|-[bkKvCD]*e=?)/,
  inventory: /^(?:--inventory(?:-file)?(?:=|$)|-[bkKvCD]*i=?)/,
};

/** The values of `-e` or `-i` among a command's words, in every spelling that ansible-playbook takes. */
export function valuesOfOption(words: readonly Traced[], option: keyof typeof OPTIONS): Traced[] {
  return words.flatMap((word, at) => {
    const [flag] = OPTIONS[option].exec(word.text) ?? [];
    if (flag === undefined) return [];
    return flag === word.text ? (words[at + 1] ?? []) : word.slice(flag.length);
  });
}

function define(name: string, value: Value, written: Traced | undefined, source: Source, line: number): Definition {
  // As in `v$(K8S)`.
  const leadingV = written?.text.startsWith('v') && !written.span() ? written.slice(0, 1).span() : undefined;
  const span = (leadingV ? written?.slice(1) : written)?.span();
  const why = `it is not written in one piece in ${source.file}`;
  const syntax: Syntax = span ? { kind: 'text', written: span, ...(leadingV && { leadingV }) } : { kind: 'fixed', why };
  const offset = written?.offsets.findLast((each) => each >= 0);
  return {
    name,
    value: written?.isKnown === false ? SET_AT_RUN_TIME : value,
    file: source.file,
    line: offset === undefined ? line : source.lineAt(offset),
    scope: { kind: 'extra' },
    syntax,
  };
}

function fromYaml(argument: Traced, source: Source, line: number): Definition[] {
  // The mark for the unknown is no character of YAML's; any letter keeps the offsets.
  const { entries } = parseYaml(argument.text.replaceAll(UNKNOWN, 'x'), `-e in ${source.file}`);
  return entries.map(({ name, value, written }) => {
    const text = argument.slice(written.start, written.end).unquote();
    const isText = ['plain', 'single', 'double'].includes(written.style);
    return define(name, value, isText || !text.isKnown ? text : undefined, source, line);
  });
}

/** The variables of one `-e` argument other than `@file`. `line` is the command's. */
export function definitionsOf(argument: Traced, source: Source, line: number, form?: 'yaml'): Definition[] {
  if (form === 'yaml' || argument.text.startsWith('{')) return fromYaml(argument, source, line);
  const masked = argument.text.replace(/\{\{[^{}]*\}\}/g, (template) => template.replace(/[\s|]/g, 'x'));
  const restore = new Map(argument.offsets.map((offset, at) => [offset, argument.text[at]]));
  return splitWords(new Traced(masked, argument.offsets)).flatMap((word) => {
    const [pair, name] = /^([A-Za-z_]\w*)=/.exec(word.text) ?? [];
    if (pair === undefined || name === undefined) return [];
    const { text, offsets } = word.slice(pair.length);
    const value = offsets.map((offset, at) => (offset < 0 ? text[at] : restore.get(offset))).join('');
    return define(name, value, new Traced(value, offsets), source, line);
  });
}

/** Like `definitionsOf`, but undefined for an argument that cannot be read. */
export function tryDefinitionsOf(argument: Traced, source: Source, line: number): Definition[] | undefined {
  try {
    const definitions = definitionsOf(argument, source, line);
    return definitions.length > 0 ? definitions : undefined;
  } catch (error) {
    if (error instanceof KplanError) return undefined;
    throw error;
  }
}
