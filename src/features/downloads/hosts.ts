import { RENAMED_GROUPS } from '../../ansible/membership.js';
import { valueIfKnown } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { ARCHITECTURE_VARIABLES } from '../../inventory/architectures.js';
import { factsOfHost } from '../../inventory/nodes.js';
import type { Settings } from '../../inventory/settings.js';
import { readArchitectures } from '../../model/architectures.js';
import { groupBy } from '../../model/collections.js';
import type { Architecture } from '../../model/state.js';

export interface Host {
  name: string;
  groups: readonly string[];
  architecture: Architecture;
}

/** A release reads one spelling of a group's name, and the stand-ins of a plan with no hosts have only today's. */
export function groupsByEveryName(settings: Settings): Map<string, readonly string[]> {
  const old = [...RENAMED_GROUPS].map(([name, now]) => [name, settings.hosts(now)] as const);
  return new Map([...settings.variables.groups, ...(settings.hasHosts ? [] : old)]);
}

/** What the inventory or the facts say of the host, and else every architecture that was given. */
function architecturesOfHost(
  settings: Settings,
  host: string,
  given: readonly Architecture[],
): readonly Architecture[] {
  const set = ARCHITECTURE_VARIABLES.filter((name) => settings.isSet(name)).map((name) =>
    valueIfKnown(settings.variables.readFor(host, name)),
  );
  const stated = [...set, factsOfHost(settings, host)?.ansible_architecture].find(Boolean);
  return (stated && readArchitectures(toText(stated))) || given;
}

/**
 * Visits one host for all that have the same groups, the same architecture, and the same own values of what was read.
 * A visit may read more, and so tell more hosts apart.
 */
export function visitUnlikeHosts(
  settings: Settings,
  given: readonly Architecture[],
  visit: (host: Host, reads: Set<string>) => void,
): void {
  const groupsOf = new Map(settings.clusterHosts.map((host): [string, string[]] => [host, []]));
  for (const [group, members] of groupsByEveryName(settings))
    for (const host of members) groupsOf.get(host)?.push(group);
  const leaders = ['kube_control_plane', 'etcd'].map((group) => settings.hosts(group)[0]);
  const hosts = [...groupsOf].flatMap(([name, groups]) =>
    architecturesOfHost(settings, name, given).map((architecture): Host => ({ name, groups, architecture })),
  );
  const [reads, visited] = [new Set<string>(), new Set<Host>()];
  for (;;) {
    const own = [...reads].filter((name) => settings.isSet(name)).flatMap((name) => settings.definitions(name));
    const byHost = groupBy(own, ({ scope }) => (scope.kind === 'host' ? scope.name : undefined));
    const kinds = groupBy(hosts, ({ name, groups, architecture }) =>
      JSON.stringify([
        groups,
        architecture,
        leaders.indexOf(name),
        factsOfHost(settings, name)?.ansible_distribution,
        byHost.get(name)?.map((each) => [each.name, toText(each.value)]),
      ]),
    );
    const fresh = [...kinds.values()].map(([first]) => first).filter((host) => !visited.has(host));
    if (fresh.length === 0) return;
    for (const host of fresh) {
      visited.add(host);
      visit(host, reads);
    }
  }
}
