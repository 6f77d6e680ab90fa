import type { ComponentKind } from '../../catalog/components.js';
import { compareReleases } from '../../catalog/refs.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions } from '../../model/version.js';
import { checksumVariable, versionsWithChecksum } from './checksums.js';
import { describeSteps, stepsBetween } from './component-steps.js';

export interface ComponentPin {
  variable: string;
  /** Undefined where the cluster does not use it. */
  kind: ComponentKind | undefined;
  pin: string;
  /** The release's own version. */
  shipped: string | undefined;
  /** Positive where the pin is newer than that. */
  ahead: number;
  floor: string | undefined;
  /** The versions that have a checksum. */
  listed: string[] | undefined;
}

/** The nearest later release that has the checksum, else the last one that had it. */
function whoHasChecksum({ variable, pin, kind }: ComponentPin, settings: Settings): string {
  const { catalog } = settings.knowledge;
  const has = ({ tag }: { tag: string }): boolean =>
    versionsWithChecksum(variable, settings.at(catalog.load(tag)), kind !== undefined)?.includes(pin) === true;
  const later = catalog.refs.filter((ref) => compareReleases(ref, settings.release) > 0);
  const next = later.filter((ref) => ref.released).find(has) ?? later.find(has);
  if (next) return `${next.branch ?? next.tag} has one.`;
  const last = catalog.refs.filter((ref) => ref.released && compareReleases(ref, settings.release) < 0).findLast(has);
  return last ? `${last.tag} was the last to have one.` : 'No release that kplan knows has one.';
}

function waysForward({ variable, kind, pin, shipped, floor, listed }: ComponentPin, settings: Settings): string {
  const steps = kind && shipped !== undefined ? stepsBetween(kind, pin, shipped, settings) : [];
  if (steps?.length !== 0)
    return `${kind?.name} cannot go straight there. ${describeSteps(pin, steps)}: --unpin ${variable} plans these runs and their edits.`;
  const newer = listed?.filter((version) => !kind || compareVersions(version, pin) > 0) ?? [];
  const range = newer.length > 1 ? `a listed version from ${newer[0]} to ${newer.at(-1)}` : newer[0];
  const other = range ?? (floor !== undefined && compareVersions(pin, floor) < 0 ? `${floor} or later` : undefined);
  const removal = shipped === undefined ? 'Remove it' : `Remove it, which gives ${shipped}`;
  return other === undefined || other === shipped ? `${removal}.` : `${removal}, or use ${other}.`;
}

/** It never leads to a downgrade, or past a minor that the component must run. */
export function adviceOn(pinning: ComponentPin, lacksChecksum: boolean, settings: Settings): string {
  const { variable, kind, ahead, pin, listed } = pinning;
  if (!lacksChecksum) return waysForward(pinning, settings);
  const own = checksumVariable(variable, settings);
  const keeping = [
    whoHasChecksum(pinning, settings),
    own && `To keep ${pin}, set ${own} to the checksum that its project publishes.`,
  ];
  const newer = listed?.find((version) => compareVersions(version, pin) > 0);
  const ways =
    kind && ahead > 0 ? [...keeping, newer && `Or use ${newer}.`] : [waysForward(pinning, settings), ...keeping];
  return ways.filter(Boolean).join(' ');
}
