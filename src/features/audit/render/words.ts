import { SEVERITIES } from '../../../knowledge/projects.js';
import { groupBy } from '../../../model/collections.js';
import { describeState } from '../../../model/state.js';
import { compareVersions } from '../../../model/version.js';
import { capitalise } from '../../../model/words.js';
import { countFindings } from '../../../render/findings.js';
import { describeCounts, describeVulnerabilities } from '../../../render/plan-words.js';
import type { Summary } from '../../../render/summary.js';
import { countBySeverity } from '../../../run/vulnerabilities.js';
import { type Audit, type AuditedAdvisory, type AuditedComponent, findingsOfAudit, isSerious } from '../result.js';

export interface AuditPage {
  audit: Audit;
  today: string;
  verbose: boolean;
}

export interface Row {
  component: AuditedComponent;
  advisory: AuditedAdvisory;
}

export const CAVEAT =
  'An affected version is not always exploitable: many advisories need a feature that is off by default.';

/** Worst first. */
export function rowsOf(components: readonly AuditedComponent[]): Row[] {
  return components
    .flatMap((component) => component.advisories.map((advisory) => ({ component, advisory })))
    .sort((a, b) => SEVERITIES.indexOf(a.advisory.severity) - SEVERITIES.indexOf(b.advisory.severity));
}

export function nameAndVersion({ name, version }: AuditedComponent): string {
  return `${name} ${version ?? '?'}`;
}

function describeSubject({ cluster, from }: Audit): string {
  return from ? `${cluster ?? 'no inventory'} at ${describeState(from)}` : 'the components named';
}

function describeSummary({ components, runs, asOf }: Audit): string[] {
  const counts = countBySeverity(new Map(rowsOf(components).map(({ advisory }) => [advisory.id, advisory])).values());
  const last = runs.at(-1);
  const now = !components.some(({ checked }) => checked)
    ? 'No vulnerabilities were looked up'
    : `${describeCounts(counts, `known vulnerabilit${counts.total === 1 ? 'y' : 'ies'}`)}, by the data of ${asOf}`;
  return [
    `${now}.`,
    ...(last?.vulnerabilities
      ? [`After the plan, at ${describeState(last)}: ${describeCounts(last.vulnerabilities.remaining)}.`]
      : []),
  ];
}

/** The audit's own tables follow it. */
export function summariseAudit(audit: Audit): Summary {
  const headline = [...describeSummary(audit), `${capitalise(countFindings(findingsOfAudit(audit)))}.`].join(' ');
  return { verdict: audit.verdict, title: `audit of ${describeSubject(audit)}`, headline, labelled: [], sections: [] };
}

export const COMPONENT_HEAD = ['component', 'version', 'vulnerabilities', 'end of life', 'Kubernetes'];

export function componentCells(component: AuditedComponent, today: string): string[] {
  const { name, version, source, checked, advisories, endOfLife, kubernetes: range } = component;
  const mark = { kubespray: '', pin: ' (pinned)', left: ' (no longer updated)', user: '' }[source];
  return [
    name,
    (version ?? '?') + mark,
    checked ? describeCounts(countBySeverity(advisories)) : 'not checked',
    describeDay(endOfLife, today),
    range ? (range.max === null ? `${range.min} or later` : `${range.min ?? 'up'} to ${range.max}`) : '-',
  ];
}

export function describeDay(day: string | undefined, today: string): string {
  return day === undefined ? '-' : day < today ? `${day}, past` : day;
}

export function describeWayOut({ component: { source, name }, advisory: { waysOut, fixedIn } }: Row): string {
  if (waysOut?.[0])
    return waysOut
      .slice(0, 2)
      .map(({ description }) => description)
      .join('; or ');
  if (fixedIn === undefined) return waysOut ? 'no fixed version is known' : '';
  if (source === 'user' || source === 'left') return waysOut ? `upgrade ${name} to ${fixedIn} yourself` : '';
  return waysOut ? 'a newer Kubespray, or a pin that you vouch for yourself' : '';
}

export function describeRun(run: Audit['runs'][number]): string {
  return run.vulnerabilities ? describeVulnerabilities(run.vulnerabilities) : '';
}

/** A run's ids with what they are, taken from the side that has them. */
export function rowsFor(ids: readonly string[], components: readonly AuditedComponent[]): Row[] {
  return rowsOf(components).filter(({ advisory }) => ids.includes(advisory.id));
}

/** Those that a run brings, and that are there at the plan's end. */
export function broughtByPlan({ runs }: Audit): Row[] {
  return rowsFor(
    runs.flatMap(({ introduces }) => introduces),
    runs.at(-1)?.components ?? [],
  );
}

export function seriousOf(rows: readonly Row[]): Row[] {
  return rows.filter(({ advisory }) => isSerious(advisory));
}

export function describeSetAside(components: readonly AuditedComponent[]): string[] {
  const all = components.flatMap(({ setAside }) => setAside);
  return [...groupBy(all, ({ why }) => why)].map(
    ([why, group]) => `Set aside (${why}): ${group.map(({ id }) => id).join(', ')}.`,
  );
}

/** The YAML of the pins among the ways out that are shown. One version of a component serves all of its advisories. */
export function linesToPaste(rows: readonly Row[]): string[] {
  const pins = seriousOf(rows).flatMap(({ advisory }) => (advisory.waysOut ?? []).slice(0, 2));
  const forNow = pins
    .filter(({ lines, run }) => lines && run === undefined)
    .sort((a, b) => compareVersions(a.version!, b.version!));
  return [...new Map(forNow.map(({ variable, lines }) => [variable, lines!])).values()].flat();
}

export const PASTE =
  'To pin the fixed versions, put this into group_vars/all, in place of any such lines. Remove it once a release has newer ones.';
