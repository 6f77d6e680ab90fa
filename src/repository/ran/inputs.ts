import { posix } from 'node:path';
import type { Definition } from '../../ansible/definition.js';
import { parseInline } from '../../ansible/extra-vars.js';
import type { InventoryRequest } from '../../ansible/inventory-request.js';
import { foldersOf, loadInventory } from '../../ansible/inventory.js';
import { holdsSecret } from '../../ansible/secrets.js';
import { toJson, type Value } from '../../ansible/value.js';
import type { Blobs } from '../../git/objects.js';
import { type CommitListing, type GitEntry, type Listing, MODES } from '../../git/objects.js';
import type { Cache } from '../../model/cache.js';
import { attempt } from '../../model/errors.js';
import { STARS } from '../../model/secret-shapes.js';
import type { ClusterView } from '../cluster.js';
import { fromRoot, type Place, type RepositoryTree, under, withParents } from '../files/paths.js';
import type { RecordedInventory } from '../record/record-entry.js';

// What of a repository makes up a cluster's inventory, in the words of the record.

/** The version of a repository that a command is asked about. */
export interface Present {
  place: Place;
  tree: RepositoryTree;
  /** The commit that it is or starts from, with its files. Undefined before the first commit. */
  commit?: string;
  listing: CommitListing;
  /** Where the work tree differs from that. */
  changed: ReadonlySet<string>;
  blobs: Blobs;
  cache: Cache;
}

const KINDS: Readonly<Record<string, string>> = {
  tree: MODES.folder,
  blob: MODES.file,
  link: MODES.link,
  commit: MODES.gitlink,
};

export const NONE = 'none';

export function spellEntry(entry: GitEntry | undefined): string {
  return entry ? `${Object.keys(KINDS).find((kind) => KINDS[kind] === entry.mode) ?? 'blob'}:${entry.id}` : NONE;
}

export function readEntryText(text: string): GitEntry | undefined {
  const [kind = '', id] = text.split(':');
  return id !== undefined && Object.hasOwn(KINDS, kind) ? { mode: KINDS[kind]!, id } : undefined;
}

export function committedAt(listing: CommitListing, root: string): GitEntry | undefined {
  return listing.get(root) ?? listing.folders.get(root);
}

export function pathOf({ place, tree }: Present, key: string): string {
  return under(tree, place.root, key);
}

/** Those of `paths` that are `root` or lie below it. The index is made once for all the clusters of a fleet. */
export function pathsBelow({ cache }: Present, paths: Listing | ReadonlySet<string>, root: string): readonly string[] {
  const index = cache.get(paths, 'by folder', () => {
    const byFolder = new Map<string, string[]>();
    for (const path of paths.keys())
      for (const folder of withParents(path)) if (!byFolder.get(folder)?.push(path)) byFolder.set(folder, [path]);
    return byFolder;
  });
  return index.get(root) ?? [];
}

function linksBelow(present: Present, root: string): string[] {
  const { cache, listing, changed, tree } = present;
  const committed = cache.get(
    listing,
    'links',
    () => new Map([...listing].filter(([, { mode }]) => mode === MODES.link)),
  );
  return [
    ...pathsBelow(present, committed, root),
    ...pathsBelow(present, changed, root).filter((key) => tree.isLink(pathOf(present, key))),
  ];
}

/** The files and folders that Ansible reads and that git holds or would, by their path from the root. */
export function rootsOf(present: Present, { tree, inventory, pins }: ClusterView): string[] {
  const { place, listing, changed } = present;
  const hasFolder = inventory.sources.some((source) => tree.kind(source) === 'directory');
  const paths = [
    // A folder may hold much else, such as the credentials that Kubespray writes.
    ...(hasFolder
      ? loadInventory(tree, inventory).hostsFiles.flatMap(({ file, statements }) => (statements.length > 0 ? file : []))
      : []),
    ...inventory.sources.filter((source) => tree.kind(source) === 'file'),
    ...foldersOf(tree, inventory).flatMap((folder) =>
      ['group_vars', 'host_vars'].map((name) => under(tree, folder, name)),
    ),
    ...inventory.extraVars.flatMap((each) => (typeof each === 'string' && each.startsWith('@') ? each.slice(1) : [])),
  ];
  const isPin = (key: string): boolean =>
    pins.some(({ folder }) => folder !== undefined && fromRoot(folder, place) === key);
  const roots = new Set<string>();
  const add = (path: string): void => {
    const key = fromRoot(under(tree, tree.realPath(posix.dirname(path)), posix.basename(path)), place);
    if (!key) return;
    // A submodule with variables counts as a whole. Kubespray's own moves with the pin.
    const submodule = withParents(key).find((each) => listing.get(each)?.mode === MODES.gitlink);
    if (
      submodule !== undefined
        ? !isPin(submodule)
        : committedAt(listing, key) || pathsBelow(present, changed, key).length > 0
    )
      roots.add(submodule ?? key);
  };
  paths.forEach(add);
  for (const root of roots) {
    for (const link of linksBelow(present, root)) {
      const target = attempt(() => tree.realPath(pathOf(present, link)), 'unreadable-file');
      if (typeof target === 'string') add(target);
    }
  }
  // A link on the way to them decides which files they are.
  const links = paths
    .flatMap((path) => withParents(fromRoot(path, place) ?? ''))
    .filter((key) => listing.get(key)?.mode === MODES.link);
  return [...new Set([...roots, ...links])].filter(
    (root) =>
      !withParents(root)
        .slice(1)
        .some((folder) => roots.has(folder)),
  );
}

/** Whether the record has what is committed at `root`, and the work tree has too. */
export function isAsRecorded(present: Present, { objects }: RecordedInventory, root: string): boolean {
  const committed = committedAt(present.listing, root);
  return (
    committed !== undefined &&
    objects[root] === spellEntry(committed) &&
    pathsBelow(present, present.changed, root).length === 0
  );
}

/** What `-e` gets, as the record spells it, each with the argument or definition that it stands for. */
export function spellExtraVars(
  extraVars: InventoryRequest['extraVars'],
  place: Place,
): [text: string, extra: string | Definition][] {
  const spell = (name: string, value: Value): string =>
    JSON.stringify({ [name]: holdsSecret(name, value) ? STARS : toJson(value) });
  return extraVars.flatMap((extra): [string, string | Definition][] => {
    if (typeof extra !== 'string') return [[spell(extra.name, extra.secret ? STARS : extra.value), extra]];
    if (!extra.startsWith('@')) return parseInline(extra).map(([name, value]) => [spell(name, value), extra]);
    return [[`@${fromRoot(extra.slice(1), place) ?? posix.basename(extra.slice(1))}`, extra]];
  });
}

/** `given` are those of kplan's own command line, which come last. They are no part of the repository. */
export function withoutGiven(view: ClusterView, given: readonly string[]): ClusterView {
  const extraVars = view.inventory.extraVars.filter((each) => typeof each !== 'string' || !given.includes(each));
  return { ...view, inventory: { ...view.inventory, extraVars } };
}
