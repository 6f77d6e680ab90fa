import type { Definition } from '../ansible/definition.js';
import { matchesPattern } from '../ansible/host-pattern.js';
import { RENAMED_GROUPS } from '../ansible/membership.js';
import { type Reading, valueIfKnown } from '../ansible/reading.js';
import { digestOf, fromJson, isTrue, sameValue, toText } from '../ansible/value.js';
import {
  type Clause,
  type Effects,
  type EffectStep,
  isDeclared,
  literalDefault,
  type Scope,
} from '../catalog/release.js';
import { notChecked, type NotChecked } from '../findings/finding.js';
import { groupBy } from '../model/collections.js';
import { isEmpty, variablesReadBy } from './readings.js';
import type { Settings } from './settings.js';

// What a variable reaches on this cluster, by the table that the catalog has of each release.

/** A step of the playbook that a variable goes into, or switches. */
export interface Reached {
  step: EffectStep;
  /** Where it runs. */
  hosts: readonly string[];
}

export interface Reach {
  /** Those that do something else than before. */
  steps: Reached[];
  /** Those that ran before and no longer do. What they made stays on the nodes. */
  stopped: Reached[];
  /** Steps read it, and each belongs to something that is switched off. */
  isOff: boolean;
  /** A host reads it of another, so it may reach hosts whose own value stays. */
  crossesHosts: boolean;
}

export function effectsOf({ knowledge, release }: Settings): Effects | undefined {
  return knowledge.cache.get(release, 'effects', () => knowledge.catalog.effectsOf(release));
}

function readersIn(table: Readonly<Record<string, readonly string[]>>): Map<string, string[]> {
  const pairs = Object.entries(table).flatMap(([name, reads]) => reads.map((read) => [read, name] as const));
  return new Map([...groupBy(pairs, ([read]) => read)].map(([read, group]) => [read, group.map(([, name]) => name)]));
}

/** The variable, and all whose value it goes into. A default that the inventory replaces leads nowhere. */
function carriersOf(variable: string, settings: Settings, effects: Effects): Set<string> {
  const { cache } = settings.knowledge;
  const ofDefaults = cache.get(settings.release, 'readers', () => readersIn(settings.release.templatedDefaults));
  const ofFacts = cache.get(effects, 'readers', () => readersIn(effects.facts));
  const ofInventory = settings.once('readers', () =>
    readersIn(
      Object.fromEntries(
        [...groupBy(settings.templates(), ({ name }) => name)].map(([name, all]) => [
          name,
          all.flatMap(variablesReadBy),
        ]),
      ),
    ),
  );
  const isReplaced = (name: string): boolean =>
    settings.isSet(name) && settings.read(name, settings.clusterHosts).every(({ definition }) => definition);
  const found = new Set([variable]);
  for (const name of found) {
    const defaults = (ofDefaults.get(name) ?? []).filter((each) => each !== 'downloads' && !isReplaced(each));
    for (const next of [...defaults, ...(ofFacts.get(name) ?? []), ...(ofInventory.get(name) ?? [])]) found.add(next);
  }
  return found;
}

/** Undefined where it may go either way. */
function outcomeOf(clause: Clause, reading: Reading, { release }: Settings): boolean | undefined {
  const value = valueIfKnown(reading);
  const isUndefined = reading.status === 'unset' && !reading.hasDefault;
  if (value === undefined && !isUndefined) return undefined;
  if (!reading.definition && release.disputedDefaults?.includes(clause.variable)) return undefined;
  if (!('isTrue' in clause))
    return ('oneOf' in clause ? clause.oneOf : clause.noneOf).includes(toText(value ?? '')) === 'oneOf' in clause;
  // Any other text is true as it stands, and false through `bool`.
  if (typeof value === 'string' && value !== '' && !isTrue(value)) return undefined;
  return !isEmpty(value) === clause.isTrue;
}

function mayHoldOn(clauses: readonly Clause[], hosts: readonly string[], settings: Settings): readonly string[] {
  const lists = clauses.flatMap((clause) =>
    settings.read(clause.variable, hosts).filter((each) => outcomeOf(clause, each, settings) !== false),
  );
  if (lists.some((each) => each.hosts.length === hosts.length)) return hosts;
  const chosen = new Set(lists.flatMap((each) => each.hosts));
  return hosts.filter((host) => chosen.has(host));
}

function matching(pattern: string, settings: Settings): readonly string[] {
  const members = (group: string): readonly string[] => settings.hosts(RENAMED_GROUPS.get(group) ?? group);
  return settings.once(`pattern ${pattern}`, () =>
    settings.clusterHosts.filter((host) =>
      matchesPattern(pattern, (group, onlyFirst) =>
        // Kubespray makes some groups as it goes, which may then hold any host.
        onlyFirst
          ? members(group)[0] === host
          : (group.startsWith('_') && !pattern.includes(`!${group}`)) ||
            settings.variables.asSet(members(group)).has(host),
      ),
    ),
  );
}

