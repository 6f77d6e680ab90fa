import { MACHINES, readArchitectures } from '../model/architectures.js';
import { pick } from '../model/collections.js';
import { readDistribution } from '../model/distributions.js';
import type { Architecture } from '../model/state.js';
import type { NodeSystem, SeenHost, SeenNode } from '../repository/evidence.js';
import type { HostFacts } from '../repository/node-facts.js';
import { matchHosts } from './node-hosts.js';
import type { Settings } from './settings.js';

/** A machine of the cluster, with all that is known of it. */
export interface ClusterNode extends SeenNode {
  /** Undefined for a node that no host of the inventory is known to be. */
  host?: string;
  /** It is an etcd member, and runs no kubelet. */
  isEtcdOnly?: boolean;
}

function systemInFacts(facts: HostFacts | undefined): NodeSystem {
  if (!facts) return {};
  const {
    ansible_distribution: name,
    ansible_distribution_version: release = '',
    ansible_architecture: machine,
  } = facts;
  // Only its package manager tells Fedora CoreOS from Fedora.
  const title =
    name && (readDistribution(facts.ansible_pkg_mgr === 'atomic_container' ? 'CoreOS' : name)?.title ?? name);
  return {
    osImage: title && `${title} ${release}`.trim(),
    kernelVersion: facts.ansible_kernel,
    architecture: machine && (readArchitectures(machine)?.[0] ?? machine),
    forcesCgroupV1: /^(?:0|false|no)$/i.test(String(facts.ansible_cmdline?.['systemd.unified_cgroup_hierarchy'])),
  };
}

/** Field by field: the cluster itself, else Ansible's facts, else kplan.yaml. */
function combine(seen: NodeSystem | undefined, gathered: NodeSystem, os: string | undefined): NodeSystem {
  return {
    ...gathered,
    ...seen,
    osImage: seen?.osImage ?? gathered.osImage ?? os,
    kernelVersion: seen?.kernelVersion ?? gathered.kernelVersion,
    architecture: seen?.architecture ?? gathered.architecture,
  };
}

/** Those of `--nodes` are the newer. */
function gatheredFacts({ evidence: { factsOf, seen } }: Settings, host: string): HostFacts | undefined {
  const probed = seen?.hosts.get(host)?.facts;
  return probed ? { ...factsOf?.(host), ...probed } : factsOf?.(host);
}

function signsOf({ signs, facts }: SeenHost): string[] | undefined {
  if (!signs || !facts) return undefined;
  const lacks = { 'no-default-route': facts.ansible_default_ipv4, 'no-ipv6-route': facts.ansible_default_ipv6 };
  return [...signs, ...Object.entries(lacks).flatMap(([sign, route]) => (route?.address ? [] : sign))];
}

function findNodes(settings: Settings): ClusterNode[] {
  const { seen, os } = settings.evidence;
  const matched = matchHosts(seen?.nodes ?? [], settings);
  const seenAs = new Map(matched.nodes.map((node) => [matched.hostOf.get(node.name), node]));
  const hostless = matched.nodes.filter(({ name }) => !matched.hostOf.has(name));
  const [controlPlane, nodes] = ['kube_control_plane', 'k8s_cluster'].map((group) =>
    settings.variables.asSet(settings.hosts(group)),
  );
  const ofHosts = settings.clusterHosts.flatMap((host): ClusterNode[] => {
    const [node, facts] = [seenAs.get(host), gatheredFacts(settings, host)];
    const isEtcdOnly = !nodes!.has(host);
    // One of the nodes without a host may be this one.
    if (!node && !facts && !isEtcdOnly && hostless.length > 0) return [];
    const probed = seen?.hosts.get(host);
    const system = {
      ...combine(node, systemInFacts(facts), os),
      ...(probed && { ...pick(probed, 'cgroupVersion', 'libc'), signs: signsOf(probed) }),
    };
    return [{ ...system, name: node?.name ?? host, host, isControlPlane: controlPlane!.has(host), isEtcdOnly }];
  });
  return [...ofHosts, ...hostless.map((node) => ({ ...node, ...combine(node, {}, os) }))];
}

/** The one model of the nodes, which every check and command reads. Empty where nothing tells of them. */
export function nodesOf(settings: Settings): readonly ClusterNode[] {
  const { factsOf, seen, os } = settings.evidence;
  return factsOf || seen?.nodes.length || seen?.hosts.size || os
    ? settings.once('nodes', () => findNodes(settings))
    : [];
}

/** Without the etcd members that run no kubelet. */
export function kubeletNodes(settings: Settings): ClusterNode[] {
  return nodesOf(settings).filter(({ isEtcdOnly }) => !isEtcdOnly);
}

/** A node as Ansible's facts. Those that were gathered stay where the model does not contradict them. */
export function factsOfHost(settings: Settings, host: string): HostFacts | undefined {
  const node = settings
    .once('nodes by host', () => new Map(nodesOf(settings).map((each) => [each.host, each])))
    .get(host);
  const gathered = gatheredFacts(settings, host);
  const isAgreed = settings.evidence.seen?.hosts.get(host)?.facts || node?.osImage === systemInFacts(gathered).osImage;
  const system = isAgreed ? undefined : readDistribution(node?.osImage ?? '');
  const [distribution, family, packageManager] = system?.facts ?? [];
  const derived = {
    ansible_distribution: distribution,
    ansible_distribution_version: system?.release,
    ansible_distribution_major_version: system?.release.replace(/\..*/, ''),
    ansible_os_family: family,
    ansible_pkg_mgr: packageManager,
    ansible_kernel: node?.kernelVersion,
    ansible_architecture: MACHINES[node?.architecture as Architecture] ?? node?.architecture,
  };
  const known = Object.entries(derived).filter(([, value]) => value !== undefined);
  return known.length > 0 ? { ...gathered, ...Object.fromEntries(known) } : gathered;
}
