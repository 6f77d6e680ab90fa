import { isUnknown, oneOf, type Reading, surely, valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import {
  componentInputs,
  type ComponentKind,
  componentVersion,
  isUsed,
  managesComponent,
} from '../catalog/components.js';
import { compareVersions, minorOf, withoutV } from '../model/version.js';
import { nodeVersions, versionSeenBy } from './kube-version.js';
import { describeSource } from './readings.js';
import { spell } from './roles.js';
import type { Settings } from './settings.js';

/** A component's version on a cluster: null where it could not be determined. */
export interface Component {
  /** Such as `CoreDNS`. */
  name: string;
  /** Such as `coredns_version`. */
  variable: string;
  version: string | null;
  pinned: boolean;
  /** Why the version is null. */
  why?: string;
}

export interface ComponentChange {
  name: string;
  variable: string;
  from: string | null;
  to: string | null;
  pinned: boolean;
}

/** The hosts whose variables decide a component's version. */
export function hostsOfComponent(settings: Settings, variable: string): readonly string[] {
  const isOwnService = variable === 'etcd_version' && !surely(settings.first('etcd_deployment_type'), oneOf('kubeadm'));
  return settings.hosts(isOwnService && settings.hosts('etcd').length > 0 ? 'etcd' : 'k8s_cluster');
}

/** Every component that the cluster is known to use. */
export function componentsOf(settings: Settings): Component[] {
  return settings.once('components', () => findComponents(settings));
}

/** Nodes may differ, as in their container runtime. */
export function isUsedBySome({ usedWhen }: ComponentKind, settings: Settings): boolean {
  const holds = (use: NonNullable<typeof usedWhen>[number]): boolean =>
    settings
      .read(typeof use === 'string' ? use : use[0])
      .some((reading) => isUsed({ usedWhen: [use] }, () => valueIfKnown(reading)));
  return usedWhen?.some(holds) ?? true;
}

function findComponents(settings: Settings): Component[] {
  const { release } = settings;
  const recordedPins = settings.recorded?.componentPins;
  const used = settings.knowledge.components.filter(
    (kind) => managesComponent(release, kind.variable) && isUsedBySome(kind, settings),
  );
  const versionsSeen = new Map<string, string>();
  const seenBy = (host: string): string =>
    versionsSeen.get(host) ?? versionsSeen.set(host, versionSeenBy(settings, host)).get(host)!;
  return used.map(({ name, variable }) => {
    const recorded = recordedPins?.[variable];
    if (recorded !== undefined) return { name, variable, version: recorded, pinned: true };
    const hosts = hostsOfComponent(settings, variable);
    const outcomes = settings
      .read(variable, hosts)
      .map((reading) =>
        reading.definition && (!recordedPins || mayBeUnrecorded(reading))
          ? pinnedVersion(reading)
          : defaultVersion(settings, variable, hosts, seenBy(hosts[0] ?? '')),
      );
    // Where hosts differ, the oldest is the one that guards care about.
    const [oldest] = outcomes.sort((a, b) => compareVersions(a.version ?? '0', b.version ?? '0'));
    return { name, variable, version: null, pinned: false, ...oldest };
  });
}

/** Each version that some host has, where hosts differ. `componentsOf` gives only the oldest. */
export function versionsByHost(settings: Settings, variable: string): (Resolved & Pick<Reading, 'definition'>)[] {
  const readings = settings.read(variable, hostsOfComponent(settings, variable));
  // CRI-O follows the minor of each node's kubelet.
  const split = (hosts: readonly string[]): (readonly string[])[] =>
    variable === 'crio_version' ? nodeVersions(settings, hosts).map(({ reading }) => reading.hosts) : [hosts];
  const groups = readings.flatMap((reading) => split(reading.hosts).map((hosts) => ({ reading, hosts })));
  if (groups.length < 2) return [];
  return groups.map(({ reading, hosts }) =>
    reading.definition
      ? { ...pinnedVersion(reading), definition: reading.definition }
      : defaultVersion(settings, variable, hosts, versionSeenBy(settings, hosts[0] ?? '')),
  );
}

type Resolved = Pick<Component, 'version' | 'pinned' | 'why'>;

/** The record lacks a pin that could not be read when it was written, which does not mean that none ran. */
function mayBeUnrecorded(reading: Reading): boolean {
  return reading.secret || pinnedVersion(reading).version === null;
}

function pinnedVersion(reading: Reading): Resolved {
  const text = isUnknown(reading) ? undefined : withoutV(toText(reading.value ?? ''));
  if (text !== undefined && (reading.secret ? /^\d+(\.\d+){1,3}$/ : /^[\w.+-]{1,64}$/).test(text)) {
    return { version: text, pinned: true };
  }
  return {
    version: null,
    pinned: true,
    why: `${describeSource(reading)} sets it, and ${isUnknown(reading) ? reading.why : 'that is not a version'}`,
  };
}

function defaultVersion(settings: Settings, variable: string, hosts: readonly string[], kubeVersion: string): Resolved {
  const { release } = settings;
  const inputs = settings.knowledge.cache
    .get(release, `inputs of ${variable}`, () => componentInputs(release, variable))
    .filter((name) => settings.isSet(name));
  const overridden = inputs.flatMap((name) => settings.read(name, hosts)).find(({ definition }) => definition);
  if (!overridden) {
    const version = componentVersion(release, variable, kubeVersion) ?? null;
    const why = version === null ? `${release.tag} names none for Kubernetes ${kubeVersion}` : undefined;
    return { version, pinned: false, why };
  }
  const table =
    overridden.name === variable.replace(/_version$/, '_supported_versions') ? valueIfKnown(overridden) : undefined;
  const listed = table instanceof Map ? table.get(spell(release, 'kube_version', minorOf(kubeVersion))) : undefined;
  if (listed !== undefined && overridden.status === 'known') return pinnedVersion({ ...overridden, value: listed });
  return {
    version: null,
    pinned: false,
    why: `it depends on ${overridden.name}, which ${describeSource(overridden)} sets`,
  };
}

export function versionOf(settings: Settings, variable: string): string | undefined {
  return componentsOf(settings).find((component) => component.variable === variable)?.version ?? undefined;
}

export function diffComponents(before: Settings, after: Settings): ComponentChange[] {
  return componentsOf(after).map(({ name, variable, version, pinned }) => {
    return { name, variable, from: versionOf(before, variable) ?? null, to: version, pinned };
  });
}

export function pinsOf(settings: Settings): Record<string, string> {
  return Object.fromEntries(
    componentsOf(settings).flatMap(({ variable, version, pinned }) => (pinned && version ? [[variable, version]] : [])),
  );
}
