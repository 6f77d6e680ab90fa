import { oneOf, possibly, type Reading } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { finding, notChecked, type Report } from '../findings/finding.js';
import { listWords } from '../model/words.js';
import type { Settings } from './settings.js';

/** Which nodes a run upgrades, and as which hosts. */
export interface NodeHosts<Node> extends Report {
  nodes: readonly Node[];
  /** By node name. Empty without an inventory. */
  hostOf: ReadonlyMap<string, string>;
  /** The hosts for which no node was found. */
  unseenHosts: string[];
}

/** Kubespray names a node after `kube_override_hostname`. Undefined where only the host itself knows. */
function nodeNamesByHost(settings: Settings): Map<string, string | undefined> {
  const names = new Map<string, string | undefined>();
  const namedByCloud = possibly(settings.first('cloud_provider'), oneOf('aws'));
  for (const reading of settings.read('kube_override_hostname')) {
    const unset = reading.status === 'unset';
    const override = reading.status === 'known' ? toText(reading.value).trim() : '';
    for (const host of reading.hosts)
      names.set(host, (unset && !namedByCloud ? host : override).toLowerCase() || undefined);
  }
  return names;
}

export function matchHosts<Node extends { name: string }>(nodes: readonly Node[], settings: Settings): NodeHosts<Node> {
  const hostOf = new Map<string, string>();
  const nodeHosts: NodeHosts<Node> = { nodes, hostOf, unseenHosts: [], findings: [], notChecked: [] };
  if (nodes.length === 0) return nodeHosts;
  if (!settings.hasHosts) {
    const message = 'The nodes against hosts, because no inventory lists any. Every node is taken to be in the run.';
    return { ...nodeHosts, notChecked: [notChecked('hosts-not-checked', message)] };
  }
  const present = new Set(nodes.map((node) => node.name));
  const absent: string[] = [];
  const unnamed: string[] = [];
  for (const [host, name] of nodeNamesByHost(settings)) {
    const guess = name ?? host.toLowerCase();
    if (present.has(guess)) hostOf.set(guess, host);
    else (name === undefined ? unnamed : absent).push(host);
  }
  const unmatched = listWords(nodes.filter((node) => !hostOf.has(node.name)).map((node) => node.name));

  nodeHosts.unseenHosts = nodes.length - hostOf.size < unnamed.length ? [...absent, ...unnamed] : absent;
  if (unnamed.length > 0) {
    const message = `The node names of ${listWords(unnamed)}, which the inventory does not give. Every node is taken to be in the run.`;
    nodeHosts.notChecked.push(notChecked('hosts-not-checked', message, hostOf.size === 0));
  } else if (hostOf.size === 0) {
    const message = `None of the hosts (${listWords(absent)}) is a node of this cluster (${unmatched}).`;
    const remedy =
      'Check the context. If it is right, set kube_override_hostname: Kubespray drains only a node that it finds by name.';
    return { ...nodeHosts, findings: [finding('wrong-cluster', { message, remedy })] };
  } else if (unmatched && absent.length > 0) {
    const message = `Whether ${unmatched} and ${listWords(absent)} are the same machines under other names. Every node is taken to be in the run. If they are, set kube_override_hostname: Kubespray drains only a node that it finds by name.`;
    nodeHosts.notChecked.push(notChecked('hosts-not-checked', message, true));
  } else if (unmatched) {
    nodeHosts.nodes = nodes.filter((node) => hostOf.has(node.name));
    const message = `Not in the inventory, so no run upgrades it: ${unmatched}.`;
    const remedy = 'Add the host, set its kube_override_hostname, or upgrade the node another way.';
    nodeHosts.findings.push(finding('node-not-in-inventory', { message, remedy }));
  }
  if (absent.length > 0) {
    const message = `In the inventory, but not a node of the cluster: ${listWords(absent)}. The run does not drain it, and stops if it cannot reach it.`;
    const remedy = 'Remove the host, join it with scale.yml first, or set its kube_override_hostname.';
    nodeHosts.findings.push(finding('host-without-node', { message, remedy }));
  }
  return nodeHosts;
}

/** What each node's host sees for a variable. A node without a host sees what most hosts do. */
export function readByNode(
  settings: Settings,
  name: string,
  { hostOf }: Pick<NodeHosts<unknown>, 'hostOf'>,
): (node: string) => Reading | undefined {
  const readings = settings.read(name);
  const [commonest] = readings.toSorted((a, b) => b.hosts.length - a.hosts.length);
  if (readings.length === 1) return () => commonest;
  const byHost = new Map(readings.flatMap((reading) => reading.hosts.map((host) => [host, reading] as const)));
  return (node) => byHost.get(hostOf.get(node) ?? '') ?? commonest;
}

/** By the inventory where it has the node, else by kubeadm's label. */
export function controlPlaneOf<Node extends { name: string }>(
  { nodes, hostOf }: NodeHosts<Node>,
  settings: Settings,
  isLabelled: (node: Node) => boolean,
): Node[] {
  const hosts = settings.variables.asSet(settings.hosts('kube_control_plane'));
  return nodes.filter((node) => (hostOf.has(node.name) ? hosts.has(hostOf.get(node.name)!) : isLabelled(node)));
}

export function isOtherCluster({ findings }: Report): boolean {
  return findings.some(({ code }) => code === 'wrong-cluster');
}
