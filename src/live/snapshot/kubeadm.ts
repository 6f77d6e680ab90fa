import { holdsSecret } from '../../ansible/secrets.js';
import { digestOf, fieldOf, mapsIn, toText, type Value } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import { attempt, BAD_CONTENT, KplanError } from '../../model/errors.js';
import type { KubeObject, PodSpec } from './objects.js';
import type { KubeadmConfig } from './snapshot.js';

// What kubeadm reads from a cluster before it upgrades it.

/** Enough to tell that two values differ. Ansible spells a boolean with a capital. */
export function digestOfFlag(name: string, value: string): string {
  return holdsSecret(name, value) ? '' : digestOf(value.toLowerCase());
}

function digestFlags(flags: readonly (readonly [name: string, value: string])[]): Record<string, string> {
  return Object.fromEntries(flags.map(([name, value]) => [name, digestOfFlag(name, value)]));
}

export function flagsOfPod({ containers: [{ command = [], args = [] } = {}] = [] }: PodSpec): Record<string, string> {
  const flags = [...command, ...args].map((word) => /^--([a-z][a-z\d-]*)(?:=(.*))?$/s.exec(word));
  return digestFlags(flags.flatMap((flag) => (flag ? [[flag[1]!, flag[2] ?? 'true'] as const] : [])));
}

/** A map up to v1beta3, and then a list. */
function extraArgsOf(value: Value): Record<string, string> {
  const pairs = value instanceof Map ? [...value] : mapsIn(value).map((each) => [each.get('name'), each.get('value')]);
  return digestFlags(pairs.map(([name, text]) => [toText(name ?? ''), toText(text ?? '')] as const));
}

export function digestKubeadmConfig({ data }: KubeObject): KubeadmConfig | null {
  const config = attempt(() => parseYaml(data?.ClusterConfiguration ?? '', 'kubeadm-config').value, ...BAD_CONTENT);
  if (config instanceof KplanError || !(config instanceof Map)) return null;
  const text = (...keys: string[]): string | undefined => toText(fieldOf(config, ...keys) ?? '') || undefined;
  const endpoints = fieldOf(config, 'etcd', 'external', 'endpoints');
  return {
    clusterName: text('clusterName'),
    dnsDomain: text('networking', 'dnsDomain'),
    serviceSubnet: text('networking', 'serviceSubnet'),
    podSubnet: text('networking', 'podSubnet'),
    controlPlaneEndpoint: text('controlPlaneEndpoint'),
    etcdEndpoints: Array.isArray(endpoints) ? endpoints.map((each) => toText(each).replace(/^.*(?:\/\/|@)/, '')) : [],
    flags: Object.fromEntries(
      ['apiServer', 'controllerManager', 'scheduler'].map((name) => [
        name,
        extraArgsOf(fieldOf(config, name, 'extraArgs')),
      ]),
    ),
  };
}

/** The first word of each line in a server's block or in a plugin's. Arguments may be secret, and are left out. */
export function digestCorefile({ data }: KubeObject): string[] | null {
  if (data?.Corefile === undefined) return null;
  const found = new Set<string>();
  let [depth, plugin, isFirst] = [0, '', true];
  for (const [word] of data.Corefile.matchAll(/#.*|\n|"(?:[^"\\]|\\.)*"|\S+/g)) {
    if (word === '{' || word === '}') depth += word === '{' ? 1 : -1;
    else if (isFirst && depth === 1 && /^[a-z]\w*$/.test(word)) found.add((plugin = word));
    else if (isFirst && depth === 2 && /^[a-z]\w*$/.test(word)) found.add(`${plugin} ${word}`);
    isFirst = word === '\n' || word === '{';
  }
  return [...found];
}
