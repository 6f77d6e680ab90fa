import { matchesPattern } from '../ansible/host-pattern.js';
import { RENAMED_GROUPS } from '../ansible/membership.js';
import { type Reading, valueIfKnown } from '../ansible/reading.js';
import { isTrue, toText } from '../ansible/value.js';
import type { Clause, Effects } from '../catalog/release.js';
import { isEmpty } from './readings.js';
import type { Settings } from './settings.js';

// On which hosts a part of the playbook may run.

/** Undefined where it may go either way. */
export function outcomeOf(clause: Clause, reading: Reading, { release }: Settings): boolean | undefined {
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
