import { MODES, type Listing } from './git/objects.js';
import { folderOf, fromRoot, lineage, under, type Place, type RepositoryTree } from './paths.js';
import type { Cluster } from './cluster.js';
import type { Revision } from './revision.js';
import { findCommandPath } from './scripts/command-paths.js';
import { coverage } from './versions.js';

/** Tells, without reading an inventory, whether a set of changed paths can alter what a cluster reads. */
export class Reach {
  readonly #place: Place;
  readonly #changed: ReadonlySet<string>;
  readonly #holdsChange: (path: string) => boolean;
  /** The committed links at or below each folder. A link that the change adds is a changed path itself. */
  readonly #links = new Map<string, string[]>();
  readonly #tree: RepositoryTree;

  /** `tree` and `listing` are the earlier version's. */
  constructor(changed: ReadonlySet<string>, tree: RepositoryTree, listing: Listing, place: Place) {
    this.#place = place;
    this.#changed = changed;
    this.#holdsChange = coverage(() => changed);
    this.#tree = tree;
    for (const [path, { mode }] of listing) {
      if (mode !== MODES.link) continue;
      for (const folder of lineage(path)) if (!this.#links.get(folder)?.push(path)) this.#links.set(folder, [path]);
    }
  }

  /** A file or folder, with whatever its links lead to. */
  touches(path: string): boolean {
    const key = fromRoot(path, this.#place);
    if (key === undefined) return false;
    const pending = new Set([key]);
    for (const each of pending) {
      const above = lineage(each);
      if (this.#holdsChange(each) || above.some((folder) => this.#changed.has(folder))) return true;
      const linkAbove = above.slice(1).find((folder) => this.#links.get(folder)?.[0] === folder);
      for (const link of [...(this.#links.get(each) ?? []), ...(linkAbove === undefined ? [] : [each])]) {
        const target = this.#targetOf(link);
        // One link may lead through another that was changed, and only reading both versions can tell.
        if (target === undefined || this.#changesLink()) return true;
        pending.add(target);
      }
    }
    return false;
  }

  /** Its inventory and variables, its playbook commands and its pins, as one revision has them. */
  async reaches(cluster: Cluster, revision: Revision): Promise<boolean> {
    const { layout } = revision;
    const { tree } = layout;
    const pins = (await revision.pinsOf(cluster)).map(({ pin }) => pin);
    const folders = [
      ...cluster.inventory.map((source) => folderOf(tree, source)),
      ...pins.flatMap(({ folder }) => (folder === undefined ? [] : [folder, under(tree, folder, 'playbooks')])),
    ];
    const commands = revision.commandsOf(cluster);
    const variableFiles = [
      ...commands.flatMap((command) =>
        command.extraVars.flatMap((each) => (typeof each === 'string' && findCommandPath(each, command, layout)) || []),
      ),
      ...(revision.configured(cluster.name)?.extraVars ?? []).flatMap((each) =>
        typeof each === 'string' ? each.slice(1) : [],
      ),
    ];
    return [
      ...cluster.inventory,
      ...folders.flatMap((folder) => [under(tree, folder, 'group_vars'), under(tree, folder, 'host_vars')]),
      ...pins.flatMap(({ kind, file, folder }) => {
        if (kind === 'config') return [];
        return folder === undefined || kind === 'submodule'
          ? file
          : [under(tree, folder, 'roles'), under(tree, folder, 'playbooks')];
      }),
      ...commands.map(({ file }) => file),
      ...variableFiles,
    ].some((path) => this.touches(path));
  }

  #linkChanged?: boolean;

  #changesLink(): boolean {
    return (this.#linkChanged ??= (this.#links.get('') ?? []).some((link) => this.#changed.has(link)));
  }

  #targetOf(link: string): string | undefined {
    try {
      return fromRoot(this.#tree.realPath(under(this.#tree, this.#place.root, link)), this.#place);
    } catch {
      return undefined;
    }
  }
}
