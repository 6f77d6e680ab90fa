import type { Definition } from '../ansible/definition.js';
import { digestOf, fromJson, sameValue, toText } from '../ansible/value.js';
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
import { variablesReadBy } from './readings.js';
import { hostsOfScope, outcomeOf } from './scopes.js';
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

export function effectsOf({ knowledge, release }: Pick<Settings, 'knowledge' | 'release'>): Effects | undefined {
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
  return after.knowledge.cache.ofAll([after, before], `reach of ${variable}`, () => findReach(variable, before, after));
}

function findReach(variable: string, before: Settings, after: Settings): Reach | undefined {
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
