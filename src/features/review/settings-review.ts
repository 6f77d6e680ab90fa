import { posix } from 'node:path';
import { sameValue, toText, type Value } from '../../ansible/value.js';
import type { Finding, Report } from '../../findings/finding.js';
import { changeBetween, changedSettings } from '../../inventory/changes.js';
import { componentsOf } from '../../inventory/components.js';
import { effectsNotKnown } from '../../inventory/reach.js';
import { describeChanges, type SettingChange } from '../../inventory/setting-changes.js';
import type { Settings } from '../../inventory/settings.js';
import { sameState } from '../../model/state.js';
import { changeSinceRun } from '../../position/change.js';
import { isWithin } from '../../repository/files/paths.js';
import { type HostChange, leftOnNodes, listHostChanges } from '../../run/host-changes.js';
import { lintSettings } from '../../run/lint/lint.js';
import type { Remark } from '../../run/lint/remark.js';
import type { Change } from './change.js';
import type { Comparison } from './read-cluster.js';

/** What a change does to one cluster, apart from its versions. */
export interface SettingsReview extends Report {
  settingChanges: SettingChange[];
  hostChanges: HostChange[];
  /** It asks for nothing that the nodes lack. */
  isIdle: boolean;
}

/** Those that the change writes in some other way, even if no host sees it. */
function rewritten(was: Settings | undefined, now: Settings): string[] {
  const written = (side: Settings, name: string): Value[] =>
    side.definitions(name).flatMap(({ file = '', value }) => [file, value]);
  return now.names().filter((name) => !was || !sameValue(written(was, name), written(now, name)));
}

function mistakesAdded({ earlier, declared }: Comparison): Finding[] {
  const found = lintSettings(
    declared.settings,
    declared.inventory.view,
    rewritten(earlier?.settings, declared.settings),
    true,
  );
  // A line that has only moved keeps its age.
  const old = earlier
    ? lintSettings(
        earlier.settings,
        earlier.inventory.view,
        [...new Set(found.map(({ definition }) => definition.name))],
        true,
      )
    : [];
  const keyOf = ({ finding, definition }: Remark): string =>
    JSON.stringify([finding.code, definition.name, toText(definition.value)]);
  const known = new Set(old.map(keyOf));
  return found.filter((each) => !known.has(keyOf(each))).map(({ finding }) => finding);
}

/** Kubespray's own files, a source of hosts that was not read, or a file that a setting names. */
function touchesUnread({ changed, reach }: Change, { declared: { settings, inventory } }: Comparison): boolean {
  const { pins, tree } = inventory.view;
  const loaded = new Set(
    [...settings.draft.hostsFiles, ...settings.variables.files(settings.clusterHosts)].map(({ file }) => file),
  );
  const others = [...changed].filter((path) => !loaded.has(path));
  const code = pins.flatMap(({ folder }) =>
    folder === undefined ? [] : ['roles', 'playbooks'].map((name) => tree.realPath(posix.join(folder, name))),
  );
  const texts =
    others.length > 0
      ? settings
          .names()
          .flatMap((name) => settings.definitions(name).map(({ value }) => toText(value)))
          .filter((text) => text.includes('/'))
      : [];
  return (
    settings.draft.hostsFiles.some(({ unread, file }) => unread !== undefined && reach.touches(file)) ||
    others.some(
      (path) =>
        code.some((folder) => isWithin(path, folder)) ||
        texts.some((text) => text.includes(`/${posix.basename(path)}`)),
    )
  );
}

function isIdle(change: Change, comparison: Comparison, moved: readonly HostChange[]): boolean {
  const { earlier, declared, start, wanted, witness } = comparison;
  if (
    !earlier ||
    !sameState(start, wanted) ||
    earlier.settings.hasHosts !== declared.settings.hasHosts ||
    touchesUnread(change, comparison)
  )
    return false;
  const { variables, hosts, files } = changeBetween(earlier.settings, declared.settings);

  if (variables.length + hosts.length + files.length + moved.length === 0) return true;
  // It takes back what has not run yet.
  return witness === 'record' && changeSinceRun(comparison) === undefined;
}

export function reviewSettings(change: Change, comparison: Comparison): SettingsReview {
  const { earlier, declared, isReleaseUnread } = comparison;
  const [was, now] = [earlier?.settings, declared.settings];
  const isVersion = (name: string): boolean =>
    name === 'kube_version' ||
    (name.endsWith('_version') &&
      componentsOf(now).some(({ variable }) => variable === name) &&
      !sameState(comparison.start, comparison.wanted));
  const hostChanges = was ? listHostChanges(was, now) : [];
  const names = was ? changedSettings(was, now).filter((name) => !isVersion(name)) : [];
  return {
    settingChanges: was ? describeChanges(names, was, now) : [],
    hostChanges,
    // With a stand-in for the release, a name may be unread only there.
    findings: [...(was ? leftOnNodes(was, now) : []), ...(isReleaseUnread ? [] : mistakesAdded(comparison))],
    notChecked: names.length > 0 ? effectsNotKnown(now) : [],
    isIdle: !isReleaseUnread && isIdle(change, comparison, hostChanges),
  };
}
