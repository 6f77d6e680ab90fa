import { posix } from 'node:path';
import { matchesPattern } from '../../ansible/host-pattern.js';
import { TemplateError } from '../../ansible/jinja/render.js';
import { LIMITS, overLimit } from '../../model/limits.js';
import { mapsIn, toText, type Value, type ValueMap } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import { oncePerFile, type SourceTree } from '../../catalog/extract/source-tree.js';
import { evaluateMap, readEntry, type Wanted, wantedByRole } from './download-map.js';
import { type HostVariables, settle } from './host-variables.js';
import { type HostFacts, TaskScope } from './task-scope.js';

const FETCHES = /(?:^|\/)download_(?:file|container)\.yml$/;
const LEADS_ON = /\b(?:(?:include|import)(?:_tasks|_role|_playbook)?|roles|dependencies|set_fact|register):/;

const documentOf = oncePerFile(({ text }, path): { value: Value } =>
  LEADS_ON.test(text) ? parseYaml(text, path) : { value: null },
);

function argumentOf(task: ValueMap, ...modules: string[]): Value | undefined {
  return modules
    .flatMap((name) => [task.get(name), task.get(`ansible.builtin.${name}`)])
    .find((each) => each !== undefined);
}

function matches(pattern: string, host: string, groups: Value | undefined): boolean {
  return matchesPattern(pattern, (group, onlyFirst) => {
    const members = groups instanceof Map ? groups.get(group) : undefined;
    return Array.isArray(members) && (onlyFirst ? members[0] === host : members.includes(host));
  });
}

/** Follows the upgrade playbook for one host, into every branch that it may take, and notes what is fetched. */
export class PlaybookWalk {
  readonly wanted: Wanted[] = [];
  readonly roles: Set<string> = new Set();
  readonly #tree: SourceTree;
  readonly #variables: HostVariables;
  readonly #facts: HostFacts = new Map();
  readonly #inDownloadRole: HostVariables;
  #map?: ValueMap;
  readonly #underWay: string[] = [];

