import type { z } from 'zod';
import { verdictOf } from '../findings/finding.js';
import { plainState } from '../model/state.js';
import type { Plan } from '../plan/plan.js';
import { isPending, reportOf, summarise } from '../plan/summary.js';
import type { Run } from '../run/run.js';
import type { Result } from '../schemas/common.js';
import type { pathSchema, runSchema, startSchema } from '../schemas/plan.js';
import { notCheckedOf } from './plan-words.js';

export function startJson(plan: Pick<Plan, 'start' | 'runs' | 'change'>): z.infer<typeof startSchema> {
  const { basis, tagOrigin, kubeVersionOrigin } = plan.start;
  return { basis, pending: isPending(plan), change: plan.change, tagOrigin, kubeVersionOrigin };
}

export function runJson(run: Run): z.infer<typeof runSchema> {
  const { kind, pending, tag, kubeVersion, release, command, findings, edits, components, vulnerabilities } = run;
  const facts = {
    released: release.released,
    releaseNotes: run.releaseNotes,
    ansible: release.ansible,
    nodeDrains: run.drains ?? null,
  };
  return { kind, pending, tag, kubeVersion, ...facts, command, findings, edits, components, vulnerabilities };
}

export function planJson(plan: Plan): Result<typeof pathSchema> {
  const { cluster, start, to, endOfLife } = plan;
  return {
    verdict: verdictOf(reportOf(plan)),
    cluster: cluster.inventory.length > 0 ? cluster.name : null,
    from: plainState(start),
    to,
    start: startJson(plan),
    summary: { ...summarise(plan), endOfLife },
    runs: plan.runs.map(runJson),
    findings: plan.findings,
    notChecked: notCheckedOf(plan),
  };
}
