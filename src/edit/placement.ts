import { posix } from 'node:path';
import type { Definition } from '../ansible/definition.js';
import { RENAMED_GROUPS } from '../ansible/membership.js';
import type { Variables } from '../ansible/variables.js';
import type { VarsFile } from '../ansible/vars-files.js';
import { CannotEdit } from '../model/splice.js';

export interface Placement {
  /** Its real path. It may not exist yet. */
  file: string;
  group: string;
  last?: Definition;
}

const BROAD_GROUPS = ['k8s_cluster', 'k8s-cluster', 'all'];

/** The file in which a new variable reaches `hosts`, or `group`: where its reader would look for it. */
export function placeVariable(variables: Variables, name: string, hosts: readonly string[], group?: string): Placement {
  const { tree, folders, request } = variables.inventory;
  const reaches = (candidate: string): boolean =>
    variables.outside(hosts, variables.groups.get(candidate) ?? []).length === 0;
  const spellings = [group, ...[...RENAMED_GROUPS].filter(([, now]) => now === group).map(([old]) => old)];
  const groups =
    group === undefined
      ? BROAD_GROUPS.filter(reaches)
      : spellings.filter((each) => each !== undefined).filter((each) => variables.groups.has(each));
  const own = folders.slice(0, request.sources.length).toReversed();
  // A file that is linked into a group's folder is shared, and what is added is for this cluster alone.
  const isLinkedIn = ({ path = '', file }: VarsFile, entry: string | undefined): boolean =>
    path !== entry && file !== posix.join(tree.realPath(posix.dirname(path)), posix.basename(path));
  // With no hosts file in sight, a script that passes some variables files with -e may load no others.
  const passed = new Set(variables.inventory.extraVars.flatMap(({ file, path }) => (path && file) ?? []));
  const isLoaded = ({ file = '' }: VarsFile): boolean =>
    variables.inventory.hasHosts || passed.has(file) || !passesGroupVars;
  const passesGroupVars = [...passed].some((file) => /(?:^|\/)group_vars\//.test(file));
  for (const candidate of groups) {
    const files = own.flatMap(({ groups: vars }) =>
      vars
        .filesFor(candidate)
        .filter((file) => isWritable(file) && isLoaded(file) && !isLinkedIn(file, vars.entryFor(candidate))),
    );
    const best = files.toSorted((a, b) => fitness(b, name, variables) - fitness(a, name, variables))[0];
    if (best?.file !== undefined) return { file: best.file, group: candidate, last: best.definitions.at(-1) };
  }
  const [folder] = own;
  const chosen =
    groups.find((each) => each === 'all' || variables.inventory.topology.groups.has(each)) ?? groups[0] ?? group;
  if (!folder || chosen === undefined) throw new CannotEdit('there is no inventory to write it to');
  if (folder.groups.isEmpty && variables.inventory.hostsFiles.some((file) => file.listed)) {
    throw new CannotEdit('the inventory is the output of ansible-inventory, not the files that it reads');
  }
  const entry = folder.groups.entryFor(chosen);
  if (entry !== undefined && tree.kind(entry) === 'file') throw new CannotEdit(`${entry} cannot be read`);
  const path = entry === undefined ? posix.join(folder.groups.path, `${chosen}.yml`) : posix.join(entry, 'kplan.yml');
  return { file: tree.realPath(path), group: chosen };
}

function isWritable({ unread, definitions }: VarsFile): boolean {
  // A file that SOPS manages is signed as a whole.
  return !unread && !definitions.some(({ secret, name }) => secret || name === 'sops');
}

function fitness({ path = '', definitions }: VarsFile, name: string, variables: Variables): number {
  const topic = name.split('_')[0] ?? name;
  const base = posix.basename(path);
  if (variables.inventory.tree.read(path).includes(`# ${name}:`)) return 4;
  if (base.includes(topic) && !base.includes('kube')) return 3;
  if (/^(k8s[-_]cluster|all|main)\./.test(base)) return 2;
  return definitions.length > 0 && !/vault|secret/.test(base) ? 1 : 0;
}
