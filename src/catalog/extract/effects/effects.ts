import { digestOf, toJson } from '../../../ansible/value.js';
import { groupBy } from '../../../model/collections.js';
import type { Effects, EffectStep } from '../../release.js';
import { readsOfFile, readsOfTasks, readsOfValue } from '../reads.js';
import type { RoleVariables } from '../roles.js';
import { oncePerFile, ROLE_VARIABLES, type SourceTree } from '../source-tree.js';
import { isRecord, parseTasks } from '../tasks.js';
import { conditionsOf } from './conditions.js';
import { restartsIn } from './handlers.js';
import { type Context, stepsOf } from './steps.js';
import { allTasks, moduleOf, type Task } from './tasks.js';
import { Templates } from './templates.js';
import { loopOf, throughLocals, Walk } from './walk.js';

const TASK_FILES = /^(?:roles\/.+\/tasks\/.+|(?:playbooks\/)?[\w-]+)\.ya?ml$/;

/** The values that `set_fact` and `include_vars` give, and what decides each. */
function factsIn(
  source: SourceTree,
  roles: RoleVariables,
  templates: Templates,
): { values: Map<string, unknown[]>; reads: Map<string, Set<string>> } {
  const facts: ReturnType<typeof factsIn> = { values: new Map(), reads: new Map() };
  const addReads = (name: string, reads: readonly string[]): unknown =>
    facts.reads.set(name, new Set([...(facts.reads.get(name) ?? []), ...reads]));
  const add = (variables: Task, more: readonly string[] = [], locals: Task = {}): void => {
    for (const [name, value] of Object.entries(variables)) {
      facts.values.set(name, [...(facts.values.get(name) ?? []), value]);
      addReads(name, throughLocals([...readsOfTasks(value), ...more], locals));
    }
  };
  for (const task of allTasks(source, TASK_FILES)) {
    const {
      module,
      args: { raw: _, cacheable: _cacheable, ...variables },
    } = moduleOf(task);
    if (module === 'set_fact')
      add(
        variables,
        [...readsOfTasks(task.when, true), ...readsOfTasks(loopOf(task))],
        isRecord(task.vars) ? task.vars : {},
      );
  }
  for (const [path, file] of source) {
    const role = /^roles\/(.+)\/(?:vars|defaults)\/.+\.ya?ml$/.exec(path)?.[1];
    if (role === undefined || path.includes('checksums')) continue;
    const { content } = parseTasks(file, path);
    if (!isRecord(content)) continue;
    if (!ROLE_VARIABLES.test(path)) add(content);
    for (const [name, value] of Object.entries(content)) {
      const named = templates.namedIn(JSON.stringify(value).replaceAll('\\"', '"'), [role]);
      if (named.length > 0)
        addReads(
          name,
          named.flatMap((each) => [...readsOfFile(source.get(each)!, each)]),
        );
    }
  }
  // The catalog's table of defaults has only the definition that wins, and no name that is built at run time.
  for (const [name, value] of roles.definitions)
    addReads(
      name,
      readsOfValue(value).filter((read) => value !== roles.values.get(name) || read.includes('*')),
    );
  return facts;
}

/** Each entry by itself, or every version would seem to reach whatever reads the table. */
function downloadsOf({ values }: RoleVariables): [name: string, entry: Task][] {
  const table = toJson(values.get('downloads') ?? null);
  return Object.entries(isRecord(table) ? table : {}).flatMap(([name, entry]) =>
    isRecord(entry) ? [[name, entry] as [string, Task]] : [],
  );
}

