import { codeHas } from '../../findings/codes.js';
import { daysPastEndOfLife, endOfLife } from '../../knowledge/knowledge.js';
import {
  gapsToList,
  isBlocking,
  type NotChecked,
  notCheckedOfClusters,
  verdictOf,
  usualGap,
} from '../../findings/finding.js';
import { applyWaivers, type Waivers } from '../../findings/waivers.js';
import { expiriesOf, judgeExpiries } from '../../live/health/certificates.js';
import { seenIn } from '../../live/seen.js';
import type { Connection } from '../../live/snapshot/kubectl.js';
import { KplanError } from '../../model/errors.js';
import { plainState, type State } from '../../model/state.js';
import { instantOf } from '../../model/time/periods.js';
import { afterFirstRun, type Planning } from '../../plan/plan.js';
import { isPending, reportOf } from '../../plan/summary.js';
import { type AnnouncedSlot, readAnnounced, scheduleFileOf } from '../../repository/announced.js';
import type { Cluster } from '../../repository/cluster.js';
import { type Counts, summariseVulnerabilities, vulnerabilitiesNotChecked } from '../../run/vulnerabilities.js';
import { planFleet, unreadableCluster } from '../../workspace/fleet.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Answer, askClusters, judgeAnswer } from './live.js';
import { nextSlotOf, overdueRun } from './next-slot.js';
import type { ClusterStatus, Status } from './result.js';

type Row = Omit<ClusterStatus, 'incomplete' | 'nextSlot'> & { notChecked: NotChecked[] };

/** What the record says, which holds even for a cluster that cannot be planned. */
function recordedPart(
  { repository, knowledge, options }: Workspace,
  { name, wave }: Cluster,
  ran: State | undefined,
): Pick<Row, 'name' | 'wave' | 'ran' | 'endOfLife' | 'daysPastEndOfLife' | 'history'> {
  return {
    name,
    wave: wave ?? null,
    ran: ran ? plainState(ran) : null,
    endOfLife: (ran && endOfLife(knowledge, ran.kubeVersion)) ?? null,
    daysPastEndOfLife: (ran && daysPastEndOfLife(knowledge, ran.kubeVersion, options.waivers.today)) ?? null,
    history: repository.record.get(name)?.history ?? [],
  };
}

function countVulnerabilities({ plan, position: { before } }: Planning): Counts | null {
  return summariseVulnerabilities(before, before, plan.cluster.addons)?.remaining ?? null;
}

function rowOf(workspace: Workspace, planning: Planning, answer: Answer | undefined): Row {
  const {
    plan,
    position: { declared, record, before },
  } = planning;
  const {
    cluster,
    start,
    runs: [next],
  } = plan;
  const report = reportOf(plan);
  const seen = answer && applyWaivers(judgeAnswer(answer, planning), workspace.options.waivers, cluster.name);
  const isOwn = answer && !(answer instanceof KplanError) && seen?.live.state !== 'unknown';
  const certificates = expiriesOf(isOwn ? answer : undefined, record, before, afterFirstRun(planning));
  const expiring = { findings: judgeExpiries(certificates, new Date()) };
  const findings = [
    ...(seen?.findings ?? []),
    ...applyWaivers(expiring, workspace.options.waivers, cluster.name).findings,

    ...report.findings.filter((each) => each.severity === 'blocker' || codeHas(each.code, 'aboutRecord')),
  ];
  const isDeclared = declared.status !== 'unknown' && declared.inventory.view.pinProblem === undefined;
  return {
    ...recordedPart(workspace, cluster, start),
    basis: start.basis,
    declared: isDeclared ? { tag: declared.tag, kubeVersion: declared.kubeVersion } : null,
    pending: isPending(plan),
    change: plan.change,
    next: next ? plainState(next) : null,
    runsLeft: plan.runs.length,
    blockers: findings.filter(isBlocking).length,
    vulnerabilities: countVulnerabilities(planning),
    certificates,
    live: seen?.live,

    findings,
    notChecked: [...(seen?.notChecked ?? []), ...gapsToList(report.notChecked)],
  };
}

function withNextSlot(
  row: Row,
  slots: readonly AnnouncedSlot[],
  waivers: Waivers,
): Row & Pick<ClusterStatus, 'nextSlot'> {
  const nextSlot = nextSlotOf(slots, row, instantOf(new Date()));
  const { findings } = applyWaivers({ findings: overdueRun(nextSlot) }, waivers, row.name);
  return { ...row, nextSlot, findings: [...row.findings, ...findings] };
}

/** With a connection, each cluster is asked what it runs. */
export async function readStatus(
  workspace: Workspace,
  isOne: boolean,
  connection: Connection | undefined,
): Promise<Status> {
  const { repository } = workspace;
  const chosen = isOne ? repository.select() : undefined;
  const clusters = chosen ? [chosen] : repository.clusters();
  const announced = readAnnounced(repository.work, scheduleFileOf(repository));
  const answers = connection && (await askClusters(repository, clusters, connection));
  for (const [name, answer] of answers ?? [])
    if (!(answer instanceof KplanError)) workspace.addEvidence(name, { seen: seenIn(answer) });
  const keep = (planning: Planning): Row => rowOf(workspace, planning, answers?.get(planning.plan.cluster.name));
  const { members, unreadable } = await planFleet(workspace, { clusters, chosen, keep });
  const byName = new Map(members.map((row) => [row.name, row]));
  for (const each of unreadable) {
    const record = repository.record.get(each.name);
    const { findings } = applyWaivers(
      { findings: [unreadableCluster(each, 'only its record is shown')] },
      workspace.options.waivers,
    );
    byName.set(each.name, {
      ...recordedPart(
        workspace,
        clusters.find(({ name }) => name === each.name)!,
        record,
      ),
      basis: record ? 'recorded' : null,
      declared: null,
      pending: record?.prepared !== undefined,
      next: record?.prepared ? plainState(record.prepared) : null,
      runsLeft: null,
      vulnerabilities: null,
      certificates: [],

      blockers: findings.filter(isBlocking).length,
      live: answers && { state: 'unknown', kubeVersions: [] },
      findings,
      notChecked: [],
    });
  }
  const rows = clusters
    .map(({ name }) => withNextSlot(byName.get(name)!, announced?.get(name) ?? [], workspace.options.waivers))
    .sort((a, b) => (a.wave ?? Infinity) - (b.wave ?? Infinity) || 0);
  const gaps = [
    ...notCheckedOfClusters(rows),
    vulnerabilitiesNotChecked(workspace.knowledge, workspace.options.waivers.today),
    ...(answers ? [] : [usualGap('live-cluster', 'The live clusters (--live).', 'the live clusters (--live)')]),
  ];
  return {
    verdict: verdictOf({ findings: rows.flatMap(({ findings }) => findings), notChecked: gaps }),
    clusters: rows.map(({ notChecked: own, ...row }) => ({
      ...row,
      incomplete: row.runsLeft === null || own.some(({ affectsVerdict }) => affectsVerdict),
    })),
    findings: [],
    notChecked: gaps,
  };
}
