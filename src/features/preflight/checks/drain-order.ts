import { isUnknown } from '../../../ansible/reading.js';
import { isTrue, toText, type Value } from '../../../ansible/value.js';
import { notChecked, type NotChecked } from '../../../findings/finding.js';
import { nodeBatches, serialBatches } from '../../../inventory/batches.js';
import { controlPlaneOf, type NodeHosts, readByNode } from '../../../inventory/node-hosts.js';
import type { Settings } from '../../../inventory/settings.js';
import { isControlPlaneNode } from '../../../live/seen.js';
import type { Node } from '../../../live/snapshot/snapshot.js';
import { parseSelector } from '../../../live/selectors.js';
import { DEFAULT_DRAIN_SETTINGS, type DrainOrder, type DrainSettings } from '../drain/settings.js';

/** The control plane one at a time, then the workers. A host without a node still takes its place in a batch. */
function batchesOf(nodeHosts: NodeHosts<Node>, settings: Settings, serial: string): string[][] {
  const { nodes, hostOf } = nodeHosts;
  if (hostOf.size < nodes.length) {
    const controlPlane = new Set(controlPlaneOf(nodeHosts, settings, isControlPlaneNode).map((node) => node.name));
    const workers = nodes.map((node) => node.name).filter((name) => !controlPlane.has(name));
    return [...serialBatches([...controlPlane], 1), ...serialBatches(workers, serial)];
  }
  const nodeOf = new Map([...hostOf].map(([node, host]) => [host, node]));
  return nodeBatches(settings, serial).map((hosts) => hosts.flatMap((host) => nodeOf.get(host) ?? []));
}

function wholeNumber(value: Value): number | undefined {
  return /^\d+$/.test(toText(value)) ? Number(toText(value)) : undefined;
}

export function drainOrderOf(
  nodeHosts: NodeHosts<Node>,
  settings: Settings,
  serial: string,
): DrainOrder & { notChecked: NotChecked[] } {
  const unknown = new Map<string, string>();

  /** A release that lacks the variable behaves as `without` says, whatever the inventory sets. */
  function setting<Setting>(
    name: string,
    usual: Setting,
    parse: (value: Value) => Setting | undefined,
    without = usual,
  ): (node: string) => Setting {
    if (!(name in settings.release.defaults)) return () => without;
    const readingOf = readByNode(settings, name, nodeHosts);
    return (node) => {
      const reading = readingOf(node);
      if (!reading || reading.status === 'unset') return usual;
      const parsed = isUnknown(reading) || reading.secret ? undefined : parse(reading.value);
      if (parsed === undefined)
        unknown.set(name, isUnknown(reading) ? reading.why : 'its value is secret or of the wrong form');
      return parsed ?? usual;
    };
  }

  const usual = DEFAULT_DRAIN_SETTINGS;
  const readers: { [Key in keyof DrainSettings]: (node: string) => DrainSettings[Key] } = {
    enabled: setting('drain_nodes', true, isTrue),
    alwaysCordon: setting('upgrade_node_always_cordon', false, isTrue),
    podSelector: setting('drain_pod_selector', [], (value) => parseSelector(value === null ? '' : toText(value))),
    timeout: setting('drain_timeout', usual.timeout, toText),
    retries: setting('drain_retries', usual.retries, wholeNumber, 0),
    fallback: setting('drain_fallback_enabled', false, isTrue),
    uncordonsAfterFailure: setting('upgrade_node_uncordon_after_drain_failure', true, isTrue),
    stopsAfterFailure: setting('upgrade_node_fail_if_drain_fails', true, isTrue),
  };
  const settingsOf = (node: string): DrainSettings =>
    Object.fromEntries(Object.entries(readers).map(([key, read]) => [key, read(node)])) as unknown as DrainSettings;
  const byNode = new Map(nodeHosts.nodes.map(({ name }) => [name, settingsOf(name)]));
  return {
    batches: batchesOf(nodeHosts, settings, serial),
    settingsOf: (node) => byNode.get(node) ?? usual,
    kubeVersion: settings.kubeVersion,
    notChecked: [...unknown].map(([name, why]) =>
      notChecked('drain-setting-unknown', `${name} (${why}). The drains were judged with its default.`, true),
    ),
  };
}
