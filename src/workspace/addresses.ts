import { BlockList, isIP, SocketAddress } from 'node:net';
import { isUnknown, mayShowSecret, possibly, type Reading, valueIfKnown } from '../ansible/reading.js';
import { toText, type Value } from '../ansible/value.js';
import { finding, type Finding, notChecked, type Report } from '../findings/finding.js';
import { isEmpty, placeOf } from '../inventory/readings.js';
import type { Settings } from '../inventory/settings.js';
import { groupBy } from '../model/collections.js';
import { systemCode } from '../model/errors.js';
import { STARS } from '../model/secret-shapes.js';
import { listWords } from '../model/words.js';

/** The variables that say which machine a host is. */
export const HOST_ADDRESSES: readonly string[] = [
  'ansible_host',
  'ansible_ssh_host',
  'ip',
  'access_ip',
  'ip6',
  'access_ip6',
];

/** No name below it resolves, so a playbook that is run too early reaches no machine. */
export const PLACEHOLDER_DOMAIN = '.invalid';

/** Something that only one of two running clusters can have. */
interface Claim {
  kind: 'host' | 'virtual IP' | 'pool' | 'routed range' | 'name';
  /** An address, a range of them or a name. */
  text: string;
  /** Two machines behind one address differ in the port by which Ansible reaches them. */
  port?: string;
  reading?: Reading;
}

interface Source {
  kind: Claim['kind'];
  variables: readonly string[];
  /** It counts only where one of these is on. */
  switches?: readonly string[];
}

const ANNOUNCES_ROUTES = ['peer_with_router', 'kube_router_peer_router_ips', 'cilium_enable_bgp_control_plane'];

const SOURCES: readonly Source[] = [
  { kind: 'virtual IP', variables: ['loadbalancer_apiserver', 'registry_service_loadbalancer_ip'] },
  { kind: 'virtual IP', variables: ['kube_vip_address', 'kube_vip_bgp_sourceip'], switches: ['kube_vip_enabled'] },
  {
    kind: 'pool',
    variables: ['metallb_config', 'metallb_ip_range', 'metallb_additional_address_pools'],
    switches: ['metallb_enabled'],
  },
  {
    kind: 'pool',
    variables: [
      'cilium_loadbalancer_ip_pools',
      'calico_advertise_service_loadbalancer_ips',
      'calico_advertise_service_external_ips',
    ],
  },
  {
    kind: 'routed range',
    variables: ['kube_pods_subnet'],
    switches: [...ANNOUNCES_ROUTES, 'cilium_native_routing_cidr'],
  },
  {
    kind: 'routed range',
    variables: ['kube_service_addresses'],
    switches: ['calico_advertise_cluster_ips', 'kube_router_advertise_cluster_ip'],
  },
  {
    kind: 'name',
    variables: [
      'apiserver_loadbalancer_domain_name',
      'cilium_cluster_id',
      'external_vsphere_kubernetes_cluster_id',
      'credentials_dir',
      'artifacts_dir',
    ],
  },
];

/** Kubespray writes this name into each node's /etc/hosts, so every cluster can have it. */
const LOCAL_NAME = 'lb-apiserver.kubernetes.local';

/** The addresses in a value. Its other keys hold ports, and the routers that both clusters may peer with. */
function addressesIn(value: Value, isWanted: boolean): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => addressesIn(item, isWanted));
  if (!(value instanceof Map)) return isWanted && value !== null ? [toText(value).trim()] : [];
  const [start, stop] = [value.get('start'), value.get('stop')];
  if (start !== undefined) return [`${toText(start)}-${toText(stop ?? start)}`];
  return [...value].flatMap(([key, item]) =>
    key === 'layer3' ? [] : addressesIn(item, ['address', 'ip_range', 'cidrs'].includes(key)),
  );
}

function isOn(settings: Settings, name: string): boolean {
  return settings
    .read(name)
    .some((reading) =>
      possibly(reading, (value) => !isEmpty(value) && !/^(?:false|no|off|0)$/i.test(toText(value ?? ''))),
    );
}

function settingClaims(settings: Settings, unknown: Set<string>): Claim[] {
  return SOURCES.filter(({ switches }) => switches?.some((name) => isOn(settings, name)) ?? true).flatMap(
    ({ kind, variables }) =>
      variables
        .flatMap((name) => settings.read(name))
        .flatMap((reading): Claim[] => {
          // A folder that follows the inventory is each cluster's own, and a default is a claim only where it is routed.
          const written = reading.definition ? toText(reading.definition.value) : undefined;
          if (written === undefined ? kind !== 'routed range' : written.includes('inventory_dir')) return [];
          if (isUnknown(reading)) unknown.add(reading.name);
          const texts = addressesIn(valueIfKnown(reading) ?? null, true);
          return texts.filter((text) => !['', '0', LOCAL_NAME].includes(text)).map((text) => ({ kind, text, reading }));
        }),
  );
}

