import type { Definition } from '../../ansible/definition.js';
import { isUnknown } from '../../ansible/reading.js';
import { toText } from '../../ansible/value.js';
import { isDeclared, isRead, literalDefault, type Release } from '../../catalog/release.js';
import { coveredNames, nameMatches } from '../../knowledge/hazards.js';
import { finding, type Finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { hazardsOnRun, isPastCuration } from '../../hazards/window.js';
import { defaultSpelling, isNewlyIgnored, placeOf, spelling, variablesReadBy } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import type { CheckResult } from './check.js';
import { isFeatureInUse } from './features.js';

/** They move with every release, and the component diff shows what matters of them. */
const VERSION_DATA = /_versions?(?:_|$)|_tag$|_image(?:_repo)?$|_url$|_versioned_pkg$|_checksums?$|^_/;

function isPlainDefault(release: Release, name: string): boolean {
  return isRead(release, name) && !release.roleVars.includes(name) && !release.disputedDefaults?.includes(name);
}

function changedDefaults(before: Release, after: Release): string[] {
  return Object.keys(before.defaults).filter((name) => {
    const old = before.defaults[name];
    const now = literalDefault(after, name);
    if (old === now || now === undefined || JSON.stringify(old) === JSON.stringify(now) || VERSION_DATA.test(name))
      return false;
    return (
      defaultSpelling(before, name) !== defaultSpelling(after, name) &&
      isPlainDefault(before, name) &&
      isPlainDefault(after, name)
    );
  });
}

function unreadVariable(name: string, { before, after }: Transition, definitions: readonly Definition[]): Finding[] {
  const reading = after
    .read(name, after.clusterHosts)
    .find((each) => isNewlyIgnored(each, before.release, after.release));
  if (!reading || definitions.some((definition) => variablesReadBy(definition).includes(name))) return [];
  return [
    finding('variable-no-longer-read', {
      ...placeOf(reading),
      severity: isFeatureInUse(name, before) ? 'warning' : 'info',
      message: `${before.tag} reads ${name} and ${after.tag} does not, so the setting is ignored from this run on.`,
      remedy: `Look for what replaces it in the release notes of v${after.release.line}, then remove it.`,
    }),
  ];
}

function brokenTemplate(definition: Definition, isRemoved: (name: string) => boolean, settings: Settings): Finding[] {
  const { name, file, line, value } = definition;
  const gone = variablesReadBy(definition).find((read) => isRemoved(read) && settings.definitions(read).length === 0);
  if (
    gone === undefined ||
    !isRead(settings.release, name) ||
    /\b(?:default|d|defined|undefined)\b/.test(toText(value))
  )
    return [];
  if (
    !settings
      .read(name, settings.clusterHosts)
      .some((reading) => reading.definition === definition && isUnknown(reading))
  )
    return [];
  return [
    finding('template-reads-removed-variable', {
      variable: name,
      file,
      line,
      severity: isFeatureInUse(name, settings) || name.endsWith('_download_url') ? 'blocker' : 'warning',
      message: `${name} reads ${gone}, which ${settings.release.tag} no longer defines, so it fails where it is used.`,
      remedy: `Write it without ${gone}, or set that yourself.`,
    }),
  ];
}

function overriddenVariable(name: string, settings: Settings): Finding[] {
  const own = defaultSpelling(settings.release, name);
  const definition = settings
    .definitions(name)
    .findLast(({ scope, value }) => scope.kind !== 'extra' && spelling(value) !== own);
  if (!definition) return [];
  return [
    finding(name.endsWith('_checksums') ? 'checksum-overrides-ignored' : 'variable-overridden', {
      variable: name,
      file: definition.file,
      line: definition.line,
      message: `${settings.release.tag} sets ${name} in a role's vars, which outrank the inventory, so this line is ignored.`,
      remedy: 'Remove it, or pass it with -e if you must keep it.',
    }),
  ];
}

function changedDefault(name: string, { before, after }: Transition): Finding[] {
  const isSetIn = (side: Settings): boolean =>
    side.isSet(name) && side.read(name).every(({ definition }) => definition);
  if (isSetIn(before) || isSetIn(after) || !isFeatureInUse(name, after)) return [];
  const [old = '', now = ''] = [before, after].map((state) => JSON.stringify(literalDefault(state.release, name)));
  const values = old.length + now.length < 100 ? ` from ${old} to ${now}` : '';
  return [
    finding('default-changed', {
      variable: name,
      subject: after.tag,
      // Where no one has gone through the release, a flip that harms looks like any other.
      severity: isPastCuration(after) && after.tag !== 'master' ? 'warning' : 'info',
      message: `The default of ${name} changes${values}, and the inventory does not set it.`,
      remedy: 'Set it to keep what the cluster has.',
    }),
  ];
}

/** What the two releases' trees tell of this inventory, apart from what a curated entry says better. */
export function checkReleaseChanges(transition: Transition, covered: ReadonlySet<string>): CheckResult {
  const { before, after } = transition;
  if (before.tag === after.tag) return {};
  const [was, now] = [before.release, after.release];
  const isRemoved = (name: string): boolean => isDeclared(was, name) && !isDeclared(now, name);
  const { cache } = after.knowledge;
  const changes = cache.ofAll([was, now], 'changes', () => ({
    curated: hazardsOnRun(transition).flatMap(coveredNames),
    changed: changedDefaults(was, now),
    overridden: new Set(now.roleVars.filter((name) => !was.roleVars.includes(name))),
  }));
  const { curated, changed, overridden } = changes;
  const isUnread = (name: string): boolean =>
    cache.get(changes, name, () => !isRead(now, name) && (isDeclared(was, name) || was.undeclaredReads.includes(name)));
  const isNews = (name: string): boolean =>
    !covered.has(name) && !curated.some((pattern) => nameMatches(pattern, name));
  const names = after.names();
  const definitions = after.templates();
  const findings = [
    ...definitions.flatMap((definition) => brokenTemplate(definition, isRemoved, after)),
    ...names
      .filter((name) => isUnread(name) && isNews(name))
      .flatMap((name) => unreadVariable(name, transition, definitions)),
    ...names.filter((name) => overridden.has(name) && isNews(name)).flatMap((name) => overriddenVariable(name, after)),
    ...changed.filter(isNews).flatMap((name) => changedDefault(name, transition)),
  ];
  return { findings };
}