  constructor(tree: SourceTree, variables: HostVariables, inDownloadRole: HostVariables) {
    this.#tree = tree;
    this.#variables = variables;
    this.#inDownloadRole = inDownloadRole;
    const scope = new TaskScope(
      variables,
      this.#facts,
      new Map([['downloads', () => (this.#map ??= evaluateMap(variables))]]),
    );
    if (tree.has('upgrade-cluster.yml')) this.#playbook('upgrade-cluster.yml', scope);
    else this.wanted.push({ name: 'upgrade-cluster.yml', kind: 'unknown', why: 'the release lacks it' });
    // A fork may reach the download role in a way that is not followed here.
    this.#role('download', 'main', scope);
  }

  /** Reads the first of `paths` that the release has. */
  #enter(paths: readonly string[], visit: (document: Value, path: string) => void): void {
    const path = paths.find((each) => this.#tree.has(each));
    // A file that includes itself, as a retry does, fetches nothing new the second time.
    if (path === undefined || this.#underWay.includes(path)) return;
    if (this.#underWay.length >= LIMITS.nesting) throw overLimit(path, `is included more than ${LIMITS.nesting} deep`);
    this.#underWay.push(path);
    visit(documentOf(this.#tree.get(path)!, path).value, path);
    this.#underWay.pop();
  }

  #playbook(file: string, outer: TaskScope): void {
    this.#enter([file], (plays) => {
      for (const play of mapsIn(plays)) {
        const scope = outer.with(play.get('vars'));
        const imported = argumentOf(play, 'import_playbook');
        if (imported !== undefined) {
          if (scope.mayHold(play.get('when'))) this.#playbook(posix.join(posix.dirname(file), toText(imported)), scope);
          continue;
        }
        const hosts = settle(() => scope.render(play.get('hosts') ?? ''));
        // A group that a task makes is not known here, so any host may be in it.
        const isFor =
          typeof hosts !== 'string' ||
          /(?:^|:)_/.test(hosts) ||
          matches(hosts, this.#variables.host.name, this.#variables.get('groups'));
        if (!isFor) continue;
        this.#tasks(play.get('pre_tasks'), scope, file);
        this.#listedRoles(play.get('roles'), scope);
        for (const part of ['tasks', 'post_tasks']) this.#tasks(play.get(part), scope, file);
      }
    });
  }

  #listedRoles(listed: Value | undefined, outer: TaskScope): void {
    for (const each of Array.isArray(listed) ? listed : []) {
      const entry: ValueMap = each instanceof Map ? each : new Map([['role', each]]);
      const scope = outer.with(entry).with(entry.get('vars'));
      if (scope.mayHold(entry.get('when'))) this.#role(entry.get('role') ?? entry.get('name') ?? '', 'main', scope);
    }
  }

  #role(written: Value, tasksFrom: Value, scope: TaskScope): void {
    const names = settle(() => [scope.render(written), scope.render(tasksFrom)].map(toText));
    if (names instanceof TemplateError) {
      this.wanted.push({ name: `the role ${toText(written)}`, kind: 'unknown', why: names.message });
      return;
    }
    const [name = '', tasks = ''] = names;
    // That removes a runtime which is no longer the chosen one, and kplan blocks such a change.
    if (tasks === 'reset') return;
    if (name === 'download') {
      if (this.roles.has(name) || !scope.mayHold('not skip_downloads | default(false)')) return;
      this.roles.add(name);
      this.wanted.push(...wantedByRole(this.#inDownloadRole));
      return;
    }
    this.roles.add(name);
    const spellings = (path: string): string[] =>
      ['', '.yml', '.yaml'].map((ending) => `roles/${name}/${path}${ending}`);
    this.#enter(
      spellings('meta/main'),
      (meta) => meta instanceof Map && this.#listedRoles(meta.get('dependencies'), scope),
    );
    this.#enter(spellings(`tasks/${tasks}`), (list, path) => this.#tasks(list, scope, path));
  }

  #tasks(list: Value | undefined, outer: TaskScope, file: string): void {
    for (const task of mapsIn(list)) {
      const registered = task.get('register');
      if (typeof registered === 'string') this.#facts.set(registered, undefined);
      const step = this.#stepOf(task, file);
      if (!step) continue;
      for (const turn of turnsOf(task, outer)) {
        const scope = turn.with(task.get('vars'));
        if (scope.mayHold(task.get('when'))) step(scope);
      }
    }
  }

  /** Undefined for a task that neither fetches nor leads to others. */
  #stepOf(task: ValueMap, file: string): ((scope: TaskScope) => void) | undefined {
    const [role, facts] = [argumentOf(task, 'include_role', 'import_role'), argumentOf(task, 'set_fact')];
    const included = argumentOf(task, 'include_tasks', 'import_tasks', 'include');
    if (task.has('block'))
      return (scope) => ['block', 'always'].forEach((part) => this.#tasks(task.get(part), scope, file));
    if (role instanceof Map)
      return (scope) => this.#role(role.get('name') ?? '', role.get('tasks_from') ?? 'main', scope);
    if (facts instanceof Map)
      return (scope) => facts.forEach((value, name) => this.#facts.set(name, () => scope.render(value)));
    if (included === undefined) return undefined;
    const written = toText(included instanceof Map ? (included.get('file') ?? '') : included);
    if (FETCHES.test(written)) return (scope) => this.#fetch(task, scope, file, written.includes('_container'));
    return (scope) => {
      const path = settle(() => toText(scope.render(written)));
      // What depends on the node's system installs packages, which are not covered.
      if (path instanceof TemplateError) return;
      const folders = [posix.dirname(file), file.replace(/(?<=\/tasks)\/.*/, '')];
      this.#enter(
        folders.map((folder) => posix.join(folder, path)),
        (list, found) => this.#tasks(list, scope, found),
      );
    };
  }

  /** A role's own fetch, which takes no notice of `enabled`. */
  #fetch(task: ValueMap, scope: TaskScope, file: string, isImage: boolean): void {
    const name =
      /\bdownloads\.(\w+)/.exec(toText(task.get('vars') ?? ''))?.[1] ?? file.split('/tasks/')[0]!.replace(/.*\//, '');
    const entry = settle(() => scope.render('{{ download }}'));
    if (entry instanceof Map) this.wanted.push(...readEntry(name, entry, isImage));
    else
      this.wanted.push({
        name,
        kind: 'unknown',
        why: entry instanceof TemplateError ? entry.message : 'it is not a map',
      });
  }
}

/** One scope for each turn of a task's loop. Where the list is not known, there is one turn with an unknown item. */
function turnsOf(task: ValueMap, scope: TaskScope): TaskScope[] {
  const loop = [...task].find(([key]) => key === 'loop' || key.startsWith('with_'));
  if (!loop) return [scope];
  const control = task.get('loop_control');
  const name = toText((control instanceof Map && control.get('loop_var')) || 'item');
  const items = settle(() => scope.with(task.get('vars')).render(loop[1]));
  if (Array.isArray(items) && /^(?:loop|with_items|with_list)$/.test(loop[0]))
    return items.map((item) => scope.withValue(name, () => item));
  return [
    scope.withValue(name, () => {
      throw items instanceof TemplateError
        ? items
        : new TemplateError('unsupported', 'its loop is known only at run time');
    }),
  ];
}
