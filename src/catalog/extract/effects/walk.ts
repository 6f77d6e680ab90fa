import { posix } from 'node:path';
import type { Scope } from '../../release.js';
import { readsOfTasks } from '../reads.js';
import type { SourceTree } from '../source-tree.js';
import { isRecord, parseTasks } from '../tasks.js';
import { conditionsOf } from './conditions.js';
import { expand, moduleOf, type Task, tasksIn, withItem } from './tasks.js';

/** Where a task stands. */
export interface Place {
  scope: number;
  /** The innermost first. */
  roles: string[];
  /** The `vars` of what lies around it. */
  locals: Task;
  notify: unknown[];
  /** The files that lead there. */
  files: string[];
}

const INCLUDES = /^(?:include|import)(?:_role|_tasks)?$/;
/** The download role is known by its table of downloads. */
const DOWNLOADS = /^roles\/download\/tasks\//;

/** Visits every task that the upgrade playbook may reach, and notes under which conditions. */
export class Walk {
  readonly scopes: Scope[] = [{}];
  readonly #source: SourceTree;
  readonly #isSetByTask: (name: string) => boolean;
  readonly #visit: (task: Task, place: Place) => void;
  readonly #numbers = new Map<string, number>();
  readonly #roles: Set<string>;

  constructor(source: SourceTree, isSetByTask: (name: string) => boolean, visit: (task: Task, place: Place) => void) {
    this.#source = source;
    this.#isSetByTask = isSetByTask;
    this.#visit = visit;
    this.#roles = new Set(
      [...source.keys()].flatMap((path) => /^roles\/(.+?)\/(?:tasks|meta)\//.exec(path)?.[1] ?? []),
    );
  }

