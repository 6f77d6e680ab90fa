import { isUnknown, mayShowSecret, type Reading, valueIfKnown } from '../ansible/reading.js';
import { secretsIn } from '../ansible/secrets.js';
import { Encrypted, Float, type Json, mapScalars, toJson, toText, type Value } from '../ansible/value.js';
import type { EffectStep } from '../catalog/release.js';
import { groupBy } from '../model/collections.js';
import { starOut, STARS } from '../model/secret-shapes.js';
import { type Idle, keptHosts, otherValues, whyIdle } from './changes.js';
import { type Reach, type Reached, reachOf } from './reach.js';
import type { Settings } from './settings.js';

/** One variable's new value on some hosts, and what a run does with it. Its secrets are starred out. */
export interface SettingChange {
  variable: string;
  /** Null where it is not set and its default is no literal, and where many hosts have their own. */
  before: Json;
  after: Json;
  /** The side on which the release's default applies. */
  isDefault?: 'before' | 'after';
  hosts: string[];
  files: string[];
  manifests: string[];
  downloads: string[];
  restarts: string[];
  /** The hosts that a run must reach. Absent where the catalog cannot tell. */
  appliedOn?: string[];
  idle?: Idle;
}

function shown(reading: Reading): Json {
  const { name, secret, definition } = reading;
  const value = (isUnknown(reading) ? reading.definition.value : reading.value) ?? null;
  const isVersion = name.endsWith('_version') && /^v?\d+(?:\.\d+){1,3}$/.test(toText(value));
  if (definition && !isVersion && (secret || mayShowSecret(reading))) return STARS;
  const secrets = new Set(secretsIn(name, value));
  const masked = (each: Value): Value => {
    if (each instanceof Encrypted || secrets.has(each instanceof Float ? each.source : toText(each))) return STARS;
    return typeof each === 'string' ? starOut(each) : each;
  };
  return toJson(mapScalars(value, masked));
}

function pathOn(target: string, host: string, { variables }: Settings): string {
  const folder = (_: string, name: string): string => {
    const reading = variables.readFor(host, name);
    return mayShowSecret(reading) ? '*' : toText(valueIfKnown(reading) ?? '*');
  };
  return target.replace(/\{(\w+)\}/g, folder).replace(/\/+/g, '/');
}

function effectsOn(
  hosts: readonly string[],
  reach: Reach | undefined,
  after: Settings,
): Pick<SettingChange, 'files' | 'manifests' | 'downloads' | 'restarts' | 'appliedOn'> {
  const own = (all: readonly Reached[] = []): Reached[] =>
    all
      .map(({ step, hosts: where }) => ({
        step,
        hosts: reach?.crossesHosts ? where : after.variables.among(where, hosts),
      }))
      .filter((each) => each.hosts.length > 0);
  const steps = own(reach?.steps);
  const targets = (kind: EffectStep['kind']): string[] =>
    [
      ...new Set(
        steps.flatMap(({ step, hosts: [host = ''] }) =>
          step.kind === kind && step.target ? pathOn(step.target, host, after) : [],
        ),
      ),
    ]
      .filter((each) => each !== '*')
      .sort();
  const files = targets('file');
  const byKubeadm = files.some((path) => path.endsWith('/kubeadm-config.yaml')) ? ['control plane'] : [];
  const appliedOn = new Set([...steps, ...own(reach?.stopped)].flatMap((each) => each.hosts));
  return {
    files,
    manifests: targets('manifest'),
    downloads: targets('download'),
    restarts: [...new Set([...steps.flatMap(({ step }) => step.restarts ?? []), ...byKubeadm])].sort(),
    appliedOn: appliedOn.size > 0 ? after.clusterHosts.filter((host) => appliedOn.has(host)) : undefined,
  };
}

const MOST_VALUES = 3;

/** Hosts that go from and to the same values share an entry. A variable with many, such as `ip`, gets one without values. */
export function describeChanges(names: readonly string[], before: Settings, after: Settings): SettingChange[] {
  const kept = keptHosts(before, after);
  return (kept.length > 0 ? names : []).flatMap((variable) => {
    const idle = whyIdle(variable, before, after);
    const reach = idle ? undefined : reachOf(variable, before, after);
    const pairs = otherValues(variable, before, after, kept).map(([was, now]) => ({
      before: shown(was),
      after: shown(now),
      isDefault: was.definition ? (now.definition ? undefined : ('after' as const)) : ('before' as const),
      hosts: now.hosts,
    }));
    const groups = [...groupBy(pairs, (each) => JSON.stringify({ ...each, hosts: undefined })).values()];
    const all = { before: null, after: null, isDefault: undefined, hosts: pairs.flatMap((each) => each.hosts) };
    return (groups.length > MOST_VALUES ? [[all] as const] : groups).map((group) => {
      const hosts = group.flatMap((each) => each.hosts);
      return { variable, ...group[0], hosts: after.hasHosts ? hosts : [], ...effectsOn(hosts, reach, after), idle };
    });
  });
}
