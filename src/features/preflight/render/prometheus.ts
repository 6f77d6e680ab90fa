import { isBlocking } from '../../../findings/finding.js';
import { expiryGauges } from '../../../render/expiry.js';
import { gauge, type Sample } from '../../../render/prometheus.js';
import type { Preflight, RemovedApiRow } from '../preflight.js';

/** A zero says "looked, and found none". What was not looked at has no sample. */
function orZero(samples: Sample[], checked: boolean): Sample[] {
  return samples.length === 0 && checked ? [[{ namespace: '' }, 0]] : samples;
}

function apiSample({ namespace = '', apiVersion, kind, removedIn, source, calls = 1 }: RemovedApiRow): Sample {
  return [{ namespace, api_version: apiVersion, kind, removed_in: removedIn, source }, calls];
}

export function preflightForPrometheus(result: Preflight): string {
  const { cluster, checked, removedApis, nodes } = result;
  const ofCluster = (name: string, help: string, samples: readonly Sample[]): string[] =>
    gauge(
      name,
      help,
      samples.map(([labels, value]) => [{ cluster, ...labels }, value]),
    );
  const isCall = ({ source }: RemovedApiRow): boolean => source === 'audit-log' || source === 'metric';
  const blocked = nodes.flatMap(({ blockingPods }) =>
    [...new Set(blockingPods.map((pod) => pod.slice(0, pod.indexOf('/'))))].map((namespace): Sample => [
      { namespace },
      1,
    ]),
  );
  return [
    ...ofCluster('kplan_preflight_ready', 'Whether the cluster is ready for its next run.', [
      [{}, Number(result.verdict === 'pass')],
    ]),
    ...ofCluster(
      'kplan_preflight_blockers',
      'Blockers that are not waived.',
      result.verdict === 'incomplete' ? [] : [[{}, result.findings.filter(isBlocking).length]],
    ),
    ...ofCluster('kplan_preflight_incomplete', 'Whether something that could hide a blocker was not checked.', [
      [{}, Number(result.notChecked.some(({ affectsVerdict }) => affectsVerdict))],
    ]),
    ...ofCluster('kplan_preflight_not_checked', 'Things that could not be checked.', [[{}, result.notChecked.length]]),
    ...ofCluster(
      'kplan_removed_api_objects',
      'Objects and manifests that use an API that Kubernetes removes.',
      orZero(removedApis.filter((row) => !isCall(row)).map(apiSample), checked.objects),
    ),
    ...ofCluster(
      'kplan_removed_api_calls',
      "Calls of an API that Kubernetes removes. The API server's own metric counts as one.",
      orZero(removedApis.filter(isCall).map(apiSample), checked.calls),
    ),
    ...ofCluster(
      'kplan_blocked_drains',
      'Nodes whose drain a pod of the namespace blocks.',
      orZero(blocked, checked.drains),
    ),
    ...expiryGauges([{ name: cluster, certificates: result.certificates }]),
  ].join('\n');
}
