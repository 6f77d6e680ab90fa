import { variablesIn } from '../../ansible/jinja/render.js';
import type { Value } from '../../ansible/value.js';
import type { Release } from '../release.js';
import { type RoleVariables, templatesIn } from './roles.js';
import { oncePerFile, ROLE_VARIABLES, type SourceTree } from './source-tree.js';
import { isRecord, parseTasks } from './tasks.js';

/** Their values are expressions without braces. */
const BARE_KEYS = new Set(['when', 'that', 'until', 'failed_when', 'changed_when', 'var']);

/** Names, and for a name that is built at run time a pattern such as `*_reserved`. */
function readsOfText(text: string): string[] {
  const names = variablesIn(text);
  if (!text.includes('vars')) return names;
  const ofHosts = text.matchAll(
    /\b(?:hostvars\[(?:[^[\]]|\[[^[\]]*\])+\]|hostvars *,|vars)(?:\.get\(|\[| *\[?)['".](\w+)/g,
  );
  const built = [
    ...text.matchAll(/\(['"](?:ansible\.builtin\.)?vars['"], *((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+)/g),
  ].map(([, name = '']) => {
    const [start, end] = [/^['"](\w+)['"]/.exec(name)?.[1], /['"](\w+)['"] *$/.exec(name)?.[1]];
    return /^['"]\w+['"] *$/.test(name) ? (start ?? '') : `${start ?? ''}*${end ?? ''}`;
  });
  return [...names, ...[...ofHosts].map(([, name = '']) => name), ...built.filter((pattern) => pattern !== '*')];
}

export function readsOfTasks(node: unknown, bare: boolean = false): string[] {
  if (typeof node === 'string')
    return readsOfText(bare && !node.includes('{{') ? `{{ ${node} }}` : node).concat(
      bare && node.includes('{{') ? variablesIn(`{{ ${node.replace(/\{\{|\}\}/g, '')} }}`) : [],
    );
  if (Array.isArray(node)) return node.flatMap((item) => readsOfTasks(item, bare));
  if (!isRecord(node)) return [];
  return Object.entries(node).flatMap(([key, item]) => [
    ...variablesIn(key),
    ...readsOfTasks(item, BARE_KEYS.has(key)),
  ]);
}

export const readsOfFile = oncePerFile((file, path) => {
  const isTemplateFile = path.includes('/templates/') || !/\.ya?ml$/.test(path);
  const content = isTemplateFile ? file.text : parseTasks(file, path).content;
  // In a file that cannot be parsed any word may be a variable.
  return new Set(content === undefined ? file.text.match(/\b[a-z]\w*_\w+/g) : readsOfTasks(content));
});

export function readsOfValue(value: Value): string[] {
  const keys = value instanceof Map ? [...value.keys()] : [];
  return [...new Set([...templatesIn(value), ...templatesIn(keys)].flatMap(readsOfText))];
}

/** What tasks and templates read, and whatever the defaults of those variables read in turn. */
export function extractReads(
  source: SourceTree,
  { values, definitions }: RoleVariables,
): Pick<Release, 'unreadDefaults' | 'undeclaredReads'> {
  const read = new Set<string>();
  for (const [path, file] of source) {
    if (ROLE_VARIABLES.test(path) || !/^roles\/|\.ya?ml$/.test(path)) continue;
    for (const name of readsOfFile(file, path)) read.add(name);
  }
  const behind = new Map<string, string[]>();
  for (const [name, value] of definitions) behind.set(name, [...(behind.get(name) ?? []), ...readsOfValue(value)]);
  const declared = [...values.keys()];
  for (const name of read) {
    const [start = '', end] = name.split('*');
    const more =
      end === undefined ? behind.get(name) : declared.filter((each) => each.startsWith(start) && each.endsWith(end));
    for (const each of more ?? []) read.add(each);
  }
  return {
    unreadDefaults: declared.filter((name) => !read.has(name)).sort(),
    undeclaredReads: [...read].filter((name) => !values.has(name) && /^(?!ansible_)[a-z]\w*$/i.test(name)).sort(),
  };
}
