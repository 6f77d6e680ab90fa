import { joined } from '../model/collections.js';
import type { Definition } from './definition.js';
import type { Inventory } from './inventory.js';
import { isTemplate } from './jinja/render.js';
import type { Cohort } from './membership.js';
import type { Value } from './value.js';
import type { VarsFile } from './vars-files.js';

/** Variables from several files, in Ansible's order of precedence. */
export class Layer {
  readonly files: readonly VarsFile[];
  readonly hasUnread: boolean;
  readonly #byName = new Map<string, Definition[]>();
  #templates: Definition[] | undefined;

  constructor(files: readonly VarsFile[]) {
    this.files = files;
    this.hasUnread = files.some((file) => file.unread);
    for (const { definitions } of files) {
      for (const definition of definitions) {
        const earlier = this.#byName.get(definition.name);
        if (earlier) earlier.push(definition);
        else this.#byName.set(definition.name, [definition]);
      }
    }
  }

  names(): Iterable<string> {
    return this.#byName.keys();
  }

  templates(): readonly Definition[] {
    return (this.#templates ??= joined(this.files.map(({ definitions }) => definitions)).filter(({ value }) =>
      holdsTemplate(value),
    ));
  }

  /** The last wins. */
  definitions(name: string): readonly Definition[] {
    return this.#byName.get(name) ?? [];
  }
}

function holdsTemplate(value: Value): boolean {
  if (typeof value === 'string') return isTemplate(value);
  return Array.isArray(value)
    ? value.some(holdsTemplate)
    : value instanceof Map && [...value.values()].some(holdsTemplate);
}

/** The last wins. */
export function definitionsIn(layers: readonly Layer[], name: string): Definition[] {
  return joined(layers.map((layer) => layer.definitions(name)));
}

function inline(definitions: readonly Definition[]): VarsFile[] {
  return definitions.length > 0 ? [{ definitions, findings: [] }] : [];
}

/** Hosts files before `group_vars`; there `all` from every folder before any other group, folder by folder. */
export function groupFiles({ folders }: Inventory, { groups }: Cohort): VarsFile[] {
  const named = groups.filter((group) => group.name !== 'all');
  return joined([
    ...groups.map((group) => inline(group.definitions)),
    ...folders.map((folder) => folder.groups.filesFor('all')),
    ...folders.map((folder) => joined(named.map((group) => folder.groups.filesFor(group.name)))),
  ]);
}

export function hostFiles({ topology, folders }: Inventory, host: string): VarsFile[] {
  const own = inline(topology.hosts.get(host)?.definitions ?? []);
  return [...own, ...folders.flatMap(({ hosts }) => (hosts.isEmpty ? [] : hosts.filesFor(host)))];
}

/** The unread files among `files` that come after the winning definition, or all of them if there is none. */
export function unreadAfter(files: readonly VarsFile[], winner: Definition | undefined): string[] {
  const position = winner ? files.findLastIndex((file) => file.definitions.includes(winner)) : -1;
  return files.slice(position + 1).flatMap(({ unread, file }) => (unread && file !== undefined ? [file] : []));
}

/** What single hosts set for themselves. */
export interface HostVariables {
  byName: ReadonlyMap<string, readonly Definition[]>;
  templates: readonly Definition[];
  withUnreadFiles: readonly string[];
}

export function indexHostVariables({ topology, folders, cache }: Inventory): HostVariables {
  const inHostsFiles = (): Layer =>
    new Layer(inline(joined([...topology.hosts.values()].map((host) => host.definitions))));
  const own = cache.get(topology, 'host variables', inHostsFiles);
  const used = folders.map(({ hosts }) => hosts).filter((folder) => !folder.isEmpty);
  const loaded = used.flatMap((folder) =>
    [...topology.hosts.keys()].map((host) => ({ host, files: folder.filesFor(host) })),
  );
  const fromFiles = new Layer(loaded.flatMap(({ files }) => files));
  const names = new Set([...own.names(), ...fromFiles.names()]);
  return {
    byName: new Map([...names].map((name) => [name, own.definitions(name).concat(fromFiles.definitions(name))])),
    templates: own.templates().concat(fromFiles.templates()),
    withUnreadFiles: loaded.filter(({ files }) => files.some((file) => file.unread)).map(({ host }) => host),
  };
}
