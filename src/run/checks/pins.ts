import { isUnknown, type Reading, valueIfKnown } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { componentVersion, managesComponent } from '../../catalog/components.js';
import { isRead } from '../../catalog/release.js';
import { finding, type Finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { componentsOf, diffComponents } from '../../inventory/components.js';
import { isWrittenAlike, placeOf, unknownValue } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions, withoutV } from '../../model/version.js';
import { temporaryCode } from '../../edit/temporary.js';
import { adviceOn } from './pin-advice.js';
import type { CheckResult } from './check.js';
import { fixedChecksums, versionsWithChecksum } from './checksums.js';

function describePin({ name, secret }: Reading, pin: string): string {
  return (secret ? /^\d+(?:\.\d+){1,3}$/ : /^[\w.+-]{1,40}$/).test(pin) ? `${name} ${pin}` : `This ${name}`;
}

function judgePin(reading: Reading, settings: Settings, covered: ReadonlySet<string>): Finding | undefined {
  if (reading.status !== 'known') return undefined;
  const { tag, kubeVersion } = settings;
  const variable = reading.name;
  const pin = withoutV(toText(reading.value));
  const used = componentsOf(settings).some((component) => component.variable === variable);
  const floor = used ? settings.release.floors[variable] : undefined;
  const listed = versionsWithChecksum(variable, settings, used)?.filter(
    (version) => compareVersions(version, floor ?? '0') >= 0,
  );
  const shipped = componentVersion(settings.release, variable, kubeVersion);
  const isVersion = /^\d+(?:\.\d+){0,3}(?:[-+][\w.-]{1,30})?$/.test(pin);
  const pinned = describePin(reading, pin);
  const ahead = isVersion && shipped !== undefined ? compareVersions(pin, shipped) : 0;
  const kind = settings.knowledge.components.find((component) => component.variable === variable);
  const pinning = { variable, kind: used ? kind : undefined, pin, shipped, ahead, floor, listed };
  const details = (lacksChecksum: boolean = false): Pick<Finding, 'variable' | 'remedy'> => ({
    ...placeOf(reading),
    remedy: adviceOn(pinning, lacksChecksum && isVersion, settings),
  });

  if (isVersion && floor !== undefined && compareVersions(pin, floor) < 0) {
    return finding('component-pin-below-floor', {
      ...details(),
      message: `${pinned} is below ${floor}, the oldest that ${tag} takes.`,
    });
  }
  if (listed && !listed.includes(pin)) {
    const why = used ? '' : ' The download role looks it up even where the component is not used.';
    return finding('component-pin-no-checksum', {
      ...details(true),
      message: `${pinned} has no checksum in ${tag}.${why}`,
    });
  }
  if (!used || ahead === 0 || covered.has(variable)) return undefined;
  if (reading.definition && temporaryCode(settings.draft.tree, reading.definition)) return undefined;
  const name = kind?.name;
  if (ahead < 0)
    return finding('component-pin-holds-back', {
      ...details(),
      message: `${pinned} holds ${name} back: ${tag} ships ${shipped}.`,
    });
  const message = `${pinned} is ahead of the ${shipped} that ${tag} ships, so removing it would downgrade ${name}.`;
  return finding('component-pin-ahead', {
    ...placeOf(reading),
    message,
    remedy: 'Keep it until a release catches up.',
  });
}

export function checkPins({ after }: Transition, covered: ReadonlySet<string>): CheckResult {
  const pins = after
    .names()
    .filter((name) => name.endsWith('_version') && managesComponent(after.release, name))
    .flatMap((name) => after.read(name, after.clusterHosts));
  const isUsed = ({ name }: Reading): boolean => componentsOf(after).some(({ variable }) => variable === name);
  const tables = after.release.checksumNeeds.filter(
    ({ variable, table }) => after.isSet(variable) && after.isSet(table),
  );
  const unknown = [...pins.filter((pin) => !isUsed(pin)), ...tables.map(({ table }) => after.first(table))].filter(
    isUnknown,
  );
  return {
    findings: pins.flatMap((reading) => judgePin(reading, after, covered) ?? []),
    notChecked: unknown.map((reading) => unknownValue(reading, true)),
  };
}

/** What was set for one version of a component, and stays while the version moves. */
export function checkLeftBehind({ before, after }: Transition): CheckResult {
  // Where only the record knows the earlier pin, the files at hand may have the new checksum already.
  const isAhead = (variable: string, from: string): boolean =>
    before.isSet(variable) &&
    !before.read(variable, before.clusterHosts).some((each) => withoutV(toText(valueIfKnown(each) ?? '')) === from);
  const moved = diffComponents(before, after).filter(
    ({ variable, from, to }) => from !== null && to !== null && from !== to && !isAhead(variable, from),
  );
  const isKept = (name: string): boolean =>
    [name, ...after.first(name).reads].every((each) => isWrittenAlike(each, before, after));
  const addresses = after
    .names()
    .filter((name) => /_(?:download_url|image_tag)$/.test(name) && isRead(after.release, name));
  const findings = moved.flatMap(({ name, variable, from, to }) => {
    const prefix = variable.replace(/version$/, '');
    const number = new RegExp(`(?<![\\d.])${from!.replace(/\W/g, '\\$&')}(?!\\.?\\d)`);
    const stale = addresses.filter(
      (each) => each.startsWith(prefix) && after.definitions(each).some(({ value }) => number.test(toText(value))),
    );
    const left = (each: string, outcome: string, severity?: 'warning'): Finding =>
      finding('left-by-moved-version', {
        ...placeOf(after.first(each)),
        variable: each,
        severity,
        message: `${each} is still that of ${name} ${from}, so ${outcome}.`,
        remedy: `Remove it, or give the one for ${to}.`,
      });
    return [
      ...fixedChecksums(variable, after)
        .filter(isKept)
        .map((each) => left(each, `the download of ${to} will not match it`)),
      ...stale.map((each) => left(each, `the run does not fetch ${to}`, 'warning')),
    ];
  });
  return { findings };
}
