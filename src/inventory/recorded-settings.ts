import type { Definition } from '../ansible/definition.js';
import { mayShowSecret } from '../ansible/reading.js';
import { holdsSecret } from '../ansible/secrets.js';
import { toText, type Value } from '../ansible/value.js';
import { literalDefault } from '../catalog/release.js';
import type { Settings } from './settings.js';

// Both lists are part of the record's format: a name that an entry lacks was not set. A longer list needs a new version.

export const FIXED =
  `container_manager kube_network_plugin kube_pods_subnet kube_service_addresses kube_pods_subnet_ipv6
  kube_service_addresses_ipv6 cluster_name etcd_deployment_type kube_encrypt_secret_data kube_encryption_algorithm
  calico_ipip_mode calico_vxlan_mode calico_pool_blocksize`.split(/\s+/);

/** kubeadm upgrades the control plane with the gates and flags that it last ran with. */
export const RECORDED_OPTIONS: readonly string[] = [
  ...['kube', 'kube_apiserver', 'kube_controller', 'kube_scheduler', 'kube_proxy'].map(
    (name) => `${name}_feature_gates`,
  ),
  ...['apiserver', 'controller', 'scheduler'].map((name) => `kube_kubeadm_${name}_extra_args`),
];

/** It could not be read, differed between hosts, or may be a secret. */
const NOT_KNOWN = '(not known)';

function plainText(value: Value): string {
  return typeof value === 'boolean' ? String(value) : toText(value);
}

function gatesText(value: Value): string {
  return (toText(value).match(/\b[A-Z]\w*=(?:[Tt]rue|[Ff]alse)\b/g) ?? []).join(',');
}

/** A flag's value may be a secret, and only its name decides whether Kubernetes takes it. */
function optionsText(name: string, value: Value): string {
  if (name.endsWith('_feature_gates')) return gatesText(value);
  const flags = value instanceof Map ? [...value] : [];
  return flags
    .map(([flag, item]) => (flag === 'feature-gates' ? `--${flag}=${gatesText(item)}` : `--${flag}`))
    .join(' ');
}

function textOf(settings: Settings, name: string): string | undefined {
  const hosts = FIXED.includes(name) ? settings.clusterHosts : settings.hosts('kube_control_plane');
  const readings = settings.read(name, hosts);
  // Separate etcd hosts, which read other files, have no say in a variable that they do not set.
  const set = readings.filter(({ definition }) => definition);
  if (set.length === 0) return readings.some(({ outrankedBy }) => outrankedBy.length > 0) ? NOT_KNOWN : undefined;
  const texts = set.map((reading) => {
    if (reading.status !== 'known' || mayShowSecret(reading)) return NOT_KNOWN;
    const text = FIXED.includes(name) ? plainText(reading.value) : optionsText(name, reading.value);
    return holdsSecret(name, text) ? NOT_KNOWN : text;
  });
  const isEverywhere = settings.read(name).every(({ definition }) => definition) || !FIXED.includes(name);
  return new Set(texts).size === 1 && (isEverywhere || name === 'etcd_deployment_type') ? texts[0] : NOT_KNOWN;
}

/** What the record keeps of an inventory, as text. */
export function settingsToRecord(settings: Settings): Record<string, string> {
  return settings.once('recorded settings', () => {
    const hasUnread = settings.unreadFiles().length > 0;
    const names = [...FIXED, ...RECORDED_OPTIONS].filter((name) => hasUnread || settings.isSet(name));
    return Object.fromEntries(names.map((name) => [name, textOf(settings, name)]).filter(([, text]) => text));
  });
}

/** What a cluster had for a variable, the release's default included. Undefined where that is not known. */
function ranText(recorded: Readonly<Record<string, string>>, name: string, { release }: Settings): string | undefined {
  const usual = FIXED.includes(name) ? literalDefault(release, name) : '';
  const text = recorded[name] ?? (typeof usual === 'object' || usual === undefined ? undefined : String(usual));
  return text === NOT_KNOWN ? undefined : text;
}

/** The variables that are known to have had another value than these files give them. */
export function changedSince(recorded: Readonly<Record<string, string>>, settings: Settings): string[] {
  const present = settingsToRecord(settings);
  return [...FIXED, ...RECORDED_OPTIONS].filter((name) => {
    const [was, now] = [recorded, present].map((each) => ranText(each, name, settings));
    return was !== undefined && now !== undefined && was !== now;
  });
}

/** These files, with the recorded value of each setting that cannot change in place and that they have changed since. */
export function withRecordedValues(
  settings: Settings,
  recorded: Readonly<Record<string, string>> | undefined,
): Settings {
  const changed = recorded ? changedSince(recorded, settings).filter((name) => FIXED.includes(name)) : [];
  if (!recorded || changed.length === 0) return settings;
  const definitions = changed.map((name): Definition => {
    const text = ranText(recorded, name, settings) ?? '';
    const value = /^(?:true|false)$/.test(text) ? text === 'true' : text;
    return { name, value, scope: { kind: 'extra' }, syntax: { kind: 'fixed', why: 'it is in the record' } };
  });
  const { tree, original } = settings.draft;
  return settings.over(tree, { ...original, extraVars: [...original.extraVars, ...definitions] });
}
