import { isUnknown, type Reading } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { componentVersion, managesComponent } from '../../catalog/components.js';
import { finding, type Finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { componentsOf } from '../../inventory/components.js';
import { placeOf, unknownValue } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { compareVersions, withoutV } from '../../model/version.js';
import { temporaryCode } from '../../edit/temporary.js';
import { adviceOn } from './pin-advice.js';
import type { CheckResult } from './check.js';
import { versionsWithChecksum } from './checksums.js';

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
