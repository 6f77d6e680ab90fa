import type { Release } from '../catalog/release.js';
import { isBlocking, type Finding } from '../findings/finding.js';
import type { Plan, Run } from './plan.js';

/** What a plan costs. */
export interface Summary {
  runs: number;
  /** Null without hosts. */
  nodeDrains: number | null;
  ansibleEnvironments: number;
  blockers: number;
  warnings: number;
}

/** Such as `ansible==9.13.0`: what the release's requirements.txt installs. */
export function ansibleToInstall(release: Release): string {
  return release.ansible.requirements.join(' ');
}

export function findingsOf(plan: Plan): Finding[] {
  return [...plan.findings, ...plan.runs.flatMap((run) => run.findings)];
}

/** The plan cut down to its first run, and to what bears on that. */
export function firstRunOnly(plan: Plan): Plan {
  const [first, ...later] = plan.runs;
  const messagesOf = (runs: readonly Run[]): Set<string> =>
    new Set(runs.flatMap((run) => run.notChecked.map(({ message }) => message)));
  const [own, others] = [messagesOf(first ? [first] : []), messagesOf(later)];
  return {
    ...plan,
    runs: plan.runs.slice(0, 1),
    findings: plan.findings.filter(({ code }) => code !== 'long-plan'),
    notChecked: plan.notChecked.filter(({ message }) => own.has(message) || !others.has(message)),
  };
}

/** What stands in the way of the first run. */
export function firstRunBlockers(plan: Plan): Finding[] {
  return [...plan.findings, ...(plan.runs[0]?.findings ?? [])].filter(isBlocking);
}

export function summarise(plan: Plan): Summary {
  const findings = findingsOf(plan);
  return {
    runs: plan.runs.length,
    nodeDrains: plan.start.settings.hasHosts ? plan.runs.reduce((total, run) => total + (run.drains ?? 0), 0) : null,
    ansibleEnvironments: new Set(plan.runs.map((run) => ansibleToInstall(run.release))).size,
    blockers: findings.filter(isBlocking).length,
    warnings: findings.filter(({ severity, waived }) => severity === 'warning' && !waived).length,
  };
}
