import { isIP } from 'node:net';
import { isUnknown } from '../../ansible/reading.js';
import { toText, type Value } from '../../ansible/value.js';
import type { Transition } from '../../hazards/transition.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import type { HostFacts } from '../../repository/node-facts.js';

export type FactsByHost = Record<string, HostFacts | undefined>;

/** Hosts that differ only in these get the same files, but for their own name and address. */
export const OWN_TO_A_HOST =
  /^(?:ansible_(?:ssh_)?(?:host|port|user)|(?:access_)?ip6?|etcd_member_name|kube_override_hostname)$/;
/** Up to this many hosts stay in the inventory, and so in the files that list every host. */
const MOST_HOSTS = 12;
/** With fewer followers, the time that they save is not worth a second rehearsal for one that strays. */
const FEWEST_FOLLOWERS = 3;

/** Kubespray's minimums of memory lie below this. */
const SMALL_MB = 2048;

export interface HostKinds {
  /** Each rehearsed host, with all that it stands for. */
  kinds: Map<string, string[]>;
  /** They stay in the inventory, and are not rehearsed. */
  passiveHosts: string[];
  droppedHosts: string[];
  /** For each rehearsed worker that differs from an earlier one only in variables, that one (driver/followers.py). */
  leaders: Record<string, string>;
}

/** Kubespray tests each host's own name and addresses, so a host stands only for those that would test alike. */
function soundnessOf({ variables }: Settings, host: string, facts: HostFacts | undefined): unknown[] {
  const valueOf = (name: string): Value | undefined => {
    const reading = variables.readFor(host, name);
    return isUnknown(reading) ? '?' : reading.value;
  };
  const held = [facts?.ansible_all_ipv4_addresses, facts?.ansible_all_ipv6_addresses].flat();
  const addresses = ['ip', 'ip6', 'access_ip', 'access_ip6', 'ansible_host'].map(valueOf);
  const names = [valueOf('kube_override_hostname') ?? host, valueOf('etcd_member_name') ?? '', host];
  return [
    ...addresses.map((each) =>
      typeof each === 'string' ? [isIP(each), held.includes(each), each === ''] : typeof each,
    ),
    ...names.map(
      (each) =>
        typeof each === 'string' && /^[a-z\d](?:[-a-z\d]*[a-z\d])?(?:\.[a-z\d](?:[-a-z\d]*[a-z\d])?)*$/.test(each),
    ),
    facts?.ansible_default_ipv4?.address === undefined,
  ];
}

function ownVariablesOf({ variables }: Settings, host: string): unknown[] {
  return variables.names([host]).flatMap((name) => {
    const definition = variables.definitionsFor(host, name).at(-1);
    return definition?.scope.kind === 'host' ? [[name, OWN_TO_A_HOST.test(name) || toText(definition.value)]] : [];
  });
}

/** All that makes a kind, but for the host's own variables. */
function familyOf(settings: Settings, host: string, facts: FactsByHost): unknown[] {
  const leads = ['kube_control_plane', 'etcd'].map((group) => settings.hosts(group)[0] === host);
  const {
    ansible_distribution,
    ansible_distribution_version,
    ansible_architecture,
    ansible_kernel,
    ansible_memtotal_mb: memory = 0,
  } = facts[host] ?? {};
  // Memory counts in steps, so that like machines stay one kind.
  const system = [
    ansible_distribution,
    ansible_distribution_version,
    ansible_architecture,
    ansible_kernel,
    memory < SMALL_MB ? memory : Math.floor(Math.log2(memory) * 2),
    facts[host]?.ansible_service_mgr,
  ];
  const { groups } = settings.variables.inventory.topology.hosts.get(host) ?? {};
  return [groups, leads, system, soundnessOf(settings, host, facts[host])];
}

/** One host of each kind is rehearsed: a kind has the same groups, variables and system on both sides of the run. */
export function findHostKinds({ before, after }: Pick<Transition, 'before' | 'after'>, facts: FactsByHost): HostKinds {
  const all = after.clusterHosts;
  const isOld = before.variables.asSet(before.clusterHosts);
  const onBothSides = (host: string, describe: typeof familyOf): string =>
    JSON.stringify([describe(after, host, facts), isOld.has(host) && describe(before, host, facts)]);
  const groups = groupBy(all, (host) => onBothSides(host, familyOf) + onBothSides(host, ownVariablesOf));
  const kinds = new Map([...groups.values()].map((hosts) => [hosts[0], hosts]));
  const needed = new Set([...after.hosts('kube_control_plane'), ...after.hosts('etcd')]);
  const workers = [...kinds.keys()].filter((host) => !needed.has(host));
  const led = [...groupBy(workers, (host) => onBothSides(host, familyOf)).values()].flatMap(([leader, ...followers]) =>
    followers.map((follower) => [follower, leader] as const),
  );
  const others = all.filter((host) => !kinds.has(host));
  const isKept = (host: string): boolean => all.length <= MOST_HOSTS || needed.has(host);
  return {
    kinds,
    passiveHosts: others.filter(isKept),
    droppedHosts: others.filter((host) => !isKept(host)),
    leaders: led.length < FEWEST_FOLLOWERS ? {} : Object.fromEntries(led),
  };
}
