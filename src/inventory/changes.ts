import { isDeepStrictEqual } from 'node:util';
import { isTemplate } from '../ansible/jinja/render.js';
import { isUnknown, type Reading, valueIfKnown } from '../ansible/reading.js';
import { sameValue, toText, type Value } from '../ansible/value.js';
import { isRead } from '../catalog/release.js';
import { nameMatches } from '../knowledge/hazards.js';
import type { Settings } from './settings.js';

/** What a run would take to the nodes, apart from new versions of Kubespray and Kubernetes. */
export interface InventoryChange {
  variables: string[];
  /** Added, removed, or moved into other groups or to the front of one. */
  hosts: string[];
  /** Those that changed and could not be read. */
  files: string[];
}

/** The groups that Kubespray's plays address. */
const GROUPS = ['kube_control_plane', 'kube_node', 'etcd', 'calico_rr', 'k8s_cluster'];

/** A setting of the run itself, such as `drain_timeout`, leaves nothing on a node. */
function reachesNodes({ release, knowledge }: Settings, name: string): boolean {
  return isRead(release, name) && !knowledge.kubespray.runSettings.some((pattern) => nameMatches(pattern, name));
}

function changedHosts(before: Settings, after: Settings): string[] {
  if (!before.hasHosts || !after.hasHosts) return [];
  const changed = GROUPS.flatMap((group) => {
    const [was, now] = [before.hosts(group), after.hosts(group)];
    const moved = [...before.variables.outside(was, now), ...after.variables.outside(now, was)];
    // The first member sets the others up.
    const hasLeader = group === 'kube_control_plane' || group === 'etcd';
    return hasLeader && was[0] !== now[0] ? [...moved, ...now.slice(0, 1)] : moved;
  });
  return [...new Set(changed)];
}

/** The variable, and those of the inventory that its templates name, at any depth. */
function namesBehind(name: string, sides: readonly Settings[]): string[] {
  const names = new Set([name]);
  for (const each of names) {
    const texts = sides.flatMap((side) => side.definitions(each)).map(({ value }) => toText(value));
    for (const word of texts.filter(isTemplate).flatMap((text) => text.match(/\w+/g) ?? []))
      if (sides.some((side) => side.isSet(word))) names.add(word);
  }
  return [...names];
}

function isWrittenAsBefore(name: string, before: Settings, after: Settings): boolean {
  const [was, now] = [before.definitions(name), after.definitions(name)];
  return (
    was.length === now.length &&
    was.every(({ value, scope }, at) => sameValue(value, now[at]!.value) && isDeepStrictEqual(scope, now[at]!.scope))
  );
}

function hasOtherValue(name: string, before: Settings, after: Settings, hosts: readonly string[]): boolean {
  const differs = (each: string, valueOf: (reading: Reading) => Value | undefined): boolean =>
    before
      .read(each, hosts)
      .some((was) => after.read(each, was.hosts).some((now) => !sameValue(valueOf(was), valueOf(now))));
  if (![before, after].some((side) => side.read(name, hosts).some(isUnknown))) return differs(name, valueIfKnown);
  // A value that cannot be evaluated is compared as it is written.
  return namesBehind(name, [before, after]).some((each) =>
    differs(each, (reading) => (isUnknown(reading) ? reading.definition.value : reading.value)),
  );
}

function changedUnreadFiles(before: Settings, after: Settings): string[] {
  const contentsOf = (side: Settings): Map<string, string> =>
    new Map(
      side
        .unreadFiles()
        .map(({ file = '', path = file, unread }) => [
          file,
          unread === 'encrypted' ? side.draft.tree.read(path).toString('latin1') : file,
        ]),
    );
  const [was, now] = [contentsOf(before), contentsOf(after)];
  // One that has only moved with its inventory is no change.
  const lacking = (some: Map<string, string>, others: Map<string, string>): string[] => {
    const contents = new Set(others.values());
    return [...some].flatMap(([file, content]) => (contents.has(content) ? [] : file));
  };
  return [...new Set([...lacking(was, now), ...lacking(now, was)])];
}

/** Both are at one release. Comments, formatting, the repository's own variables and a default that is written out do not count. */
export function changeBetween(before: Settings, after: Settings): InventoryChange {
  if (before === after) return { variables: [], hosts: [], files: [] };
  const kept = before.variables.among(before.clusterHosts, after.clusterHosts);
  const hasSameHosts = before.draft.topology === after.draft.topology;
  const mayDiffer = (name: string): boolean =>
    !hasSameHosts || !namesBehind(name, [before, after]).every((each) => isWrittenAsBefore(each, before, after));
  const names = kept.length > 0 ? [...new Set([...before.names(), ...after.names()])] : [];
  return {
    variables: names
      .filter((name) => reachesNodes(after, name) && mayDiffer(name) && hasOtherValue(name, before, after, kept))
      .sort(),
    hosts: changedHosts(before, after),
    files: changedUnreadFiles(before, after),
  };
}
