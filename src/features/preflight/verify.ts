import {
  type Finding,
  finding,
  isBlocking,
  mergeReports,
  type NotChecked,
  notChecked,
  verdictOf,
  worstFirst,
} from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import { matchHosts, type NodeHosts } from '../../inventory/node-hosts.js';
import { expiriesOf, judgeExpiries, unseenExpiries } from '../../live/health/certificates.js';
import { judgeHealth } from '../../live/health/health.js';
import { type Node, type Snapshot, wasRead } from '../../live/snapshot/snapshot.js';
import { plainState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import { runtimeFindings } from '../../run/checks/nodes.js';
import { movesPin } from '../../run/run.js';
import type { verifySchema } from '../../schemas/cluster.js';
import type { Result } from '../../schemas/common.js';
import { type AskedRun, headingOf } from './asked-run.js';
import { compareSnapshots } from './checks/comparison.js';
import { describeGaps } from './checks/gaps.js';
import { conditionOf, nodeProblems } from './checks/node-condition.js';
import { judgeProgress, UNSEEN_RUN } from '../../live/progress.js';
import { judgeVersions, type Versions } from './checks/versions.js';

export type Verification = Result<typeof verifySchema>;

/** Why the cluster cannot be said to run the expected state, although nothing contradicts that. */
function unconfirmed(
  { after, doubt }: AskedRun,
  versions: Versions,
  { unseenHosts }: NodeHosts<Node>,
): Pick<Finding, 'message' | 'remedy'> | undefined {
  if (unseenHosts.length > 0) {
    return {
      message: `no node was found for ${listWords(unseenHosts)}`,
      remedy: 'Correct the inventory or its kube_override_hostname',
    };
  }
  if (doubt !== undefined)
    return {
      message: `the files may ask for another version. ${doubt.replace(/\.$/, '')}`,
      remedy: 'Name the state with --to-tag and --to',
    };
  if (versions.kubernetesConfirmed) return undefined;
  return {
    message: `the API server and every kubelet were not seen at ${after.kubeVersion}`,
    remedy: 'Verify the live cluster with an account that may read nodes',
  };
}

function doubts({ doubt }: AskedRun, versions: Versions, { unseenHosts }: NodeHosts<Node>): NotChecked[] {
  const unseen = `What runs on ${listWords(unseenHosts)}, for which no node was found.`;
  return [
    doubt !== undefined && notChecked('value-unknown', `Which version to expect. ${doubt}`, true),
    unseenHosts.length > 0 && notChecked('hosts-not-checked', unseen, true),
    !versions.kubernetesSeen &&
      notChecked('cluster-not-read', 'The versions of the API server and the kubelets: not both were seen.', true),
  ].filter((each) => each !== false);
}

/** Did the run do what the plan said? With `record`, `recorded` says whether the record may advance. */
export function verify(
  asked: AskedRun,
  now: Snapshot,
  { before, record, time }: { before?: Snapshot; record?: boolean; time: Date },
): Verification {
  const { after, run } = asked;
  const nodeHosts = matchHosts(now.nodes, after);
  const { nodes } = nodeHosts;
  const versions = judgeVersions(now, nodes, asked);
  const comparison = before
    ? compareSnapshots(before, now)
    : {
        notChecked: [
          notChecked('before-not-given', 'Node identity, ready counts and lost pods. Pass --before SNAPSHOT.'),
        ],
      };
  const health = judgeHealth({ snapshot: now, nodeHosts, settings: after, earlier: before });
  // Whatever the run has not renewed by now, it does not renew.
  const certificates = expiriesOf(now, undefined, after, after);
  const own = {
    findings: [...nodeProblems(now, before), ...runtimeFindings(after), ...judgeExpiries(certificates, time)],
    notChecked: describeGaps(
      now,
      {
        nodes: 'Cordoned and NotReady nodes, and the kubelets',
        pods: 'What the pods run',
        etcd: "etcd's health",
        identity: "The cluster's identity",
        conditions: 'Nodes under pressure',
        admission: 'Webhooks and aggregated APIs',
        backends: 'The backends of webhooks and aggregated APIs',
      },
      now.gaps.flatMap(({ part, forbidden }) => (part === 'nodes' || (forbidden && part === 'pods') ? part : [])),
    ),
  };
  const report = applyWaivers(
    mergeReports([
      own,
      health,
      unseenExpiries(now),
      versions,
      nodeHosts,
      comparison,
      { notChecked: doubts(asked, versions, nodeHosts) },
    ]),
    asked.waivers,
    asked.cluster,
  );
  const isSound = !report.findings.some(isBlocking);
  const isInvisible = isSound && run !== undefined && judgeProgress(now, nodes, asked).progress === 'not-started';
  if (isInvisible) report.notChecked.push(UNSEEN_RUN);
  const unmoved = isInvisible && movesPin(run);
  const reason = unmoved
    ? {
        message: `nothing in the cluster shows ${after.tag}, and the pin does not name it`,
        remedy: 'Move the pin and make the run',
      }
    : unconfirmed(asked, versions, nodeHosts);
  if (record && isSound && reason) {
    const remedy = `${reason.remedy}, or record the run without a check with \`${asked.recordCommand}\`.`;
    report.findings.push(
      finding('not-recorded', { message: `The record stays as it is, because ${reason.message}.`, remedy }),
    );
  }
  const verdict = verdictOf(report);
  return {
    verdict,
    ...headingOf(asked, now),
    expected: plainState(after),
    nodes: wasRead(now, 'nodes') ? conditionOf(now.nodes) : null,
    components: versions.checks,
    remainingNodes: versions.remainingNodes,
    certificates,
    confirmed: verdict === 'pass' && !isInvisible && !reason,
    recorded: record === true && verdict === 'pass',
    findings: worstFirst(report.findings),
    notChecked: report.notChecked,
  };
}