type Asking = 'groups' | 'switches' | 'both';

/** The hosts on which a scope may run. */
export function hostsOfScope(
  number: number,
  settings: Settings,
  effects: Effects,
  asking: Asking = 'both',
): readonly string[] {
  const known = settings.knowledge.cache.ofAll([settings, effects], asking, () => new Map<number, readonly string[]>());
  const find = (): readonly string[] => {
    const { within, hosts: patterns = [], when = [] } = effects.scopes[number] ?? {};
    let hosts =
      within === undefined || within >= number
        ? settings.clusterHosts
        : hostsOfScope(within, settings, effects, asking);
    for (const pattern of asking === 'switches' ? [] : patterns)
      hosts = settings.variables.among(hosts, matching(pattern, settings));
    for (const clauses of asking === 'groups' ? [] : when)
      if (hosts.length > 0) hosts = mayHoldOn(clauses, hosts, settings);
    return hosts;
  };
  return known.get(number) ?? known.set(number, find()).get(number)!;
}

/** For each scope, whether it or one around it passes the test. */
function inherited({ scopes }: Effects, test: (scope: Scope) => boolean): boolean[] {
  const found: boolean[] = [];
  for (const scope of scopes) found.push(found[scope.within ?? -1] === true || test(scope));
  return found;
}

/** Every step that reads the variable or depends on it, whatever is switched on. */
export function stepsReading(
  variable: string,
  settings: Settings,
  effects: Effects,
): { step: EffectStep; isRead: boolean }[] {
  const carriers = carriersOf(variable, settings, effects);
  const isCarried = (name: string): boolean => carriers.has(name);
  const clausesOf = ({ when = [] }: Scope): Clause[] => when.flat().filter((clause) => isCarried(clause.variable));
  const isOpen = (clause: Clause): boolean =>
    settings
      .read(clause.variable, settings.clusterHosts)
      .some((each) => outcomeOf(clause, each, settings) === undefined);
  const isAsked = inherited(effects, (scope) => scope.reads?.some(isCarried) === true || clausesOf(scope).some(isOpen));
  const isSwitched = inherited(effects, (scope) => clausesOf(scope).length > 0);
  return effects.steps.flatMap((step) => {
    const isRead = isAsked[step.scope] === true || step.reads.some(isCarried);
    return isRead || isSwitched[step.scope] ? { step, isRead } : [];
  });
}

export function crossesHosts(variable: string, settings: Settings, effects: Effects): boolean {
  const carriers = carriersOf(variable, settings, effects);
  const ofInventory = settings
    .templates()
    .some(({ value }) => /hostvars/.test(toText(value)) && toText(value).includes(variable));
  return ofInventory || effects.readAcrossHosts.some((name) => carriers.has(name));
}

/** What a change of the variable does. Undefined where the catalog has no table for the release. */
export function reachOf(variable: string, before: Settings, after: Settings): Reach | undefined {
  const effects = effectsOf(after);
  if (!effects) return undefined;
  const all = stepsReading(variable, after, effects).filter(({ step }) => step.kind !== 'check');
  const isOn = (scope: number): boolean =>
    [before, after].some((side) => hostsOfScope(scope, side, effects, 'switches').length > 0);
  const reach: Reach = {
    steps: [],
    stopped: [],
    isOff: all.length > 0 && !all.some(({ step }) => isOn(step.scope)),
    crossesHosts: crossesHosts(variable, after, effects),
  };
  for (const { step, isRead } of all) {
    const [was, now] = [hostsOfScope(step.scope, before, effects), hostsOfScope(step.scope, after, effects)];
    const [hosts, left] = [isRead ? now : after.variables.outside(now, was), before.variables.outside(was, now)];
    if (hosts.length > 0) reach.steps.push({ step, hosts });
    if (left.length > 0) reach.stopped.push({ step, hosts: left });
  }
  return reach;
}

export function effectsNotKnown(settings: Settings): NotChecked[] {
  const message = `What each variable reaches in ${settings.tag}, which an older kplan synced. \`kplan catalog sync\` adds that.`;
  return effectsOf(settings) ? [] : [notChecked('effects-not-known', message)];
}

/** The line says what the release's default says, and every task that reads the variable sees that default. */
export function repeatsDefault({ name, value }: Definition, settings: Settings): boolean {
  const { release } = settings;
  if (!isDeclared(release, name) || release.disputedDefaults?.includes(name)) return false;
  const usual = literalDefault(release, name);
  const isSame =
    usual === undefined
      ? effectsOf(settings)?.defaultDigests[name] === digestOf(value)
      : sameValue(value, fromJson(usual));
  return isSame && effectsOf(settings)?.hiddenDefaults.includes(name) === false;
}
