import { isUnknown, valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { everyVersionOn, type Installed } from '../inventory/installed.js';
import type { Settings } from '../inventory/settings.js';
import type { Addon } from '../repository/cluster.js';

export interface Configured extends Installed {
  /** What advisories need, and the inventory surely leaves off. */
  off?: readonly string[];
}

/** Whatever cannot be read may turn any of them on. */
function featuresOff(settings: Settings, project: string): string[] {
  const { variables = [], anyMayBeOn, mayBeOn = {} } = settings.knowledge.projects.features[project] ?? {};
  const readings = variables.flatMap((name) => settings.read(name, settings.clusterHosts));
  if (!settings.hasHosts || readings.some((each) => isUnknown(each) || each.outrankedBy.length > 0)) return [];
  const text = readings.map((each) => `${each.name}: ${toText(valueIfKnown(each) ?? '')}`).join('\n');
  const shows = (pattern: string | undefined): boolean => pattern !== undefined && new RegExp(pattern, 'im').test(text);
  return shows(anyMayBeOn) ? [] : Object.keys(mayBeOn).filter((feature) => !shows(mayBeOn[feature]));
}

/** The inventory configures only what Kubespray manages. */
export function configuredOn(settings: Settings, addons?: readonly Addon[]): Configured[] {
  return everyVersionOn(settings, addons).map((each) =>
    each.source === 'kubespray' || each.source === 'pin'
      ? { ...each, off: settings.once(`off in ${each.project}`, () => featuresOff(settings, each.project)) }
      : each,
  );
}
