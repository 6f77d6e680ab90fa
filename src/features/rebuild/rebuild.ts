import { mayShowSecret, valueIfKnown } from '../../ansible/reading.js';
import { isRead } from '../../catalog/release.js';
import { worstFirst } from '../../findings/finding.js';
import { showValue } from '../../inventory/readings.js';
import { FIXED } from '../../inventory/recorded-settings.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import { pick } from '../../model/collections.js';
import { plainState } from '../../model/state.js';
import type { Planning } from '../../plan/plan.js';
import { isFeatureInUse } from '../../run/checks/features.js';
import { namespaceMoves } from './namespaces.js';
import type { NewCluster } from './new-cluster.js';
import type { Rebuild } from './result.js';

/** What cannot change on a running cluster, beyond what the record watches. */
const ALSO_AT_INSTALL = ['kube_network_node_prefix'];

function choices({ settings, freed }: NewCluster): Rebuild['afresh'] {
  const isRelevant = (name: string): boolean =>
    isRead(settings.release, name) &&
    isFeatureInUse(name, settings) &&
    (settings.isSet(name) || !/_ipv6$|^kube_encryption_algorithm$/.test(name));
  const others = [...FIXED, ...ALSO_AT_INSTALL].filter(
    (name) => isRelevant(name) && !freed.some(({ variable }) => variable === name),
  );
  const shown = (variable: string): string | null => {
    const reading = settings.first(variable);
    const value = mayShowSecret(reading) ? undefined : valueIfKnown(reading);
    return (value === undefined ? undefined : showValue(variable, value)) ?? null;
  };
  return [
    ...others.map((variable) => ({ variable, value: shown(variable) })),
    ...freed.map(({ variable, held }) => ({ variable, value: shown(variable), inPlace: held ?? null })),
  ];
}

/** The new cluster as plain data. A snapshot is of the old one. */
export function describeRebuild(built: NewCluster, { position }: Planning, snapshot: Snapshot | undefined): Rebuild {
  const { cluster, settings, findings, mustDiffer } = built;
  const moves = snapshot && namespaceMoves(snapshot, settings);
  return {
    name: cluster.name,
    ...pick(built, 'hostsFile', 'edits', 'command'),
    to: plainState(settings),
    findings: worstFirst([...findings, ...mustDiffer]),
    notChecked: [...built.notChecked, ...(moves?.notChecked ?? [])],
    machines: position.declared.settings.hasHosts ? settings.clusterHosts.length : null,
    afresh: choices(built),
    namespaces: moves?.namespaces ?? null,
  };
}
