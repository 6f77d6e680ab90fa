import { SEVERITIES, type Severity } from '../../knowledge/projects.js';
import { finding, type Finding, notChecked, type NotChecked, usualGap } from '../../findings/finding.js';
import { applyWaivers, type Waivers } from '../../findings/waivers.js';
import { listWords } from '../../model/words.js';
import { describeAge, vulnerabilitiesNotChecked } from '../../run/vulnerabilities.js';
import type { AuditData } from './components.js';
import type { Audit, AuditedComponent } from './result.js';

function describe({ name, version }: AuditedComponent): string {
  return `${name} ${version ?? '(version not known)'}`;
}

/** A severity that is not known could be any, so it fails every threshold. A waiver may name the advisory's id. */
export function failing(
  components: readonly AuditedComponent[],
  threshold: Severity | undefined,
  waivers: Waivers,
  cluster?: string,
): Finding[] {
  if (threshold === undefined) return [];
  const isReached = (severity: Severity): boolean =>
    severity === 'unknown' || SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
  return components.flatMap((component) =>
    component.advisories
      .filter(({ severity }) => isReached(severity))
      .flatMap(({ id, aliases, severity, fixedIn, url }) => {
        const { file, line } = component;
        const message = `${describe(component)} is an affected version of ${id} (${severity === 'unknown' ? 'severity not known' : severity}).`;
        const list = waivers.list.map((waiver) =>
          [id, ...aliases].includes(waiver.code) ? { ...waiver, code: 'known-vulnerability' } : waiver,
        );
        const found = finding('known-vulnerability', { subject: id, message, fixedIn, evidence: [url], file, line });
        return applyWaivers({ findings: [found] }, { ...waivers, list }, cluster).findings;
      }),
  );
}

export function pastEndOfLife(
  { components, systems }: Pick<Audit, 'components' | 'systems'>,
  today: string,
): Finding[] {
  const all = [
    ...components.map((each) => ({ what: describe(each), day: each.endOfLife })),
    ...systems.map(({ name, nodes, endOfLife }) => ({ what: `${name} on ${listWords(nodes, 3)}`, day: endOfLife })),
  ];
  const past = all.flatMap(({ what, day }) => (day !== undefined && day < today ? `${what} (${day})` : []));
  if (past.length === 0) return [];
  const message = `Past the end of life: ${listWords(past, 20)}. Advisories often leave such versions out, so they may have more than is listed.`;
  return [finding('past-end-of-life', { message })];
}

/** `isAsked` is for components that were named, or whose severity decides the exit status. */
export function gapsOf(
  { knowledge, dates }: AuditData,
  all: readonly AuditedComponent[],
  today: string,
  isAsked: (component: AuditedComponent) => boolean,
): NotChecked[] {
  const open = [
    ...new Map(
      all
        .filter(({ checked }) => !checked)
        .toReversed()
        .map((each) => [`${each.name} ${each.version === null}`, each]),
    ).values(),
  ];
  const { ranges } = knowledge.projects;
  return [
    vulnerabilitiesNotChecked(knowledge, today),
    usualGap(
      'vulnerability-data',
      `Ends of life that are newer than the data of ${describeAge(dates.asOf, today)}, and Kubernetes ranges that are newer than ${ranges.asOf}.`,
      `ends of life after ${dates.asOf}`,
    ),
    ...(open.length > 0
      ? [
          notChecked(
            'addon-not-checked',
            `Vulnerabilities of ${listWords(open.map(describe).reverse(), 20)}: kplan knows no such release. It needs the program's whole version, and not its chart's.`,
            open.some(isAsked),
          ),
        ]
      : []),
  ];
}
