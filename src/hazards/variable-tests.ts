import { isTemplate } from '../ansible/jinja/render.js';
import { isUnknown, type Reading, type UnknownReading } from '../ansible/reading.js';
import { isTrue, toText, type Value } from '../ansible/value.js';
import { templatesIn } from '../catalog/extract/roles.js';
import type { VariableTest } from '../knowledge/hazard-schema.js';
import { nameMatches, shortFilterCalls } from '../knowledge/hazards.js';
import { isEmpty, isNewlyIgnored, variablesReadBy } from '../inventory/readings.js';
import type { Settings } from '../inventory/settings.js';
import { compareVersions, minorsBetween } from '../model/version.js';
import { either, holdingFor, type Match, type Matcher, NO_MATCH, type Question } from './matcher.js';
import { changeOf } from './value-change.js';

/** The names that stand for themselves, and those of the inventory that fit a pattern. */
export function expandNames(patterns: readonly string[], settings: Settings): readonly string[] {
  const names = settings.names();
  return settings.draft.cache.get(names, patterns.join(), () =>
    patterns.flatMap((pattern) =>
      pattern.includes('*') ? names.filter((name) => nameMatches(pattern, name)) : pattern,
    ),
  );
}

/** The variables with a template that mentions this one. */
function readersOf(name: string, settings: Settings): Set<string> {
  const templates = settings.once('templates', () => settings.templates());
  return new Set(templates.filter((each) => variablesReadBy(each).includes(name)).map((each) => each.name));
}

/** The variables with a template that calls one of these filters by its short name. */
function callersOf(filters: readonly string[], settings: Settings): Set<string> {
  const calls = shortFilterCalls(filters);
  const templates = settings.once('templates', () => settings.templates());
  return new Set(
    templates.filter(({ value }) => templatesIn(value).some((text) => text.search(calls) >= 0)).map(({ name }) => name),
  );
}

export function variableMatcher(test: VariableTest): Matcher {
  if (test.var === 'kube_version') return versionMatcher(test);
  const { before: isBefore, changes, set, reads, filters } = test;
  const patterns = [test.var].flat();
  const hasWildcard = patterns.some((pattern) => pattern.includes('*'));
  const matchReading = readingMatcher(test);
  return (hosts, question) => {
    const { before, after } = question;
    const settings = isBefore ? before : after;
    const readers = reads === undefined ? filters && callersOf(filters, settings) : readersOf(reads, settings);
    if (readers?.size === 0) return NO_MATCH;
    const matches: Match[] = [];
    for (const name of hasWildcard ? expandNames(patterns, settings) : patterns) {
      if (readers?.has(name) === false) continue;
      if ((changes || set) && !settings.isSet(name) && !(changes && before.isSet(name))) continue;
      for (const reading of settings.read(name, hosts)) {
        const match = matchReading(reading, question);
        if (match.hosts.length > 0) matches.push(match);
      }
    }
    return matches.length > 1 ? either(matches, hosts, question) : (matches[0] ?? NO_MATCH);
  };
}

function versionMatcher(test: VariableTest): Matcher {
  const { before: isBefore, changes } = test;
  const passes = valueTest(test);
  return (hosts, { before, after, kubeVersion = after.kubeVersion }) => {
    const holds = changes
      ? minorsBetween(before.kubeVersion, kubeVersion) !== 0
      : passes(isBefore ? before.kubeVersion : kubeVersion);
    return holds ? holdingFor(hosts) : NO_MATCH;
  };
}

const VALUE_TESTS = new Set(['true', 'is', 'isNot', 'matches', 'type', 'empty', 'atLeast', 'below', 'changes']);

function readingMatcher(test: VariableTest): (reading: Reading, question: Question) => Match {
  const { set, reads, ignored, before: isBefore, differsFrom, changes, key, matches } = test;
  const testsValue = Object.keys(test).some((each) => VALUE_TESTS.has(each));
  const passes = valueTest(test);
  const part = (whole: Value | undefined): Value | undefined =>
    key === undefined ? whole : whole instanceof Map ? whole.get(key) : undefined;
  return (reading, question) => {
    const { definition, hosts } = reading;
    if (set !== undefined && set !== (definition !== undefined)) return NO_MATCH;
    if (reads !== undefined && !(definition && variablesReadBy(definition).includes(reads))) return NO_MATCH;
    if (ignored && !isNewlyIgnored(reading, question.before.release, question.after.release)) return NO_MATCH;
    const subjects = (definition || set === false) && !isBefore ? [reading] : [];
    const match: Match = { hosts, subjects, unknown: [], change: undefined };
    if (differsFrom) return differing(match, reading, differsFrom, question.after);
    if (!testsValue) return match;
    if (changes) {
      const change = changeOf(reading, question);
      return change ? { ...match, subjects: [reading], change } : NO_MATCH;
    }
    if (!isUnknown(reading)) return passes(part(reading.value)) ? match : NO_MATCH;
    // A list or a map is one whatever its templates give, and holds whatever is written in it.
    if (definition?.value instanceof Map || Array.isArray(definition?.value)) {
      const written = part(definition.value);
      const holds = passes(written);
      const isCertain = key === undefined ? holds || matches === undefined : !isTemplate(toText(written ?? ''));
      if (isCertain) return holds ? match : NO_MATCH;
    }
    return { ...match, unknown: [reading] };
  };
}

function differing(match: Match, reading: Reading, others: readonly string[], settings: Settings): Match {
  if (isUnknown(reading)) return { ...match, unknown: [reading] };
  const unknown = new Set<UnknownReading>();
  const hosts = match.hosts.filter((host) => {
    const other = others.map((name) => settings.variables.readFor(host, name)).find(({ definition }) => definition);
    if (other && isUnknown(other)) return unknown.add(other);
    return !other || toText(other.value ?? null) !== toText(reading.value ?? null);
  });
  return hosts.length > 0 ? { ...match, hosts, unknown: [...unknown] } : NO_MATCH;
}

function typeOf(value: Value | undefined): VariableTest['type'] {
  return value instanceof Map ? 'map' : Array.isArray(value) ? 'list' : typeof value === 'string' ? 'text' : undefined;
}

function valueTest(test: VariableTest): (value: Value | undefined) => boolean {
  const { true: truth, is, isNot, type, empty, atLeast, below } = test;
  const pattern = test.matches === undefined ? undefined : new RegExp(test.matches);
  return (value) => {
    const text = value === undefined ? '' : toText(value);
    return (
      (truth === undefined || truth === isTrue(value)) &&
      (is === undefined || is.includes(text)) &&
      (isNot === undefined || !isNot.includes(text)) &&
      (pattern === undefined || pattern.test(text)) &&
      (type === undefined || type === typeOf(value)) &&
      (empty === undefined || empty === isEmpty(value)) &&
      (atLeast === undefined || (/^v?\d/.test(text) && compareVersions(text, atLeast) >= 0)) &&
      (below === undefined || (/^v?\d/.test(text) && compareVersions(text, below) < 0))
    );
  };
}
