import { codeHas } from '../../findings/codes.js';
import { matchHosts } from '../../inventory/node-hosts.js';
import type { FindRemovedApi } from '../../knowledge/removed-apis.js';
import { type Finding, finding, mergeReports, verdictOf, worstFirst } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import { serialOf, unknownSerial } from '../../inventory/batches.js';
import { expiriesOf, judgeExpiries, unseenExpiries } from '../../live/health/certificates.js';
import { judgeHealth } from '../../live/health/health.js';
import { qualifiedName, type Snapshot, wasRead } from '../../live/snapshot/snapshot.js';
import { compareVersions } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import { notPrepared, type Run } from '../../run/run.js';
import type { preflightSchema } from '../../schemas/cluster.js';
import type { Result } from '../../schemas/common.js';
import { evidenceInCluster, removedApiFindings, removingRun, type VersionsAhead } from './apis/findings.js';
import type { ApiEvidence, ApiUse } from './apis/use.js';
import { type AskedRun, headingOf } from './asked-run.js';
import { drainOrderOf } from './checks/drain-order.js';
import { type Consequences, describeGaps } from './checks/gaps.js';
import { conditionOf } from './checks/node-condition.js';
import { judgeProgress, type Progress } from '../../live/progress.js';
import { controlPlaneVersions } from '../../live/seen-versions.js';
import { skewFindings } from './checks/start.js';
import { drainBlockers } from './drain/blockers.js';
import { isBlocked, type NodeDrain, simulateDrains } from './drain/simulate.js';
import { drainWarnings } from './drain/warnings.js';
import { judgeReadiness } from './readiness.js';

export type Preflight = Result<typeof preflightSchema>;
export type NodeVerdict = Preflight['nodes'][number];
export type RemovedApiRow = Preflight['removedApis'][number];

export interface PreflightInput {
  /** From before the run began. */
  before?: Snapshot;
  snapshot: Snapshot;
  now: Date;
  serial?: string;
  manifests?: ApiEvidence;
  auditLogs?: ApiEvidence;
  findRemovedApi: FindRemovedApi;
}

export const CONSEQUENCES: Consequences = {
  nodes: 'The nodes and their drains',
  pods: 'The drains',
  budgets: 'Disruption budgets',
  workloads: 'Pods whose DaemonSet is gone',
  volumes: 'Volumes that tie a pod to its node',
  version: "The API server's version",
  etcd: "etcd's health",
  identity: "The cluster's identity",
  objects: 'Removed APIs in some objects',
  helm: 'Removed APIs and Kubernetes ranges of Helm releases',
  metric: "Calls of removed APIs, by the API server's metric",
  conditions: 'Nodes under pressure, and volume types that Kubernetes drops',
  kubeadm: "kubeadm's ConfigMaps, and drift in them",
  admission: 'Webhooks, aggregated APIs, policies and quotas',
  backends: 'The backends of webhooks and aggregated APIs',
};

function verdictOn({ node, batch, skipped, evictions }: NodeDrain, known: boolean): NodeVerdict {
  const blocked = evictions.filter(isBlocked);
  return {
    name: node.name,
    drain: skipped ? 'skipped' : blocked.length > 0 ? 'blocked' : known ? 'ok' : 'unknown',
    skippedBecause: skipped,
    batch,
    kubeletVersion: node.kubeletVersion,
    evictedPods: evictions.length,
    blockingPods: blocked.map(({ pod }) => qualifiedName(pod)),
    blockingBudgets: [...new Set(blocked.flatMap(({ refusal }) => refusal?.budgets.map(qualifiedName) ?? []))],
    unplacedPods: evictions.filter(({ obstacle }) => obstacle).map(({ pod }) => qualifiedName(pod)),
  };
}

/** An API that no API server serves any more is gone already: holding up the rest of the run would not bring it back. */
function versionsAhead(snapshot: Snapshot, { before, after, run, later }: AskedRun, progress: Progress): VersionsAhead {
  const [oldest] = controlPlaneVersions(snapshot)
    .map(({ version }) => version)
    .sort(compareVersions);
  const assumed = progress === 'done' ? after : before;
  return {
    now: oldest ?? assumed.kubeVersion,
    runs: (run ? [after, ...later] : []).map(({ kubeVersion }) => kubeVersion),
  };
}

