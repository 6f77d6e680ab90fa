import { changeBetween, type InventoryChange } from '../inventory/changes.js';
import { componentsOf, pinsOf } from '../inventory/components.js';
import { nodeVersions } from '../inventory/kube-version.js';
import { changedSince, settingsToRecord } from '../inventory/recorded-settings.js';
import { describeChanges, type SettingChange } from '../inventory/setting-changes.js';
import type { Settings } from '../inventory/settings.js';
import type { Position } from './position.js';

export interface PendingChange extends InventoryChange {
  /** Those of its variables whose earlier value is known. */
  settings: SettingChange[];
}

/** A pin that cannot be read is not known to differ. */
function otherPins(before: Settings, now: Settings): string[] {
  const ran = pinsOf(before);
  return componentsOf(now).flatMap(({ variable, version, pinned }) =>
    (pinned ? version !== null && version !== ran[variable] : variable in ran) ? variable : [],
  );
}

/** What the files have that the cluster has not run, and that reaches its nodes. Undefined where there is nothing. */
export function changeSinceRun({
  start,
  before,
  isBeforeExact,
  witnessed,
  declared,
}: Position): PendingChange | undefined {
  const now = declared.inventory.at(start.release, start.kubeVersion);
  if (now === before) return undefined;
  const ran = isBeforeExact ? witnessed.at(start.release, start.kubeVersion) : now;
  const seen = changeBetween(ran, now);
  // The version of the oldest nodes is the position's own business. Only the move of other nodes is a change.
  const isAtStart = declared.status === 'known' && declared.kubeVersion === start.kubeVersion;
  const movesNodes = isAtStart && nodeVersions(before).length + nodeVersions(now).length > 2;
  const variables = new Set([
    ...seen.variables.filter((name) => name !== 'kube_version' || movesNodes),
    // The record holds these itself, so they are known without git, and for files that git ignores.
    ...otherPins(before, now),
    ...changedSince(before.recorded?.settings ?? settingsToRecord(before), now),
  ]);
  return variables.size + seen.hosts.length + seen.files.length > 0
    ? {
        ...seen,
        variables: [...variables].sort(),
        settings: describeChanges(
          seen.variables.filter((name) => variables.has(name)),
          ran,
          now,
        ),
      }
    : undefined;
}
