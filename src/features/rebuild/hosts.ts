import { isIP } from 'node:net';
import type { Definition } from '../../ansible/definition.js';
import { inlineYaml } from '../../edit/yaml-text.js';
import type { Settings } from '../../inventory/settings.js';
import { pick } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import { HOST_ADDRESSES, PLACEHOLDER_DOMAIN } from '../../workspace/addresses.js';

/** By the old cluster's hosts, in their order. A host that is no node, such as a bastion, keeps its name. */
export type NewNames = ReadonlyMap<string, string>;

export function newNames(name: string, settings: Settings): NewNames {
  const prefix = name.toLowerCase().replace(/[^a-z\d]+/g, '-');
  const names = new Map<string, string>();
  for (const [role, hosts] of [
    ['cp', settings.hosts('kube_control_plane')],
    ['node', settings.hosts('k8s_cluster')],
    ['etcd', settings.clusterHosts],
  ] as const) {
    for (const [at, host] of hosts.filter((each) => !names.has(each)).entries())
      names.set(host, `${prefix}-${role}${at + 1}`);
  }
  return new Map([...settings.draft.topology.hosts.keys()].map((host) => [host, names.get(host) ?? host]));
}

/** Whether a host's own variable says which machine it is, so that it must not go to another one. */
export function isOfMachine({ name, value }: Definition, host: string): boolean {
  if (name === 'ansible_connection') return value === 'local';
  if (HOST_ADDRESSES.includes(name) || /^ansible_(?:ssh_)?port$|^kube_override_hostname$/.test(name)) return true;
  return typeof value === 'string' && (isIP(value) !== 0 || value === host);
}

/** The new hosts' own variables, from wherever the old hosts had them. */
export function hostVariables(settings: Settings, host: string, isRenamed: boolean): Definition[] {
  const { topology, folders } = settings.draft;
  const inFiles = folders.flatMap(({ hosts }) => hosts.filesFor(host).flatMap(({ definitions }) => definitions));
  const own = new Map([...(topology.hosts.get(host)?.definitions ?? []), ...inFiles].map((each) => [each.name, each]));
  return [...own.values()].filter((each) => !isRenamed || !isOfMachine(each, host));
}

interface Listed {
  name: string;
  /** Absent for a host that keeps its name. */
  address?: string;
  note: string;
}

interface ListedGroup {
  name: string;
  hosts: string[];
  children: string[];
  priority: number;
}

function asIni(hosts: readonly Listed[], groups: readonly ListedGroup[]): string[] {
  const section = (title: string, lines: readonly string[]): string[] => ['', `[${title}]`, ...lines];
  return [
    ...section(
      'all',
      hosts.map(({ name, address, note }) => (address === undefined ? name : `${name} ansible_host=${address}${note}`)),
    ),
    ...groups.flatMap(({ name, hosts: members, children, priority }) => [
      ...(members.length > 0 || children.length === 0 ? section(name, members) : []),
      ...(children.length > 0 ? section(`${name}:children`, children) : []),
      ...(priority === 1 ? [] : section(`${name}:vars`, [`ansible_group_priority=${priority}`])),
    ]),
  ];
}

function asYaml(hosts: readonly Listed[], groups: readonly ListedGroup[]): string[] {
  const keys = (title: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`      ${title}:`, ...names.map((name) => `        ${inlineYaml(name)}:`)] : [];
  return [
    'all:',
    '  hosts:',
    ...hosts.flatMap(({ name, address, note }) => [
      `    ${inlineYaml(name)}:${note}`,
      ...(address === undefined ? [] : [`      ansible_host: ${address}`]),
    ]),
    '  children:',
    ...groups.flatMap(({ name, hosts: members, children, priority }) => [
      `    ${inlineYaml(name)}:`,
      ...keys('hosts', members),
      ...keys('children', children),
      ...(priority === 1 ? [] : ['      vars:', `        ansible_group_priority: ${priority}`]),
    ]),
  ];
}

/** The old cluster's groups, with a host to fill in for each of its machines. It is YAML where the old file is. */
export function hostsFile(settings: Settings, names: NewNames, oldName: string): { name: string; text: string } {
  const { topology, hostsFiles } = settings.draft;
  const hosts = [...names].map(([old, name]): Listed => {
    const note = settings.hasHosts ? ` # like ${JSON.stringify(old)}` : '';
    return old === name ? { name, note: '' } : { name, address: name + PLACEHOLDER_DOMAIN, note };
  });
  const groups = [...topology.groups.values()]
    .filter(({ name }) => name !== 'all' && name !== 'ungrouped')
    .map((group) => ({
      ...pick(group, 'name', 'priority'),
      hosts: [...group.hosts].map((host) => names.get(host)!),
      children: [...group.children].map(({ name }) => name),
    }));
  const nodes = settings.clusterHosts;
  const ofMachines = nodes.flatMap((host) =>
    hostVariables(settings, host, false).filter((each) => isOfMachine(each, host)),
  );
  const more = [...new Set(ofMachines.map(({ name }) => name))].filter(
    (name) => /^\w+$/.test(name) && !/^ansible_(?:ssh_host|host|connection)$/.test(name),
  );
  const head = [
    `# Give each host the address of a new machine in ansible_host. None may be a machine of ${JSON.stringify(oldName)}.`,
    ...(more.length > 0 ? [`# The old hosts also set ${listWords(more, 10)}. Add the new machines' own.`] : []),
  ];
  const isIni =
    !hostsFiles.some(({ file, statements }) => statements.length > 0 && /\.(?:ya?ml|json)$/.test(file)) &&
    [...hosts, ...groups].every(({ name }) => /^[\w.-]+$/.test(name));
  const lines = [...head, ...(isIni ? asIni : asYaml)(hosts, groups)];
  return { name: isIni ? 'hosts.ini' : 'hosts.yaml', text: `${lines.join('\n')}\n` };
}
