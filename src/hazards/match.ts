import { mayShowSecret, type Reading, valueIfKnown } from '../ansible/reading.js';
import type { Catalog, LoadedState, Release } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { placeOf, showValue } from '../inventory/readings.js';
import type { Settings } from '../inventory/settings.js';
import type { Condition, Hazard } from '../knowledge/hazard-schema.js';
import { listWords } from '../model/words.js';
import { allOf, hostsOf } from './conditions.js';
import { evidenceUrls, findFix } from './fixes-upstream.js';
import { type Match, NO_MATCH } from './matcher.js';
import type { Transition } from './transition.js';
import { breakagesOf, mayBeFixed } from './window.js';

export function matchHazard(hazard: Hazard, transition: Transition, kubeVersion?: string): Match {
  const { after, commandLines = [] } = transition;
  const matcher = after.knowledge.cache.get(hazard, 'matcher', () => allOf(hazard.when));
  const hosts = hostsOf(after, hazard.hosts);
  const question = kubeVersion === undefined ? transition : { ...transition, kubeVersion };
  if (commandLines.length <= 1) return matcher(hosts, question);
  // All of a hazard's conditions must hold for one command.
  const matches = commandLines.map((line) => matcher(hosts, { ...question, commandLines: [line] }));
  return matches.find((match) => match.hosts.length > 0) ?? NO_MATCH;
}

function shown(reading: Reading): string {
  const value = mayShowSecret(reading) ? undefined : valueIfKnown(reading);
  return (value === undefined ? undefined : showValue(reading.name, value)) ?? 'a value that is not shown';
}

/** For a hazard that is described with no inventory. */
function lastVariable(conditions: readonly Condition[]): string {
  const last = conditions.at(-1);
  if (last && 'var' in last) return last.var === '*' ? 'A variable' : listWords([last.var].flat(), 2, 'or');
  return last && 'any' in last ? lastVariable(last.any) : last && 'all' in last ? lastVariable(last.all) : 'a setting';
}

function severityOf(hazard: Hazard, release: Release, catalog: Catalog): Finding['severity'] {
  if (hazard.severity === 'not checked') return 'info';
  return hazard.severity === 'blocker' && mayBeFixed(hazard, release, catalog) ? 'warning' : hazard.severity;
}

/** `name` is what the words call the release. */
export function findingOf(
  hazard: Hazard,
  { subjects, change }: Match,
  release: Release,
  catalog: Catalog,
  name: string = release.tag,
): Finding {
  const { tag } = release;
  const words: Record<string, () => string | undefined> = {
    tag: () => name,
    variable: () =>
      subjects.length > 0 ? listWords([...new Set(subjects.map(({ name }) => name))]) : lastVariable(hazard.when),
    change: () => change && `from ${shown(change.was)} to ${shown(change.now)}`,
  };
  const fill = (text: string): string => text.replace(/\{(\w+)\}/g, (whole, key: string) => words[key]?.() ?? whole);
  const place = subjects[0] && placeOf(subjects[0]);
  const fix = hazard.fires === 'bug' ? findFix(hazard, release, catalog) : undefined;
  return {
    code: hazard.code,
    severity: severityOf(hazard, release, catalog),
    message: fill(hazard.message),
    remedy: [hazard.remedy && fill(hazard.remedy), fix?.sentence].filter(Boolean).join(' ') || undefined,
    fixedIn: fix?.fixedIn,
    evidence: evidenceUrls(hazard),
    ...place,
    // A line that was removed is shown by its file.
    file: place?.file ?? change?.was.definition?.file,
    subject: hazard.fires === 'crossing' ? hazard.since : hazard.fires === 'broken' ? tag : undefined,
  };
}

/** Why this release cannot take this cluster to this version. The search asks it of every state. */
export function knownBroken(
  { release, kubeVersion }: Pick<LoadedState, 'release' | 'kubeVersion'>,
  settings: Settings,
): Finding[] {
  for (const hazard of breakagesOf(settings.knowledge, release)) {
    const match = matchHazard(hazard, { before: settings, after: settings }, kubeVersion);
    if (match.hosts.length > 0 && match.unknown.length === 0)
      return [findingOf(hazard, match, release, settings.knowledge.catalog)];
  }
  return [];
}
