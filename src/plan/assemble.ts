import { valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { type Finding, finding, identityOf, type Report } from '../findings/finding.js';
import { applyWaivers } from '../findings/waivers.js';
import { statedArchitectures } from '../inventory/architectures.js';
import { componentsOf } from '../inventory/components.js';
import type { Settings } from '../inventory/settings.js';
import { endOfLife } from '../knowledge/knowledge.js';
import { plainState } from '../model/state.js';
import { describePlace } from '../model/words.js';
import type { PendingChange } from '../position/change.js';
import type { Position } from '../position/position.js';
import { checkEvidence } from '../run/checks/index.js';
import { ownPairings } from '../run/checks/ranges.js';
import { hostsChanged } from '../run/host-changes.js';
import type { JudgedRun } from '../run/judge-run.js';
import type { Run } from '../run/run.js';
import { vulnerabilitiesNotChecked } from '../run/vulnerabilities.js';
import { catalogMayBeOld, newerReleaseExists } from './catalog-age.js';
import { drift } from './drift.js';
import type { Plan } from './plan.js';
import type { PlanRequest } from './request.js';
import { startFindings } from './start-findings.js';

const LONG_PLAN = 6;

function longPlan(runs: readonly Run[]): Finding[] {
  if (runs.length < LONG_PLAN) return [];
  const message = `This plan has ${runs.length} runs, each across every node. Building a new cluster at the target and moving the workloads may be less work: \`kplan path --rebuild\` compares the two.`;
  return [finding('long-plan', { message })];
}

function traitsOf(settings: Settings): string[] {
  const values = ['kube_network_plugin', 'container_manager'].flatMap((name) =>
    settings.read(name).flatMap((reading) => (reading.secret ? [] : (valueIfKnown(reading) ?? []))),
  );
  return [...new Set(values.map((value) => toText(value).slice(0, 30))), ...statedArchitectures(settings)];
}

/** Each finding is shown once, on the first run that it affects. */
export function assemble(
  request: PlanRequest,
  position: Position,
  judged: readonly JudgedRun[],
  tooFar: readonly Finding[],
  change: PendingChange | undefined,
): Plan {
  const { knowledge, view, waivers } = request;
  const { cluster, pins } = view;
  const { start, before } = position;
  const waive = <Result extends Pick<Report, 'findings'>>(report: Result): Result =>
    request.deferWaivers ? report : applyWaivers(report, waivers, cluster.name);
  const keyOf = (each: Finding): string => `${identityOf(each)} ${describePlace(each)}`;
  const seen = new Set<string>();
  const transitions = judged.map(({ transition }) => transition);
  const ofFirstRun = [...tooFar, ...(transitions[0] ? hostsChanged(transitions[0]) : [])];
  const present =
    judged.length === 0 && (request.evidence || cluster.os) ? checkEvidence(before) : { findings: [], notChecked: [] };
  const runs = judged.map(({ run }, index) => {
    const findings = [...(index === 0 ? ofFirstRun : []), ...run.findings].filter((each) => !seen.has(keyOf(each)));
    for (const each of findings) seen.add(keyOf(each));
    return waive({
      ...run,
      findings,
      manualEdits: applyWaivers({ findings: run.manualEdits }, waivers, cluster.name).findings,
    });
  });
  const to = plainState(runs.at(-1) ?? start);
  return waive({
    cluster,
    pins,
    start,
    change,
    components: componentsOf(before),
    nodeCount: before.hasHosts ? before.hosts('k8s_cluster').length : undefined,
    traits: traitsOf(before),
    to,
    endOfLife: {
      from: endOfLife(knowledge, start.kubeVersion) ?? null,
      to: endOfLife(knowledge, to.kubeVersion) ?? null,
    },
    runs,
    findings: [
      ...position.findings,
      ...(runs.length === 0 ? tooFar : []),
      ...startFindings(position, runs[0]),
      ...longPlan(runs),
      ...drift(position, runs[0]),
      ...present.findings,
      ...ownPairings(transitions),
      ...(request.pendingOnly ? [] : newerReleaseExists(knowledge.catalog, (runs.at(-1) ?? start).release)),
    ],
    notChecked: [
      ...position.notChecked,
      ...present.notChecked,
      ...(request.pendingOnly ? [] : catalogMayBeOld(knowledge.catalog, (runs.at(-1) ?? start).release, waivers.today)),
    ],
    vulnerabilityData: vulnerabilitiesNotChecked(knowledge, waivers.today),
  });
}
