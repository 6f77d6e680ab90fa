import { posix } from 'node:path';
import type { Settings } from '../../inventory/settings.js';
import { KplanError } from '../../model/errors.js';
import type { Planning } from '../../plan/plan.js';
import type { Cluster } from '../../repository/cluster.js';
import { folderOf, fromRoot, isWithin, under, withParents } from '../../repository/files/paths.js';
import type { Repository } from '../../repository/repository.js';

/** Beside the old cluster's folder, but never inside one that Ansible reads as a whole. */
export function folderFor(repository: Repository, { draft }: Settings, old: Cluster, name: string): string {
  const { work, root } = repository;
  const source = draft.hostsFiles.findLast(({ statements }) => statements.length > 0)?.file ?? old.inventory.at(-1)!;
  const keyOf = (path: string): string | undefined => fromRoot(work.realPath(path), repository);
  const read = repository.clusters().flatMap(({ inventory }) => inventory.flatMap((each) => keyOf(each) ?? []));
  const parents = [
    ...withParents(posix.resolve(repository.cwd, folderOf(work, source))).slice(1),
    posix.join(root, 'inventory'),
  ];
  const folder = parents
    .map((parent) => under(work, work.realPath(work.locate(parent)), name))
    .find((path) => keyOf(path) !== undefined && !read.some((key) => isWithin(keyOf(path)!, key)));
  if (folder !== undefined) return folder;
  throw new KplanError(
    'cannot-edit',
    `The new cluster has no place: Ansible reads every folder here as a part of ${old.name}. Name its hosts file in place of the folder.`,
  );
}

/** Why a new cluster cannot have this name. */
export function objectionTo(name: string, repository: Repository, { plan, position }: Planning): string | undefined {
  if (!/^[A-Za-z\d][\w.-]{0,49}$/.test(name))
    return `${JSON.stringify(name)} cannot name a folder and its hosts. Use up to 50 letters, digits, dots and dashes.`;
  if (repository.record.has(name) || repository.clusters().some((each) => each.name === name))
    return `There is a cluster ${name} already. Give the new one another name.`;
  const folder = folderFor(repository, position.declared.settings, plan.cluster, name);
  return repository.work.kind(folder) === 'missing'
    ? undefined
    : `${folder} exists already. Give the new cluster another name.`;
}

/** A name for a new cluster that nobody has named yet. */
export function freeName(repository: Repository, planning: Planning): string {
  const stem = `${
    planning.plan.cluster.name
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[^A-Za-z\d]+/, '')
      .slice(0, 40) || 'cluster'
  }-new`;
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}${count}`;
    if (objectionTo(name, repository, planning) === undefined) return name;
  }
}