function hostClaims(settings: Settings, unknown: Set<string>): Claim[] {
  if (!settings.hasHosts) return [];
  return settings.clusterHosts.flatMap((host) => {
    const read = (name: string): Reading => settings.variables.readFor(host, name);
    const port = toText(valueIfKnown(read('ansible_port')) ?? 22);
    const connection = read('ansible_connection');
    const addresses = HOST_ADDRESSES.filter((name) => settings.isSet(name))
      .map(read)
      .flatMap((reading): Claim[] => {
        if (isUnknown(reading)) unknown.add(reading.name);
        const text = reading.status === 'known' ? toText(reading.value ?? '').trim() : '';
        return text === ''
          ? []
          : [{ kind: 'host', text, reading, port: reading.name.startsWith('ansible_') ? port : undefined }];
      });
    return [
      // Kubespray's fact cache goes by the name, and would give the new host the old one's addresses.
      { kind: 'host' as const, text: host },
      ...addresses,
      ...(valueIfKnown(connection) === 'local'
        ? [{ kind: 'host' as const, text: 'localhost', reading: connection }]
        : []),
    ];
  });
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

/** One spelling for an address or a name. */
function keyOf({ text }: Claim): string {
  return isIP(text) === 6 ? new SocketAddress({ address: text, family: 'ipv6' }).address : text.toLowerCase();
}

/** A subnet, or the addresses from one to another. Undefined for anything else. */
function rangeOf({ text }: Claim): { first: string; has: (address: string) => boolean } | undefined {
  const [, first = '', mark, rest = ''] = /^([^\s/-]+) *([/-]) *(\S+)$/.exec(text) ?? [];
  const family = familyOf(first);
  const isSubnet = mark === '/' && /^\d+$/.test(rest) && Number(rest) <= (family === 'ipv6' ? 128 : 32);
  if (!isIP(first) || !(isSubnet || (mark === '-' && isIP(rest) === isIP(first)))) return undefined;
  const list = new BlockList();
  try {
    if (isSubnet) list.addSubnet(first, Number(rest), family);
    else list.addRange(first, rest, family);
  } catch (error) {
    // It ends before it starts, and holds no address.
    if (systemCode(error) !== 'ERR_INVALID_ARG_VALUE') throw error;
  }
  return { first, has: (address) => isIP(address) !== 0 && list.check(address, familyOf(address)) };
}

/** Tells whether a claim meets one of these. A cluster has thousands of addresses, and few ranges. */
function meetsAny(claims: readonly Claim[]): (claim: Claim) => boolean {
  const ranges = claims.flatMap((each) => rangeOf(each) ?? []);
  const byKey = groupBy(claims, keyOf);
  return (claim) => {
    const range = rangeOf(claim);
    const isSame = (other: Claim): boolean =>
      claim.kind === 'name' || other.kind === 'name'
        ? claim.reading?.name === other.reading?.name
        : (claim.port ?? other.port) === (other.port ?? claim.port);
    return (
      (byKey.get(keyOf(claim)) ?? []).some(isSame) ||
      ranges.some(({ first, has }) => has(range?.first ?? claim.text) || range?.has(first)) ||
      (range !== undefined && claims.some(({ text }) => range.has(text)))
    );
  };
}

const REMEDIES: Readonly<Record<Claim['kind'], string>> = {
  host: 'Give it machines of its own, under new names: cluster.yml would take over a running node.',
  'virtual IP': 'Give it a free address, and move the name or the address over once the old cluster is gone.',
  pool: 'Give it addresses that the old cluster does not hand out.',
  'routed range': 'Choose another range, as both clusters would route this one.',
  name: 'Give it its own.',
};

/** What a rebuilt cluster shares with the one that it replaces: a finding for its hosts, and one for each variable. */
export function sharedWithOld(
  rebuilt: { name: string; settings: Settings },
  old: { name: string; settings: Settings },
): Report {
  const unknown = new Set<string>();
  const claimsOf = (settings: Settings): Claim[] => [
    ...hostClaims(settings, unknown),
    ...settingClaims(settings, unknown),
  ];
  const shared = claimsOf(rebuilt.settings).filter(meetsAny(claimsOf(old.settings)));
  const groups = groupBy(shared, ({ kind, reading }) => (kind === 'host' ? kind : reading?.name));
  const findings = [...groups].map(([subject, group]) => {
    const [{ kind, reading }] = group;
    const texts = listWords([
      ...new Set(group.map((each) => (each.reading && mayShowSecret(each.reading) ? STARS : each.text))),
    ]);
    const what = kind === 'host' ? `a host: ${texts}` : `the ${kind} ${texts} (${subject})`;
    return finding('rebuild-shares-address', {
      subject,
      ...(reading ? placeOf(reading) : { file: rebuilt.settings.draft.hostsFiles.at(-1)?.file }),
      message: `${rebuilt.name} and ${old.name}, which it replaces, share ${what}.`,
      remedy: REMEDIES[kind],
    });
  });
  const hidden = [
    ...[rebuilt, old].flatMap(({ name, settings }) => (settings.hasHosts ? [] : `the hosts of ${name}`)),
    ...unknown,
  ];
  const message = `Whether ${rebuilt.name} and ${old.name} share a host or an address: kplan cannot read ${listWords(hidden)}.`;
  return { findings, notChecked: hidden.length > 0 ? [notChecked('rebuild-not-compared', message, true)] : [] };
}

/** The hosts that still have the address that `apply --rebuild` gave them. */
export function hostsToFillIn(settings: Settings): Finding[] {
  const readings = settings
    .read('ansible_host', settings.clusterHosts)
    .filter((reading) => toText(valueIfKnown(reading) ?? '').endsWith(PLACEHOLDER_DOMAIN));
  if (!readings[0]) return [];
  const message = `No machine is named yet for ${listWords(
    readings.flatMap(({ hosts }) => hosts),
    3,
  )}.`;
  return [finding('rebuild-hosts-missing', { ...placeOf(readings[0]), message, remedy: 'Fill in each ansible_host.' })];
}
