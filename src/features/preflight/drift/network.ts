import { BlockList, isIP } from 'node:net';
import { toText } from '../../../ansible/value.js';
import { finding, type Finding } from '../../../findings/finding.js';
import { placeOf } from '../../../inventory/readings.js';
import type { Settings } from '../../../inventory/settings.js';
import type { Examined } from '../../../live/health/examined.js';
import type { KubeadmConfig, Node } from '../../../live/snapshot/snapshot.js';
import { listWords } from '../../../model/words.js';
import { certainValue, keepsClusterConfig } from './values.js';

/** One thing that `kubeadm-config` holds, and the inventory too. */
interface Comparison {
  variable: string;
  what: string;
  stored: (config: KubeadmConfig) => string[];
  /** Undefined where the inventory does not tell. */
  expected: (settings: Settings) => string[] | undefined;
  /** A cluster does not survive its change. */
  isFixed?: true;
}

function textOf(settings: Settings, name: string, host?: string): string | undefined {
  return toText(certainValue(settings, name, host) ?? '') || undefined;
}

function listOf(...texts: (string | undefined)[]): string[] | undefined {
  return texts.length === 0 || texts.includes(undefined) ? undefined : (texts as string[]);
}

function withoutPort(endpoint: string): string {
  return endpoint.replace(/:\d+$|[[\]]/g, '');
}

/** The hosts' own addresses, unless one of `overrides` takes their place. */
function addressesOf(
  settings: Settings,
  hosts: readonly string[],
  names: readonly string[],
  overrides: RegExp,
): string[] | undefined {
  if (!settings.hasHosts || settings.names().some((name) => overrides.test(name))) return undefined;
  return listOf(...hosts.map((host) => names.map((name) => textOf(settings, name, host)).find(Boolean)));
}

function endpointsOf(settings: Settings): string[] | undefined {
  if (!settings.isSet('loadbalancer_apiserver'))
    return addressesOf(
      settings,
      settings.hosts('kube_control_plane'),
      ['ip'],
      /^(?:ipv4_stack|kubeadm_config_api_fqdn)$/,
    );
  return listOf(textOf(settings, 'apiserver_loadbalancer_domain_name'));
}

function range(variable: string, what: string, field: 'serviceSubnet' | 'podSubnet'): Comparison {
  const stored = (config: KubeadmConfig): string[] =>
    config[field]?.split(',').filter((each) => each.includes('.')) ?? [];
  return { variable, what, stored, expected: (settings) => listOf(textOf(settings, variable)), isFixed: true };
}

const COMPARISONS: readonly Comparison[] = [
  range('kube_service_addresses', 'service range', 'serviceSubnet'),
  range('kube_pods_subnet', 'pod range', 'podSubnet'),
  {
    variable: 'dns_domain',
    what: 'DNS domain',
    stored: ({ dnsDomain }) => listOf(dnsDomain) ?? [],
    expected: (settings) => listOf(textOf(settings, settings.isSet('dns_domain') ? 'dns_domain' : 'cluster_name')),
    isFixed: true,
  },
  {
    variable: 'cluster_name',
    what: 'cluster name',
    stored: ({ clusterName }) => listOf(clusterName) ?? [],
    expected: (settings) => listOf(textOf(settings, 'cluster_name')),
  },
  {
    variable: 'loadbalancer_apiserver',
    what: 'control-plane endpoint',
    stored: ({ controlPlaneEndpoint }) => listOf(controlPlaneEndpoint)?.map(withoutPort) ?? [],
    expected: endpointsOf,
  },
  {
    variable: 'etcd_access_addresses',
    what: 'etcd endpoints',
    stored: ({ etcdEndpoints }) => etcdEndpoints.map(withoutPort),
    expected: (settings) =>
      addressesOf(settings, settings.hosts('etcd'), ['access_ip', 'ip'], /^(?:etcd_(?:access_)?address|ipv4_stack)/),
  },
];

