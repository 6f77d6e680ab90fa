import { KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import type { Definition } from './definition.js';
import { toJson, type Value } from './value.js';
import { readVarsFile, type VarsFile } from './vars-files.js';
import { parseYaml } from './yaml.js';

const PAIR = /(?:\{\{.*?\}\}|\{%.*?%\}|"[^"]*"|'[^']*'|\S)+/g;

export function readExtraVars(tree: FileTree, extra: string | Definition, passwords: readonly string[]): VarsFile {
  if (typeof extra !== 'string') return { file: extra.file, definitions: [extra], findings: [] };
  if (extra.startsWith('@')) return readVarsFile(tree, tree.locate(extra.slice(1)), { kind: 'extra' }, passwords);
  const definitions = parseInline(extra).map(([name, value]): Definition => {
    return { name, value, scope: { kind: 'extra' }, syntax: { kind: 'fixed', why: 'it is given with -e' } };
  });
  return { definitions, findings: [] };
}

/** The variables of a `k=v` or JSON argument. As in Ansible, `k=v` gives only strings. */
export function parseInline(argument: string): [string, Value][] {
  if (/^\s*[{[]/.test(argument)) {
    const { value } = parseYaml(argument, 'The value of -e');
    if (value instanceof Map) return [...value];
    throw badArgument();
  }
  return (argument.match(PAIR) ?? []).map((pair) => {
    const equals = pair.indexOf('=');
    if (equals < 1) throw badArgument();
    return [pair.slice(0, equals), pair.slice(equals + 1).replace(/^(["'])(.*)\1$/s, '$2')];
  });
}

/** An `-e` argument without the variables that `drop` takes; undefined when nothing is left. */
export function withoutVariables(argument: string, drop: (name: string, value: Value) => boolean): string | undefined {
  if (argument.startsWith('@')) return argument;
  const variables = parseInline(argument);
  const kept = variables.filter(([name, value]) => !drop(name, value));
  if (kept.length === variables.length) return argument;
  if (kept.length === 0) return undefined;
  return JSON.stringify(toJson(new Map(kept)));
}

function badArgument(): KplanError {
  return new KplanError('usage', '-e takes key=value, a JSON object or @file.');
}