/** A node that was cordoned before the run began is the operator's choice. Any other is the failed run's doing. */
function leftCordoned(drains: ReturnType<typeof simulateDrains>, before: Snapshot | undefined): Finding[] {
  const already = new Set(conditionOf(before?.nodes ?? []).cordoned);
  const names = drains
    .map((drain) => verdictOn(drain, true))
    .flatMap(({ name, skippedBecause }) => (skippedBecause === 'cordoned' && !already.has(name) ? name : []));
  if (names.length === 0) return [];
  const message = `${before ? 'Cordoned since the snapshot' : 'The run stopped half way, and left cordoned'}: ${listWords(names)}. The run would upgrade that without a drain, and leave it cordoned.`;
  const remedy =
    'Make sure that it is Ready, and run `kubectl uncordon` on it. If it was cordoned before the run, pass --before with the snapshot from then.';
  return [finding('node-left-cordoned', { message, remedy })];
}

/** A new operating system takes time to roll out, so what a later run needs of it is shown now. */
function systemsForLater(later: readonly Run[]): Finding[] {
  return later.flatMap(({ findings }, index) =>
    findings
      .filter(({ code, subject }) => codeHas(code, 'aboutNodeSystem') && subject === 'nodes')
      .map((each): Finding => ({ ...each, severity: 'warning', message: `In run ${index + 2}: ${each.message}` })),
  );
}

function rowOf({ api, ...use }: ApiUse, versions: VersionsAhead): RemovedApiRow {
  const { apiVersion, kind, removedIn, replacement } = api;
  return { apiVersion, kind, removedIn, replacement, run: removingRun(api, versions), ...use };
}

/** Can this cluster take the run in place, and will its workloads survive? */
export function preflight(asked: AskedRun, { snapshot, manifests, auditLogs, ...input }: PreflightInput): Preflight {
  const { after: settings, run, later } = asked;
  const nodeHosts = matchHosts(snapshot.nodes, settings);
  const start = judgeProgress(snapshot, nodeHosts.nodes, asked);

  const serial = input.serial ?? serialOf(settings);
  const order = drainOrderOf(nodeHosts, settings, serial);
  const drains = simulateDrains(snapshot, order);
  // A pod that its volume ties to a node blocks a drain only through a budget.
  const decisive = [
    'nodes',
    'pods',
    'budgets',
    ...(snapshot.budgets.length > 0 ? (['volumes'] as const) : []),
  ] as const;
  const drainsKnown = decisive.every((part) => wasRead(snapshot, part));

  const versions = versionsAhead(snapshot, asked, start.progress);
  const isAudited = auditLogs?.notChecked.length === 0;
  const evidence = [evidenceInCluster(snapshot, versions, isAudited, input.findRemovedApi), manifests, auditLogs];
  const uses = evidence.flatMap((each) => each?.uses ?? []);

  const examined = { snapshot, nodeHosts, settings: asked.before, isHalfDone: start.progress === 'partial' };
  const [health, readiness] = [judgeHealth(examined), judgeReadiness(examined, asked, drains)];
  const certificates = expiriesOf(snapshot, asked.position.record, asked.before, settings);
  const cordoned = examined.isHalfDone || input.before ? leftCordoned(drains, input.before) : [];
  const found = [
    ...start.findings,
    ...(run?.pending ? notPrepared(run) : []),
    ...nodeHosts.findings,
    ...health.findings,
    ...judgeExpiries(certificates, input.now),
    ...readiness.findings,
    ...skewFindings(snapshot, asked.after.kubeVersion),
    ...drainBlockers(drains),
    ...removedApiFindings(uses, versions, isAudited),
    ...cordoned,
    ...drainWarnings(snapshot, drains).filter(({ code }) => cordoned.length === 0 || code !== 'node-cordoned'),
  ];
  const gaps = [
    ...describeGaps(snapshot, CONSEQUENCES, decisive),
    ...(input.serial === undefined ? unknownSerial(settings) : []),
    ...[start, nodeHosts, order, health, unseenExpiries(snapshot), readiness, ...evidence].flatMap(
      (each) => each?.notChecked ?? [],
    ),
  ];
  const report = mergeReports([
    applyWaivers({ findings: found, notChecked: gaps }, asked.waivers, asked.cluster),
    asked,
    { findings: systemsForLater(later) },
  ]);
  return {
    verdict: verdictOf(report),
    ...headingOf(asked, snapshot),
    progress: start.progress,
    serial,
    certificates,
    checked: {
      drains: drainsKnown,
      objects: wasRead(snapshot, 'objects') && !manifests?.notChecked.length,
      calls: auditLogs ? isAudited : wasRead(snapshot, 'metric'),
    },
    nodes: drains.map((drain) => verdictOn(drain, drainsKnown)),
    removedApis: uses.map((use) => rowOf(use, versions)),
    findings: worstFirst(report.findings),
    notChecked: report.notChecked,
  };
}