function driftedConfig(config: KubeadmConfig, before: Settings, after: Settings): Finding[] {
  return COMPARISONS.flatMap(({ variable, what, stored, expected, isFixed }) => {
    const [values, was, next] = [stored(config), expected(before), expected(after)];
    if (!was || !next || [was, next].some((allowed) => values.every((value) => allowed.includes(value)))) return [];
    const outcome = keepsClusterConfig(after)
      ? `With ${after.tag} kubeadm keeps the cluster's, but Kubespray's own files get the inventory's.`
      : `The run writes the inventory's${isFixed ? ', which a running cluster does not survive' : ' into it'}.`;
    return finding('setting-drifted', {
      severity: isFixed ? 'blocker' : 'warning',
      message: `kubeadm-config has the ${what} ${listWords(values)}, and the inventory has ${listWords(next, 5, variable.startsWith('etcd') ? 'and' : 'or')}. ${outcome}`,
      remedy: `If the cluster is right, correct the inventory (${variable}), and note that with \`kplan record\`.`,
      ...placeOf(after.first(variable)),
    });
  });
}

function isOutside({ podRanges = [] }: Node, subnet: string): boolean {
  const [address = '', prefix] = subnet.split('/');
  if (isIP(address) !== 4 || !/^(?:[12]?\d|3[0-2])$/.test(prefix ?? '')) return false;
  const inside = new BlockList();
  inside.addSubnet(address, Number(prefix));
  return podRanges.some((each) => each.includes('.') && !inside.check(each.split('/')[0]!));
}

function driftedRanges({ nodeHosts, settings }: Examined, after: Settings): Finding[] {
  const subnets = listOf(...[settings, after].map((each) => textOf(each, 'kube_pods_subnet')));
  const nodes = nodeHosts.nodes.filter((node) => subnets?.every((subnet) => isOutside(node, subnet)));
  if (nodes.length === 0) return [];
  return [
    finding('setting-drifted', {
      severity: 'blocker',
      message: `The pod range of ${listWords(
        nodes.map(({ name, podRanges }) => `${name} (${podRanges?.join()})`),
        3,
      )} lies outside kube_pods_subnet, ${subnets?.[1]}. The controller manager that the run starts refuses such a node, and stops.`,
      remedy: 'Correct kube_pods_subnet, or remove the node and join it again.',
      ...placeOf(after.first('kube_pods_subnet')),
    }),
  ];
}

function driftedAddresses({ nodeHosts: { nodes, hostOf }, settings }: Examined, after: Settings): Finding[] {
  const members = settings.variables.asSet(settings.hosts('kube_control_plane'));
  const moved = nodes.flatMap(({ name, addresses = [] }) => {
    const host = hostOf.get(name);
    const ips =
      host !== undefined && addresses.some((each) => each.includes('.'))
        ? listOf(...[settings, after].map((each) => textOf(each, 'ip', host)))
        : undefined;
    return ips?.every((ip) => isIP(ip) === 4 && !addresses.includes(ip))
      ? [{ host: host!, words: `${name} has ${addresses[0]}, not ${ips[1]}` }]
      : [];
  });
  if (moved.length === 0) return [];
  return [
    finding('setting-drifted', {
      severity: moved.some(({ host }) => members.has(host)) ? 'blocker' : 'warning',
      message: `A node's address is not its host's ip: ${listWords(
        moved.map(({ words }) => words),
        3,
      )}. The run gives the kubelet the inventory's, and stops if the host lacks it.`,
      remedy: 'Correct ip in the inventory.',
      variable: 'ip',
    }),
  ];
}

/** Ranges, names and addresses that neither the inventory that ran nor the next one has. */
export function driftedNetwork(examined: Examined, after: Settings): Finding[] {
  const { kubeadmConfig } = examined.snapshot;
  const stored = kubeadmConfig ? driftedConfig(kubeadmConfig, examined.settings, after) : [];
  const isRangeNamed = stored.some(({ variable }) => variable === 'kube_pods_subnet');
  return [...stored, ...(isRangeNamed ? [] : driftedRanges(examined, after)), ...driftedAddresses(examined, after)];
}
