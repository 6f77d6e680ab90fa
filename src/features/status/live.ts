import pMap from 'p-map';
import { finding, mergeReports, notChecked, type Report } from '../../findings/finding.js';
import { isOtherCluster, matchHosts } from '../../inventory/node-hosts.js';
import { kubeletVersions } from '../../inventory/seen-versions.js';
import { judgeHealth } from '../../live/health/health.js';
import { observe } from '../../live/observe.js';
import { judgeProgress, UNSEEN_RUN } from '../../live/progress.js';
import { controlPlaneVersions } from '../../live/seen-versions.js';
import type { Connection } from '../../live/snapshot/kubectl.js';
import { type Snapshot, wasRead } from '../../live/snapshot/snapshot.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import { compareVersions } from '../../model/version.js';
import { afterFirstRun, type Planning } from '../../plan/plan.js';
import type { Cluster } from '../../repository/cluster.js';
import type { Repository } from '../../repository/repository.js';
import type { ClusterStatus } from './result.js';

const MOST_AT_ONCE = 16;

/** What a cluster answered, or why it gave no answer. */
export type Answer = Snapshot | KplanError;

export async function askClusters(
  repository: Repository,
  clusters: readonly Cluster[],
  connection: Connection,
): Promise<Map<string, Answer>> {
  const ask = async (cluster: Cluster): Promise<[string, Answer]> => {
    // One kubeconfig's current context cannot be every cluster.
    if (cluster.context === undefined && clusters.length > 1)
      return [cluster.name, new KplanError('context-needed', 'kplan.yaml gives it no context.')];
    const source = { ...connection, progress: () => {}, extent: 'health' as const };
    return [cluster.name, await observe(repository, cluster, source).catch(asKplanError)];
  };
  return new Map(await pMap(clusters, ask, { concurrency: MOST_AT_ONCE }));
}

type Live = Report & { live: NonNullable<ClusterStatus['live']> };

/** An answer is held against the start and the next run, as `preflight` does. No answer is never "as recorded". */
export function judgeAnswer(answer: Answer, planning: Planning): Live {
  if (answer instanceof KplanError) {
    const [cause] = answer.message.split('\n');
    const findings = answer.code === 'wrong-cluster' ? [finding('wrong-cluster', { message: answer.message })] : [];
    const gap = notChecked('cluster-not-read', `What it runs. ${cause}`, true);
    return { live: { state: 'unknown', kubeVersions: [] }, findings, notChecked: findings.length > 0 ? [] : [gap] };
  }
  const { plan, position } = planning;
  const hosts = matchHosts(answer.nodes, position.before);
  const expected = { before: position.before, after: afterFirstRun(planning), run: plan.runs[0] };
  const { progress, ...report } = judgeProgress(answer, hosts.nodes, expected);
  const seen = [...controlPlaneVersions(answer), ...kubeletVersions(hosts.nodes)].map(({ version }) => version);
  const isOther = isOtherCluster(hosts);
  const health = judgeHealth({
    snapshot: answer,
    nodeHosts: hosts,
    settings: position.before,
    isHalfDone: progress === 'partial',
  });
  const gaps = wasRead(answer, 'nodes')
    ? []
    : [notChecked('cluster-not-read', 'Its kubelets, because the account may not list nodes.', true)];
  const state = isOther
    ? 'unknown'
    : progress !== 'not-started'
      ? progress
      : gaps.length > 0
        ? 'unknown'
        : 'as-recorded';
  const { findings, notChecked: all } = mergeReports([
    hosts,
    ...(isOther ? [] : [report, { findings: health.findings }]),
    { notChecked: gaps },
  ]);
  // The next run need not have been prepared, and then a cluster that has taken it has drifted from its files.
  const hasDrifted = (state === 'done' || state === 'partial') && !plan.runs[0]?.pending;
  const drift = finding('cluster-drifted', {
    message: 'The cluster has taken a run that the files do not ask for. A playbook run from them would downgrade it.',
    remedy: 'Prepare that run with `kplan apply`, then verify and record it.',
  });
  return {
    live: { state: hasDrifted ? 'drifted' : state, kubeVersions: [...new Set(seen)].sort(compareVersions) },
    findings: hasDrifted ? [drift, ...findings] : findings,
    notChecked: all.filter((each) => each !== UNSEEN_RUN || plan.runs[0]?.pending),
  };
}
