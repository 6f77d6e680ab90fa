import { isDeepStrictEqual } from 'node:util';
import { isTemplate } from '../ansible/jinja/render.js';
import { isUnknown, type Reading, valueIfKnown } from '../ansible/reading.js';
import { sameValue, toText, type Value } from '../ansible/value.js';
import { isRead } from '../catalog/release.js';
import { nameMatches } from '../knowledge/hazards.js';
import { joined } from '../model/collections.js';
import { reachOf, repeatsDefault } from './reach.js';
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
export const GROUPS = ['kube_control_plane', 'kube_node', 'etcd', 'calico_rr', 'k8s_cluster'];

/** Their first host sets the others up, and each member is known to the others by its address. */
export const LEADING = ['kube_control_plane', 'etcd'] as const;

export type Idle = 'run-setting' | 'switched-off' | 'other-hosts';

/** Why a new value leaves the nodes as they are, if it does. A setting of the run itself is one such as `drain_timeout`. */
export function whyIdle(name: string, before: Settings, after: Settings): Idle | undefined {
  if (after.knowledge.kubespray.runSettings.some((pattern) => nameMatches(pattern, name))) return 'run-setting';
  const reach = reachOf(name, before, after);
  if (reach?.isOff) return 'switched-off';
  if (!reach || reach.crossesHosts || reach.steps.length === 0 || !after.hasHosts) return undefined;
  const hosts = joined(otherValues(name, before, after, keptHosts(before, after)).map(([, now]) => now.hosts));
  return [...reach.steps, ...reach.stopped].some((each) => after.variables.among(each.hosts, hosts).length > 0)
    ? undefined
    : 'other-hosts';
}

function changedHosts(before: Settings, after: Settings): string[] {
  if (!before.hasHosts || !after.hasHosts) return [];
  const changed = GROUPS.flatMap((group) => {
    const [was, now] = [before.hosts(group), after.hosts(group)];
    const moved = [...before.variables.outside(was, now), ...after.variables.outside(now, was)];
    const hasLeader = LEADING.some((each) => each === group);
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

/** The hosts that see another value, by what they saw and see. */
export function otherValues(
  name: string,
  before: Settings,
  after: Settings,
  hosts: readonly string[],
): [was: Reading, now: Reading][] {
  const pairs = (each: string): [Reading, Reading][] =>
    before.read(each, hosts).flatMap((was) => after.read(each, was.hosts).map((now): [Reading, Reading] => [was, now]));
  // Such a default has no value that kplan knows, so it is compared as it is written.
  const isCopy = (one: Reading, other: Reading): boolean =>
    !one.definition &&
    one.value === undefined &&
    other.definition !== undefined &&
    repeatsDefault(other.definition, after);
  const own = pairs(name).filter(([was, now]) => before.tag !== after.tag || !(isCopy(was, now) || isCopy(now, was)));
  if (!own.flat().some(isUnknown)) return own.filter(([was, now]) => !sameValue(valueIfKnown(was), valueIfKnown(now)));
  // A value that cannot be evaluated is compared as it is written.
  const written = (reading: Reading): Value | undefined =>
    isUnknown(reading) ? reading.definition.value : reading.value;
  const differing = (each: string): [Reading, Reading][] =>
    (each === name ? own : pairs(each)).filter(([was, now]) => !sameValue(written(was), written(now)));
  if (
    namesBehind(name, [before, after])
      .slice(1)
      .some((each) => differing(each).length > 0)
  )
    return own;
  return differing(name);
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

export function keptHosts(before: Settings, after: Settings): readonly string[] {
  return before.variables.among(before.clusterHosts, after.clusterHosts);
}

/** Kubespray's variables that have another value on some host. Comments, formatting and a default that is written out do not count. */
export function changedSettings(before: Settings, after: Settings): string[] {
  const kept = keptHosts(before, after);
  const hasSameHosts = before.draft.topology === after.draft.topology;
  const mayDiffer = (name: string): boolean =>
    !hasSameHosts || !namesBehind(name, [before, after]).every((each) => isWrittenAsBefore(each, before, after));
  const names = kept.length > 0 ? [...new Set([...before.names(), ...after.names()])] : [];
  return names
    .filter(
      (name) => isRead(after.release, name) && mayDiffer(name) && otherValues(name, before, after, kept).length > 0,
    )
    .sort();
}

/** Both are at one release. */
export function changeBetween(before: Settings, after: Settings): InventoryChange {
  if (before === after) return { variables: [], hosts: [], files: [] };
  return {
    variables: changedSettings(before, after).filter((name) => !whyIdle(name, before, after)),
    hosts: changedHosts(before, after),
    files: changedUnreadFiles(before, after),
  };
}
