import type { Definition } from '../../ansible/definition.js';
import { isTemplate } from '../../ansible/jinja/render.js';
import { valueIfKnown } from '../../ansible/reading.js';
import { digestOf, Float, fromJson, toText, type Value } from '../../ansible/value.js';
import { isDeclared, literalDefault, type Release } from '../../catalog/release.js';
import { isFilledCollection } from '../../edit/yaml-text.js';
import { effectsOf, reachOf, repeatsDefault } from '../../inventory/reach.js';
import { defaultSpelling, isEmpty, showValue, spelling } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { nameMatches } from '../../knowledge/hazards.js';
import { otherLines, type Remark, remark } from './remark.js';

const BOOLEAN = /^(?:true|false|yes|no|on|off|[01])$/i;

function kindOf(value: Value): string {
  if (value instanceof Map) return 'a map';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'boolean') return 'true or false';
  return typeof value === 'number' || value instanceof Float ? 'a number' : 'text';
}

/** Templates take a number for text and the like, so only what cannot stand for the default's kind counts. */
function fits(value: Value, usual: Value): boolean {
  if (usual === null || usual === '' || (isEmpty(value) && typeof value !== 'boolean')) return true;
  const [given, wanted] = [kindOf(value), kindOf(usual)];
  if (given === wanted) return true;
  if ([given, wanted].some((kind) => kind === 'a map' || kind === 'a list')) return value === false;
  if (wanted === 'true or false') return BOOLEAN.test(toText(value));
  return wanted !== 'a number' || /^-?\d/.test(toText(value));
}

function isIpv4(text: string): boolean {
  return /^\d{1,3}(?:\.\d{1,3}){3}$/.test(text) && text.split('.').every((part) => Number(part) <= 255);
}

/** What it should be, where it cannot be that. */
function impossible(name: string, value: Value, usual: Value | undefined): string | undefined {
  const text = toText(value);
  if (name.endsWith('_port') && typeof usual === 'number' && /^-?\d+$/.test(text))
    return Number(text) < 0 || Number(text) > 65_535 ? 'a port' : undefined;
  if (!/^[\d./]+$/.test(text) || typeof value !== 'string') return undefined;
  const [address = '', length, more] = text.split('/');
  if (typeof usual === 'string' && /^[\d.]+\/\d+$/.test(usual))
    return isIpv4(address) && length && Number(length) <= 32 && more === undefined
      ? undefined
      : 'a range such as 10.0.0.0/16';
  return /^(?:access_)?ip$/.test(name) && !isIpv4(text) ? 'an address' : undefined;
}

export function wrongValues(name: string, settings: Settings): Remark[] {
  const { release, tag, knowledge } = settings;
  const json = release.disputedDefaults?.includes(name) ? undefined : literalDefault(release, name);
  const usual = json === undefined ? undefined : fromJson(json);
  const takesMore =
    knowledge.kubespray.severalTypes.some((pattern) => nameMatches(pattern, name)) ||
    release.requirements.some(({ variable }) => variable === name);
  return settings.read(name, settings.clusterHosts).flatMap((reading) => {
    const { definition } = reading;
    // A list or a map keeps its shape, whatever the templates in it give.
    const value =
      definition && (valueIfKnown(reading) ?? (isFilledCollection(definition.value) ? definition.value : undefined));
    if (!definition || value === undefined) return [];
    const wanted = impossible(name, value, usual);
    if (wanted)
      return remark('value-impossible', definition, { message: `${name} is not ${wanted}.`, remedy: 'Correct it.' });
    if (usual === undefined || takesMore || fits(value, usual)) return [];
    const message = `${name} is ${kindOf(value)}, and ${tag} has ${kindOf(usual)} there.`;
    return remark('variable-wrong-type', definition, {
      message,
      remedy: `Write it as ${kindOf(usual)}. \`kplan rehearse\` shows what the run makes of it.`,
    });
  });
}

/** Each costs the loading of a release's table. */
const LINES_FOR_TEMPLATES = 6;

/** The newest earlier release whose default this is, where the present one differs. */
function lastWithDefault({ name, value }: Definition, settings: Settings): Release | undefined {
  const earlier = otherLines(settings, 'earlier');
  if (!isTemplate(toText(value))) {
    const usual = defaultSpelling(settings.release, name);
    return usual === undefined || usual === spelling(value)
      ? undefined
      : earlier.find((each) => defaultSpelling(each, name) === spelling(value));
  }
  const isDefaultOf = (release: Release): boolean =>
    Object.hasOwn(release.templatedDefaults, name) &&
    effectsOf({ knowledge: settings.knowledge, release })?.defaultDigests[name] === digestOf(value);
  return !isDeclared(settings.release, name) || isDefaultOf(settings.release)
    ? undefined
    : earlier.slice(0, LINES_FOR_TEMPLATES).find(isDefaultOf);
}

/** A line that repeats the default, or an earlier one. Kubernetes' version is the plan's business. */
export function copiedDefaults(name: string, settings: Settings): Remark[] {
  const { release, tag } = settings;
  if (name === 'kube_version' || release.disputedDefaults?.includes(name)) return [];
  return settings.definitions(name).flatMap((definition) => {
    if (definition.secret) return [];
    if (repeatsDefault(definition, settings)) {
      const message = `${name} is what ${tag} has anyway, and would keep a later default out.`;
      return remark('variable-equals-default', definition, { message }, true);
    }
    const last = lastWithDefault(definition, settings);
    if (!last || reachOf(name, settings, settings)?.isOff) return [];
    const usual = literalDefault(release, name);
    const now = usual === undefined ? undefined : showValue(name, fromJson(usual));
    return remark('default-held-back', definition, {
      message: `${name} has the default of v${last.line}. That of ${tag} is ${now !== undefined && now.length < 60 ? now || 'empty' : 'another'}.`,
      remedy: 'If it is only left over from the sample, remove it. `kplan review` then shows what that changes.',
    });
  });
}
