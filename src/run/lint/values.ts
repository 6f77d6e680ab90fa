import { valueIfKnown } from '../../ansible/reading.js';
import { Float, fromJson, toText, type Value } from '../../ansible/value.js';
import { literalDefault } from '../../catalog/release.js';
import { isFilledCollection } from '../../edit/yaml-text.js';
import { reachOf, repeatsDefault } from '../../inventory/reach.js';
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

/** A line that repeats the default, or an earlier one. Versions are the plan's business. */
export function copiedDefaults(name: string, settings: Settings): Remark[] {
  const { release, tag } = settings;
  const usual = literalDefault(release, name);
  if (name === 'kube_version' || release.disputedDefaults?.includes(name)) return [];
  return settings.definitions(name).flatMap((definition) => {
    if (definition.secret) return [];
    if (repeatsDefault(definition, settings))
      return remark(
        'variable-equals-default',
        definition,
        { message: `${name} is what ${tag} has anyway, and would keep a later default out.` },
        true,
      );
    if (usual === undefined) return [];
    const own = spelling(definition.value);
    const last =
      own === defaultSpelling(release, name)
        ? undefined
        : otherLines(settings, 'earlier').find((each) => defaultSpelling(each, name) === own);
    if (!last || reachOf(name, settings, settings)?.isOff) return [];
    const now = showValue(name, fromJson(usual));
    return remark('default-held-back', definition, {
      message: `${name} has the default of v${last.line}. That of ${tag} is ${now !== undefined && now.length < 60 ? now || 'empty' : 'another'}.`,
      remedy: 'If it is only left over from the sample, remove it: that changes the nodes.',
    });
  });
}