const readAcrossHosts = oncePerFile(({ text }) =>
  (text.match(/^.*hostvars.*$/gm) ?? []).flatMap((line) =>
    [...line.matchAll(/['".]([a-z]\w+)/g)].map(([, name]) => name!),
  ),
);

/** A role's defaults are not in `hostvars`, and other plays do not have them. */
function hiddenDefaults(source: SourceTree, ofOthers: readonly string[]): string[] {
  const declaring = new Map<string, string[]>();
  for (const [path, file] of source) {
    const role = ROLE_VARIABLES.exec(path)?.[1];
    for (const name of role === undefined ? [] : (file.text.match(/^\w+(?=:)/gm) ?? []))
      declaring.set(name, [...(declaring.get(name) ?? []), role!]);
  }
  const hidden = new Set(ofOthers.filter((name) => declaring.has(name)));
  for (const [path, file] of source) {
    // A release passes its own checks without the variable.
    if (
      !/^roles\/(?!reset\/|remove|recover|validate_inventory)|^playbooks\//.test(path) ||
      path.includes('verify-settings')
    )
      continue;
    for (const name of readsOfFile(file, path)) {
      const isSeen = (role: string): boolean =>
        /^kubespray[-_]defaults$/.test(role) ||
        path.startsWith(`roles/${role.replace(/[-_]defaults$/, '')}/`) ||
        path.startsWith(`roles/${role}/`);
      if (declaring.get(name)?.some(isSeen) === false) hidden.add(name);
    }
  }
  return [...hidden].sort();
}

/** Steps that differ only in what they read are one. */
function merged(steps: readonly EffectStep[], settingsIn: (reads: Iterable<string>) => string[]): EffectStep[] {
  const groups = groupBy(steps, ({ scope, kind, target, restarts }) => JSON.stringify([scope, kind, target, restarts]));
  return [...groups.values()].flatMap((group) => {
    const [{ restarts = [], ...first }] = group;
    const reads = settingsIn(group.flatMap((each) => each.reads));
    return first.kind === 'check' && reads.length === 0
      ? []
      : { ...first, restarts: restarts.length > 0 ? [...new Set(restarts)].sort() : undefined, reads };
  });
}

/** Follows the upgrade playbook to what each variable reaches. It keeps names and paths, and none of upstream's expressions. `unlisted` are the defaults that are no literals. */
export function extractEffects(source: SourceTree, roles: RoleVariables, unlisted: readonly string[]): Effects {
  const templates = new Templates(source);
  const facts = factsIn(source, roles, templates);
  const context: Context = { source, roles, templates, factValues: facts.values, restartsOf: restartsIn(source) };
  const registers = new Set(allTasks(source, TASK_FILES).map(({ register }) => register));
  const isSetByTask = (name: string): boolean =>
    facts.values.has(name) || registers.has(name) || name.startsWith('ansible_');
  const steps: EffectStep[] = [];
  const walk = new Walk(source, isSetByTask, (task, place) => steps.push(...stepsOf(task, place, context)));
  walk.playbook('upgrade-cluster.yml');

  for (const [name, { enabled, groups, ...entry }] of downloadsOf(roles)) {
    const reads = readsOfTasks(entry);
    const when = typeof enabled === 'string' ? enabled.replace(/^\s*\{\{(.*)\}\}\s*$/s, '$1') : undefined;
    const conditions = conditionsOf(when, (each) => (isSetByTask(each) ? undefined : each));
    const hosts = Array.isArray(groups) && !groups.join().includes('{') ? [groups.join(':')] : [];
    facts.reads.set(`downloads.${name}`, new Set(reads));
    if (enabled !== false)
      steps.push({ scope: walk.narrow(0, { ...conditions, hosts }), kind: 'download', target: name, reads });
  }

  const isWanted = (name: string): boolean =>
    !/^(?:ansible_|(?:item|downloads|groups|group_names|hostvars|inventory_hostname|omit)$)/.test(name) &&
    !registers.has(name);
  const declared = [...roles.values.keys()];
  // A name that is built at run time, such as `*_reserved`, may be any that fits.
  const meant = (name: string): string[] =>
    name.includes('*')
      ? declared.filter((each) => each.startsWith(name.split('*')[0]!) && each.endsWith(name.split('*')[1]!))
      : [name];
  const settingsIn = (reads: Iterable<string> = []): string[] =>
    [...new Set([...reads].flatMap(meant))].filter(isWanted).sort();
  const byName = [...facts.reads]
    .map(([name, reads]): [string, string[]] => [name, settingsIn(reads)])
    .filter(([, reads]) => reads.length > 0);
  const scopes = walk.scopes.map(({ reads, ...scope }) => {
    const settings = settingsIn(reads);
    return { ...scope, reads: settings.length > 0 ? settings : undefined };
  });
  const ofOthers = [
    ...new Set([...source].flatMap(([path, file]) => (path.startsWith('docs/') ? [] : readAcrossHosts(file, path)))),
  ]
    .filter(isWanted)
    .sort();
  const effects = {
    scopes,
    steps: merged(steps, settingsIn),
    facts: Object.fromEntries(byName),
    readAcrossHosts: ofOthers,
    defaultDigests: Object.fromEntries(unlisted.map((name) => [name, digestOf(roles.values.get(name)!)])),
    hiddenDefaults: hiddenDefaults(source, ofOthers),
  };
  // As it is stored, with no undefined field.
  return JSON.parse(JSON.stringify(effects)) as Effects;
}