  /** The number of the scope that adds these conditions to another. */
  narrow(within: number, { hosts = [], when = [], reads = [] }: Scope): number {
    if (hosts.length + when.length + reads.length === 0) return within;
    const some = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
    const scope = { within, hosts: some(hosts), when: some(when), reads: some([...new Set(reads)].sort()) };
    const key = JSON.stringify(scope);
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.scopes.push(JSON.parse(key) as Scope) - 1);
    return this.#numbers.get(key)!;
  }

  playbook(path: string, around: Place = { scope: 0, roles: [], locals: {}, notify: [], files: [] }): void {
    if (around.files.includes(path)) return;
    for (const play of tasksIn(this.#content(path))) {
      const place = this.#enter(play, { ...around, files: [...around.files, path] });
      const imported = play.import_playbook ?? play['ansible.builtin.import_playbook'];
      if (typeof imported === 'string') this.playbook(posix.join(posix.dirname(path), imported), place);
      if (typeof play.hosts !== 'string') continue;
      const inPlay = {
        ...place,
        scope: this.narrow(place.scope, { hosts: [play.hosts.includes('{{') ? 'all' : play.hosts] }),
      };
      this.#visit({ meta: '', environment: play.environment, serial: play.serial }, inPlay);
      this.#listedRoles(play.roles, inPlay);
      for (const key of ['pre_tasks', 'tasks', 'post_tasks']) this.#tasks(play[key], inPlay);
    }
  }

  #content(path: string): unknown {
    const file = this.#source.get(path);
    return file && parseTasks(file, path).content;
  }

  #enter(task: Task, around: Place, parameters: Task = {}): Place {
    const locals = { ...around.locals, ...parameters, ...(isRecord(task.vars) && task.vars) };
    const conditions = conditionsOf(task.when, (name) => this.#settingBehind(name, locals));
    const reads = throughLocals(conditions.reads, locals);
    return {
      ...around,
      locals,
      scope: this.narrow(around.scope, { ...conditions, reads }),
      notify: [...around.notify, task.notify],
    };
  }

  /** A local variable may be only another name for a setting. */
  #settingBehind(name: string, locals: Task): string | undefined {
    const setting = Object.hasOwn(locals, name) ? /^\{\{ *(\w+) *\}\}$/.exec(String(locals[name]))?.[1] : name;
    return setting === undefined ||
      Object.hasOwn(locals, setting) ||
      setting === 'item' ||
      this.#isSetByTask(name) ||
      this.#isSetByTask(setting)
      ? undefined
      : setting;
  }

  /** `network_plugin/{{ kube_network_plugin }}` is one more switch, and so is a name that is looked up in a local table. */
  #chosen(place: Place, values: readonly [string, string][]): Place {
    const scope: Required<Pick<Scope, 'when' | 'reads'>> = { when: [], reads: [] };
    for (const [expression, value] of values) {
      const [, tableName = '', name = expression] = /^(\w+)\[(\w+)\]$/.exec(expression) ?? [];
      const table = place.locals[tableName];
      const variable =
        /^\w+$/.test(name) && (tableName === '' || isRecord(table))
          ? this.#settingBehind(name, place.locals)
          : undefined;
      const oneOf = isRecord(table) ? Object.keys(table).filter((key) => table[key] === value) : [value];
      if (variable === undefined) scope.reads.push(...throughLocals(readsOfTasks(expression, true), place.locals));
      else scope.when.push([{ variable, oneOf }]);
    }
    return { ...place, scope: this.narrow(place.scope, scope) };
  }

  #listedRoles(entries: unknown, around: Place): void {
    for (const entry of Array.isArray(entries) ? (entries as unknown[]) : []) {
      const {
        role,
        name = role,
        when,
        vars,
        tags: _,
        ...parameters
      } = isRecord(entry) ? entry : ({ role: entry } as Task);
      this.#role(String(role ?? name), 'main', this.#enter({ when, vars }, around, parameters));
    }
  }

  #role(written: string, start: string, around: Place): void {
    // A dependency may be named from the folder of the role that has it.
    const names = [written, ...around.roles.slice(0, 1).map((role) => posix.join(role, '..', written))];
    const found = names.map((name) => expand(name, this.#roles)).find((each) => each.length > 0) ?? [];
    for (const { match: role, values } of found) {
      if (around.roles.includes(role) && start === 'main') continue;
      const place = { ...this.#chosen(around, values), roles: [role, ...around.roles] };
      const meta = this.#content(`roles/${role}/meta/main.yml`) ?? this.#content(`roles/${role}/meta/main.yaml`);
      this.#listedRoles(isRecord(meta) && meta.dependencies, place);
      this.#include(`roles/${role}/tasks/${start}`, place);
    }
  }

  #include(written: string, around: Place): boolean {
    const names = /\.ya?ml$/.test(written) ? [written] : [`${written}.yml`, `${written}.yaml`];
    const found = names.flatMap((name) =>
      name.includes('{{')
        ? expand(name, this.#source.keys())
        : this.#source.has(name)
          ? { match: name, values: [] }
          : [],
    );
    for (const { match: path, values } of found.filter(({ match }) => !around.files.includes(match))) {
      const place = { ...this.#chosen(around, values), files: [...around.files, path] };
      if (!DOWNLOADS.test(path)) this.#tasks(this.#content(path), place);
      else if (path.endsWith('/main.yml'))
        this.#tasks(
          tasksIn(this.#content(path)).filter((task) => !JSON.stringify(task).includes('dict2items')),
          place,
        );
      else if (!/\/download_(?:file|container)\.yml$/.test(path)) this.#tasks(this.#content(path), place);
      else this.#visit({ get_url: '{{ download }}' }, place);
    }
    return found.length > 0;
  }

  #tasks(tasks: unknown, around: Place): void {
    for (const task of tasksIn(tasks).flatMap(unrolled)) {
      const place = this.#enter(task, around);
      const { module, args } = moduleOf(task);
      if ('block' in task) for (const key of ['block', 'rescue', 'always']) this.#tasks(task[key], place);
      else if (INCLUDES.test(module))
        this.#follow(module, args, { ...place, locals: { ...place.locals, ...loopVariable(task) } });
      else this.#visit(task, place);
    }
  }

  #follow(module: string, args: Task, place: Place): void {
    if (module.endsWith('_role'))
      return this.#role(String(args.name), typeof args.tasks_from === 'string' ? args.tasks_from : 'main', place);
    const name = String(args.file ?? args.raw);
    const folders = [posix.dirname(place.files.at(-1) ?? ''), ...place.roles.map((role) => `roles/${role}/tasks`)];
    for (const folder of folders) if (this.#include(posix.join(folder, name), place)) return;
  }
}

export function loopOf(task: Task): unknown {
  return Object.entries(task).find(([key]) => key === 'loop' || key.startsWith('with_'))?.[1];
}

/** An include that loops over a written list of maps, as one include for each, so that each has its own switch. */
function unrolled(task: Task): Task[] {
  const { loop, ...rest } = task;
  if (!INCLUDES.test(moduleOf(task).module) || !Array.isArray(loop) || !loop.every(isRecord) || task.loop_control)
    return [task];
  return loop.map((item) => {
    const expression = (text: unknown): unknown =>
      String(item[/^item\.(\w+)$/.exec(String(text))?.[1] ?? ''] ?? text).replace(/^\{\{(.*)\}\}$/s, '$1');
    const filled = JSON.parse(JSON.stringify(rest), (_, value: unknown) =>
      typeof value === 'string' ? withItem(value, item) : value,
    ) as Task;
    return {
      ...filled,
      when: [task.when ?? []].flat().map(expression),
      vars: { item, ...(isRecord(task.vars) && task.vars) },
    };
  });
}

function loopVariable(task: Task): Task {
  const name = isRecord(task.loop_control) ? task.loop_control.loop_var : undefined;
  return loopOf(task) === undefined ? {} : { [typeof name === 'string' ? name : 'item']: loopOf(task) };
}

/** In place of each local variable, what that reads. An inventory cannot outrank one. */
export function throughLocals(reads: Iterable<string>, locals: Task): string[] {
  const [seen, outer] = [new Set(reads), new Set<string>()];
  for (const name of seen) {
    if (!Object.hasOwn(locals, name)) outer.add(name);
    else for (const next of readsOfTasks(locals[name])) (next === name ? outer : seen).add(next);
  }
  return [...outer];
}
