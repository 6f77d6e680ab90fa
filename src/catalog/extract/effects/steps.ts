import { posix } from 'node:path';
import { toJson } from '../../../ansible/value.js';
import type { EffectStep } from '../../release.js';
import { readsOfFile, readsOfTasks } from '../reads.js';
import type { RoleVariables } from '../roles.js';
import type { SourceTree } from '../source-tree.js';
import { isRecord } from '../tasks.js';
import { moduleOf, type Task, textsIn, withItem } from './tasks.js';
import type { Templates } from './templates.js';
import { loopOf, type Place, throughLocals } from './walk.js';

export interface Context {
  source: SourceTree;
  roles: RoleVariables;
  templates: Templates;
  /** Each value that a task gives a variable. */
  factValues: ReadonlyMap<string, unknown[]>;
  restartsOf: (notify: unknown) => string[];
}

const WRITES = /^(?:template|copy|lineinfile|blockinfile|ini_file|replace)$/;
const CHANGES_NOTHING = /^(?:assert|fail|debug|setup|meta|pause|wait_for\w*|set_fact)$/;

function valuesOf(name: string, locals: Task, { roles, factValues }: Context): unknown[] {
  if (Object.hasOwn(locals, name)) return [locals[name]];
  return [...(factValues.get(name) ?? []), ...(roles.values.has(name) ? [toJson(roles.values.get(name)!)] : [])];
}

/** The items that are written out, in the loop or in the lists that it names. */
function itemsOf(loop: unknown, locals: Task, context: Context, depth: number = 0): unknown[] {
  if (Array.isArray(loop))
    return loop.flatMap((item: unknown) => (isRecord(item) ? [item] : itemsOf(item, locals, context, depth)));
  if (typeof loop !== 'string' || depth > 3) return [];
  if (!/^\s*\{\{.*\}\}\s*$/s.test(loop)) return [loop];
  const quoted = [...loop.matchAll(/['"]([\w./-]+\.(?:j2|ya?ml))['"]/g)].map(([, name]) => name);
  const lists = readsOfTasks(loop)
    .flatMap((name) => valuesOf(name, locals, context))
    .filter((value) => Array.isArray(value) || /^\s*\{\{/.test(String(value)));
  return [...quoted, ...lists.flatMap((list) => itemsOf(list, locals, context, depth + 1))];
}

/** With `{name}` for a variable whose default is a literal, and `*` for what only a run knows. */
function pathOf(written: string, locals: Task, context: Context, depth: number = 0): string {
  const parts = written
    .trim()
    .replace(/\{%.*%\}/gs, '*')
    .split(/\{\{(.*?)\}\}/s)
    .map((part, at) => {
      if (at % 2 === 0) return part;
      const name = part.trim();
      const usual = Object.hasOwn(locals, name) ? undefined : context.roles.values.get(name);
      if (typeof usual === 'string' && !/\{[{%]/.test(usual)) return `{${name}}`;
      const [value, other] = /^\w+$/.test(name) && depth < 4 ? valuesOf(name, locals, context) : [];
      return typeof value === 'string' && other === undefined ? pathOf(value, locals, context, depth + 1) : '*';
    });
  return parts.join('').replace(/\/+/g, '/').replace(/\*+/g, '*');
}

/** One for each template that a task may render, with the item of its loop that leads there. */
function renderings(
  name: string,
  items: readonly unknown[],
  { roles }: Place,
  { templates }: Context,
): { path: string; fill: (text: string) => string }[] {
  const byItem = (/\bitem\b/.test(name) ? items : []).flatMap((item) =>
    templates
      .find(withItem(name, item), roles)
      .map(({ match }) => ({ path: match, fill: (text: string) => withItem(text, item) })),
  );
  if (byItem.length > 0) return byItem;
  return templates.find(name, roles).map(({ match, values }) => ({
    path: match,
    fill: (text) =>
      text.replace(
        /\{\{(.*?)\}\}/g,
        (whole, inner: string) => values.find(([each]) => each === inner.trim())?.[1] ?? whole,
      ),
  }));
}

function kindOf(task: Task, module: string, args: Task): EffectStep['kind'] {
  if (CHANGES_NOTHING.test(module) || task.delegate_to === 'localhost') return 'check';
  if (WRITES.test(module) && typeof (args.dest ?? args.path) === 'string') return 'file';
  if (typeof args.stdin === 'string' && /apply/.test(textsIn([args.cmd, args.raw]).join())) return 'manifest';
  return module === 'get_url' ? 'download' : 'task';
}

/** What one task does, and with which variables. */
export function stepsOf(task: Task, place: Place, context: Context): EffectStep[] {
  const { source, templates, restartsOf } = context;
  const { locals, roles, scope } = place;
  const { module, args } = moduleOf(task);
  const { name: _name, when: _when, vars: _vars, tags: _tags, notify: _notify, ...rest } = task;
  const kind = kindOf(task, module, args);

  const step = (target: string | undefined, rendered?: string): EffectStep => {
    const direct = readsOfTasks(rest);
    const ofTemplate = (path: string): string[] => [...readsOfFile(source.get(path)!, path)];
    const first = [...direct, ...(rendered === undefined ? [] : ofTemplate(rendered))];
    const used = Object.keys(locals)
      .filter((name) => first.includes(name))
      .map((name) => locals[name]);
    const text = [...textsIn([rest, used]), rendered === undefined ? '' : source.get(rendered)!.text].join('\n');
    const named = templates.namedIn(text, roles);
    const reads = throughLocals([...first, ...named.flatMap(ofTemplate)], locals);
    const entries = [...text.matchAll(/\bdownloads(?:\.|\[['"])(\w+)/g)].map(([, name]) => `downloads.${name}`);
    const workloads = (rendered === undefined ? named : [rendered]).flatMap((path) => templates.workloadsOf(path));
    const restarts = kind === 'check' ? [] : [...restartsOf(place.notify), ...workloads];
    return {
      scope,
      kind,
      target,
      restarts,
      reads: [...reads, ...entries],
    };
  };

  const items = itemsOf(loopOf(task), locals, context);
  const written = String(args.dest ?? args.path);
  const destination = (text: string, template: string = ''): string =>
    pathOf(text.endsWith('/') ? text + posix.basename(template) : text, locals, context);
  const template =
    module === 'template'
      ? String(args.src)
      : /template['"], *item\b/.test(String(args.stdin))
        ? '{{ item }}'
        : undefined;
  const found = template === undefined ? [] : renderings(template, items, place, context);
  if (kind === 'manifest' && found.length > 0) return found.map(({ path }) => step(posix.basename(path, '.j2'), path));
  if (kind === 'manifest')
    return [step(posix.basename(templates.namedIn(String(args.stdin), roles)[0] ?? roles[0] ?? '', '.j2'))];
  if (kind !== 'file') return found.length > 0 ? found.map(({ path }) => step(undefined, path)) : [step(undefined)];
  if (found.length > 0) return found.map(({ path, fill }) => step(destination(fill(written), path), path));
  return [
    ...new Set([...(items.length > 0 ? items : [undefined])].map((item) => destination(withItem(written, item)))),
  ].map((path) => step(path));
}
