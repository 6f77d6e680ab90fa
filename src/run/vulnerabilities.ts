import { type Affecting, affecting, isBeyond } from '../advisories/lookup.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { SEVERITIES, type Severity } from '../knowledge/projects.js';
import { notChecked, type NotChecked, usualGap } from '../findings/finding.js';

import type { Settings } from '../inventory/settings.js';
import { KplanError } from '../model/errors.js';
import { daysBetween } from '../model/time/periods.js';
import type { Addon } from '../repository/cluster.js';
import { type Configured, configuredOn } from './features-off.js';

const STALE_AFTER_DAYS = 90;

export type Counts = Record<Severity | 'total', number>;

export interface VulnerabilityChange {
  fixed: Counts;
  introduced: Counts;
  /** After the run, with those that it introduces. */
  remaining: Counts;
}

/** Worst first, with those that are set aside. Undefined where there is no data for that project or version. */
export function advisoriesOf(
  { projects: { vulnerabilities }, cache }: Knowledge,
  { project, version, source, off = [] }: Pick<Configured, 'project' | 'version'> & Partial<Configured>,
): Affecting[] | undefined {
  if (vulnerabilities instanceof KplanError || version === null) return undefined;
  if (source === 'user' && isBeyond(vulnerabilities, project, version)) return undefined;
  return cache.get(vulnerabilities, `${project} ${version} ${off.join()}`, () =>
    affecting(vulnerabilities, project, version)
      ?.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
      .map((each) =>
        off.includes(each.needs ?? '')
          ? { ...each, setAside: `needs ${each.needs}, which the inventory leaves off` }
          : each,
      ),
  );
}

/** By id. One that concerns two projects counts once. */
function vulnerabilitiesOf(knowledge: Knowledge, installed: readonly Configured[]): Map<string, Affecting> {
  const all = installed.flatMap((each) => advisoriesOf(knowledge, each) ?? []);
  return new Map(all.filter(({ setAside }) => setAside === undefined).map((advisory) => [advisory.id, advisory]));
}

export function countBySeverity(advisories: Iterable<{ severity: Severity }>): Counts {
  const counts = { total: 0, critical: 0, high: 0, medium: 0, low: 0, unknown: 0 };
  for (const { severity } of advisories) {
    counts[severity]++;
    counts.total++;
  }
  return counts;
}

/** A project whose version is not known on one side is neither fixed nor made worse: it keeps what the other side has. */
export function compareVulnerabilities(
  knowledge: Knowledge,
  before: readonly Configured[],
  after: readonly Configured[],
): Record<keyof VulnerabilityChange, Affecting[]> {
  const filled = (side: readonly Configured[], other: readonly Configured[]): Configured[] =>
    side.map((each) =>
      advisoriesOf(knowledge, each) ? each : (other.find(({ project }) => project === each.project) ?? each),
    );
  const [was, now] = [
    vulnerabilitiesOf(knowledge, filled(before, after)),
    vulnerabilitiesOf(knowledge, filled(after, before)),
  ];
  const onlyIn = (side: typeof was, other: typeof was): Affecting[] =>
    [...side.values()].filter(({ id }) => !other.has(id));
  return { fixed: onlyIn(was, now), introduced: onlyIn(now, was), remaining: [...now.values()] };
}

export function summariseVulnerabilities(
  before: Settings,
  after: Settings,
  addons?: readonly Addon[],
): VulnerabilityChange | undefined {
  const { knowledge } = after;
  if (knowledge.projects.vulnerabilities instanceof KplanError) return undefined;
  const [was, now] = [configuredOn(before, addons), configuredOn(after, addons)];
  const versions = [was, now].map((side) =>
    side.map(({ project, version, source, off }) => [project, version, source === 'user', off]),
  );
  // Most clusters of a fleet have the same versions.
  return knowledge.cache.get(knowledge.projects, JSON.stringify(versions), () => {
    const { fixed, introduced, remaining } = compareVulnerabilities(knowledge, was, now);
    return {
      fixed: countBySeverity(fixed),
      introduced: countBySeverity(introduced),
      remaining: countBySeverity(remaining),
    };
  });
}

/** Such as "2026-08-21, which is over 90 days old". The age is given only where it matters. */
export function describeAge(asOf: string, today: string): string {
  const days = daysBetween(asOf, today);
  return days > STALE_AFTER_DAYS
    ? `${asOf}, which is over ${STALE_AFTER_DAYS} days old (\`kplan catalog sync --advisories\` refreshes it)`
    : asOf;
}

/** Goes with every result that counts vulnerabilities. */
export function vulnerabilitiesNotChecked({ projects: { vulnerabilities } }: Knowledge, today: string): NotChecked {
  if (vulnerabilities instanceof KplanError)
    return notChecked('vulnerability-data', `Vulnerabilities. ${vulnerabilities.message}`);
  const { asOf } = vulnerabilities;
  const refresh = daysBetween(asOf, today) > STALE_AFTER_DAYS ? ' (kplan catalog sync --advisories)' : '';
  return usualGap(
    'vulnerability-data',
    `Vulnerabilities that are newer than kplan's data of ${describeAge(asOf, today)}.`,
    `vulnerabilities after ${asOf}${refresh}`,
  );
}
