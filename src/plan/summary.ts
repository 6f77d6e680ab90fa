import type { Release } from '../catalog/release.js';
import { countOf, isBlocking, mergeReports, type Report } from '../findings/finding.js';
import type { Result } from '../schemas/common.js';
import type { pathSchema } from '../schemas/plan.js';
import type { Plan } from './plan.js';

/** Such as `ansible==9.13.0`: what the release's requirements.txt installs. */
export function ansibleToInstall(release: Release): string {
  return release.ansible.requirements.join(' ');
}

/** With the reports of its runs. */
export function reportOf(plan: Plan): Report {
  return mergeReports([plan, ...plan.runs]);
}

/** The plan cut down to its first run, and to what affects that. */
export function firstRunOnly(plan: Plan): Plan {
  return { ...plan, runs: plan.runs.slice(0, 1), findings: plan.findings.filter(({ code }) => code !== 'long-plan') };
}

export function isFirstRunBlocked(plan: Plan): boolean {
  return reportOf(firstRunOnly(plan)).findings.some(isBlocking);
}

/** What a plan costs. */
export function summarise(plan: Plan): Omit<Result<typeof pathSchema>['summary'], 'endOfLife'> {
  return {
    runs: plan.runs.length,
    nodeDrains: plan.nodeCount !== undefined ? plan.runs.reduce((total, run) => total + (run.drains ?? 0), 0) : null,
    ansibleEnvironments: new Set(plan.runs.map((run) => ansibleToInstall(run.release))).size,
    ...countOf(reportOf(plan).findings),
  };
}

/** A change of settings is pending also where the first run is an upgrade that takes it along. */
export function isPending({ runs, change }: Pick<Plan, 'runs' | 'change'>): boolean {
  return change !== undefined || (runs[0]?.pending ?? false);
}
