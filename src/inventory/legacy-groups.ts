import { RENAMED_GROUPS } from '../ansible/membership.js';
import type { Settings } from './settings.js';

/** From v2.27, `k8s_cluster` is built from the new group names only, and the plays pass the other nodes by. */
export function needsNewGroupNames(settings: Settings): boolean {
  const { release, variables } = settings;
  if (release.grouping !== 'derived') return false;
  if (![...RENAMED_GROUPS.keys()].some((old) => variables.inventory.topology.groups.has(old))) return false;
  return variables.outside(settings.hosts('k8s_cluster'), variables.groups.get('k8s_cluster') ?? []).length > 0;
}

/** The values that the nodes have once a run's edits have renamed their groups. */
export function onceRenamed(settings: Settings): Settings {
  if (!needsNewGroupNames(settings)) return settings;
  return settings.at({ ...settings.release, grouping: 'mapped' });
}
