import { valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { type Finding, finding } from '../findings/finding.js';
import type { Transition } from '../hazards/transition.js';
import { GROUPS, keptHosts, LEADING } from '../inventory/changes.js';
import type { Settings } from '../inventory/settings.js';
import { listWords } from '../model/words.js';

export interface HostChange {
  host: string;
  change: 'added' | 'removed' | 'changed';
  /** Those that it had, if it is removed. */
  groups: string[];
  details: string[];
}

export interface HostChanges {
  added: readonly string[];
  removed: readonly string[];
  /** The playbook that adds them. */
  playbook: 'cluster' | 'scale';
}

export function isIn(settings: Settings, group: string, host: string): boolean {
  return settings.variables.asSet(settings.hosts(group)).has(host);
}

function groupsOf(settings: Settings, host: string): string[] {
  return GROUPS.filter((group) => group !== 'k8s_cluster' && isIn(settings, group, host));
}

/** The one that Kubernetes and etcd use, where the inventory says. Without `ip` that is, as a rule, the one that Ansible uses. */
function addressOf({ variables }: Settings, host: string): { address: string; isStated: boolean } | undefined {
  const ip = variables.readFor(host, 'ip');
  const reading = ip.definition ? ip : variables.readFor(host, 'ansible_host');
  const address = toText(valueIfKnown(reading) ?? '');
  return /^[\d.]+$|^[\da-f]*:[\da-f:]+$/i.test(address) && !reading.secret
    ? { address, isStated: reading === ip }
    : undefined;
}

export function movedAddress(
  before: Settings,
  after: Settings,
  host: string,
): { text: string; isStated: boolean } | undefined {
  const [was, now] = [addressOf(before, host), addressOf(after, host)];
  if (!was || !now || was.address === now.address) return undefined;
  return { text: `from ${was.address} to ${now.address}`, isStated: was.isStated && now.isStated };
}

export function hostChanges(before: Settings, after: Settings): HostChanges {
  const lacking = (from: Settings, other: Settings): readonly string[] =>
    from.hasHosts && other.hasHosts ? from.variables.outside(from.clusterHosts, other.clusterHosts) : [];
  const joins = LEADING.some((group) => after.variables.outside(after.hosts(group), before.hosts(group)).length > 0);
  return { added: lacking(after, before), removed: lacking(before, after), playbook: joins ? 'cluster' : 'scale' };
}

/** By the new name, the old one of each host that keeps its address. */
function renamedHosts(before: Settings, after: Settings): Map<string, string> {
  const { added, removed } = hostChanges(before, after);
  const byAddress = new Map(removed.map((host) => [addressOf(before, host)?.address, host]));
  byAddress.delete(undefined);
  return new Map(
    added.flatMap((host) => {
      const old = byAddress.get(addressOf(after, host)?.address);
      return old === undefined ? [] : [[host, old] as const];
    }),
  );
}

function detailsOf(before: Settings, after: Settings, host: string): string[] {
  const [was, now] = [groupsOf(before, host), groupsOf(after, host)];
  const address = movedAddress(before, after, host);
  return [
    ...now.filter((group) => !was.includes(group)).map((group) => `joins ${group}`),
    ...was.filter((group) => !now.includes(group)).map((group) => `leaves ${group}`),
    ...LEADING.filter((group) => after.hosts(group)[0] === host && before.hosts(group)[0] !== host).map(
      (group) => `becomes the first of ${group}`,
    ),
    ...(address ? [`moves ${address.text}`] : []),
  ];
}

export function listHostChanges(before: Settings, after: Settings): HostChange[] {
  if (!before.hasHosts || !after.hasHosts) return [];
  const { added, removed } = hostChanges(before, after);
  const renamed = renamedHosts(before, after);
  return [
    ...added.map((host): HostChange => ({
      host,
      change: 'added',
      groups: groupsOf(after, host),
      details: renamed.has(host) ? [`has the address of ${renamed.get(host)}`] : [],
    })),
    ...removed.map((host): HostChange => ({ host, change: 'removed', groups: groupsOf(before, host), details: [] })),
    ...keptHosts(before, after).flatMap((host): HostChange[] => {
      const details = detailsOf(before, after, host);
      return details.length > 0 ? [{ host, change: 'changed', groups: groupsOf(after, host), details }] : [];
    }),
  ];
}

/** A node is known to Kubernetes by its name, and a run neither renames one nor takes a role from it. */
export function leftOnNodes(before: Settings, after: Settings): Finding[] {
  const renamed = [...renamedHosts(before, after)].map(([host, old]) =>
    finding('hosts-changed', {
      subject: host,
      message: `${host} has the address of ${old}. A run does not rename a node: it would register a second one.`,
      remedy: `Run remove-node.yml for ${old} first, and then add ${host}.`,
    }),
  );
  const demoted = LEADING.flatMap((group) => {
    const hosts = after.variables.among(
      before.variables.outside(before.hosts(group), after.hosts(group)),
      after.clusterHosts,
    );
    if (hosts.length === 0) return [];
    return finding('hosts-changed', {
      subject: group,
      message: `No playbook takes the role ${group} from ${listWords(hosts)}, where it keeps running.`,
      remedy: 'Run remove-node.yml for the host, and add it again in its new groups.',
    });
  });
  return [...renamed, ...demoted];
}

/** upgrade-cluster.yml neither adds a node nor removes one. */
export function hostsChanged({ before, after }: Transition): Finding[] {
  const { added, removed, playbook } = hostChanges(before, after);
  const about = (hosts: readonly string[], subject: string, remedy: string): Finding[] =>
    hosts.length > 0
      ? [
          finding('hosts-changed', {
            subject,
            message: `The inventory has ${subject} ${listWords(hosts)} since the last run, which upgrade-cluster.yml does not do.`,
            remedy,
          }),
        ]
      : [];
  return [
    ...leftOnNodes(before, after),
    ...about(
      added,
      'added',
      `Run ${playbook}.yml first, with the release and the version that the cluster runs, and note it with \`kplan record\`.`,
    ),
    ...about(
      removed,
      'removed',
      'Run remove-node.yml with an inventory that still has the host, unless that was done, and note it with `kplan record`.',
    ),
  ];
}
