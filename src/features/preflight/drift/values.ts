import { valueIfKnown } from '../../../ansible/reading.js';
import type { Value } from '../../../ansible/value.js';
import type { Settings } from '../../../inventory/settings.js';
import { releaseHas } from '../kubeadm/knowledge.js';

/** What the first control-plane node has, or the host that is named. Undefined unless that is certain, and no secret. */
export function certainValue(settings: Settings, name: string, host?: string): Value | undefined {
  const reading = host === undefined ? settings.first(name) : settings.variables.readFor(host, name);
  return reading.secret || reading.outrankedBy.length > 0 ? undefined : valueIfKnown(reading);
}

/** v2.26.0 to v2.27.0 give kubeadm no configuration, and it keeps the cluster's. */
export function keepsClusterConfig(after: Settings): boolean {
  return releaseHas(after, 'readsConfigMap') && !releaseHas(after, 'uploadsConfig');
}
