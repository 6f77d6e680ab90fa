import { finding, type Finding, notChecked, type Report } from '../../../findings/finding.js';
import type { Settings } from '../../../inventory/settings.js';
import type { Examined } from '../../../live/health/examined.js';
import { type Creation, takes } from '../../../live/health/scopes.js';
import { describeCallers } from '../../../live/health/services.js';
import { selects, toleratesTaints } from '../../../live/selectors.js';
import type { Node, Quota, Scope, Snapshot } from '../../../live/snapshot/snapshot.js';
import { listWords } from '../../../model/words.js';
import { AFTER_THE_DRAIN, severityOfCheck } from './knowledge.js';

// kubeadm's check CreateJob: a pause container, with no requests and no limits, must finish in kube-system.

const JOB: Creation = { group: 'batch', resource: 'jobs', namespace: 'kube-system', labels: {} };
const POD: Creation = {
  ...JOB,
  group: '',
  resource: 'pods',
  labels: { 'job-name': '', 'batch.kubernetes.io/job-name': '' },
};
/** A node's readiness is asked apart, and that taint lags behind it. */
const TOLERATIONS = [
  { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' },
  { key: 'node.kubernetes.io/not-ready', operator: 'Exists' },
];
const COUNTS = ['pods', 'count/pods', 'count/jobs.batch'];

const TRY_IT = '`kubectl -n kube-system create job test --image=pause --dry-run=server`';
const OR_IGNORE = 'or add CreateJob to kubeadm_ignore_preflight_errors';

function mayTake(snapshot: Snapshot, ...scopes: Scope[]): boolean {
  return [JOB, POD].some((creation) => scopes.every((scope) => takes(scope, snapshot, creation) !== false));
}

function quotaObjections({ name, hard, used, scopes }: Quota, defaults: readonly string[]): string[] {
  const labels = {
    NotTerminating: '',
    [defaults.some((each) => /\.(?:cpu|memory)$/.test(each)) ? 'NotBestEffort' : 'BestEffort']: '',
  };
  if (!selects(scopes, { labels })) return [];
  const full = COUNTS.filter((key) => key in hard && (used[key] ?? 0) >= hard[key]!);
  const demanded = Object.keys(hard).filter(
    (key) =>
      /^(?:(?:requests|limits)\.)?(?:cpu|memory)$/.test(key) &&
      !defaults.includes(key.includes('.') ? key : `requests.${key}`),
  );
  return [
    ...(full.length > 0 ? [`the ResourceQuota ${name} has used up its ${listWords(full)}`] : []),
    ...(demanded.length > 0
      ? [`the ResourceQuota ${name} demands ${listWords(demanded)}, for which no LimitRange has a default`]
      : []),
  ];
}

/** kubeadm skips the check where every node is cordoned, but not where the rest are tainted. */
function hasNoNode(nodes: readonly Node[], drained: string | undefined): boolean {
  const open = nodes.filter(({ name, cordoned }) => !cordoned && name !== drained);
  return (
    open.length > 0 &&
    !open.some((node) => node.ready && toleratesTaints({ requests: {}, tolerations: TOLERATIONS }, node))
  );
}

function certainObjections(snapshot: Snapshot, drained: string | undefined): string[] {
  const { quotas, systemDefaults = [], systemLabels, nodes } = snapshot;
  return [
    ...quotas.flatMap((quota) => quotaObjections(quota, systemDefaults)),
    ...(systemLabels?.['pod-security.kubernetes.io/enforce'] === 'restricted'
      ? ['kube-system enforces the restricted Pod Security level']
      : []),
    ...(hasNoNode(nodes, drained) ? ['every other node is NotReady or has a taint that it does not tolerate'] : []),
  ];
}

/** Their expressions are not evaluated. */
function policyFindings(snapshot: Snapshot): Finding[] {
  const policies = snapshot.policies.filter(({ name, scope }) =>
    snapshot.policyBindings.some((binding) => binding.policy === name && mayTake(snapshot, scope, binding.scope)),
  );
  if (policies.length === 0) return [];
  const late = policies.filter(({ failsClosed, parameters }) => failsClosed && parameters);
  const whileStarting = ` Just after an API server restarts, ${listWords(late.map(({ name }) => name))} denies everything, until the custom kind of its parameters is known.`;
  return [
    finding('kubeadm-job-refused', {
      severity: 'warning',
      message: `The ValidatingAdmissionPolicy ${listWords(policies.map(({ name }) => name))} can refuse the Job of kubeadm's health check, which has no labels, requests or limits.${late.length > 0 ? whileStarting : ''}`,
      remedy: `Try ${TRY_IT}. Exempt kube-system in the binding, ${OR_IGNORE}.`,
      subject: 'policy',
    }),
  ];
}

/** `drained` is the first control-plane node, where the run drains it. */
export function judgeJob({ snapshot }: Examined, after: Settings, drained: string | undefined): Partial<Report> {
  const severity = severityOfCheck(after, 'CreateJob');
  if (!severity) return {};
  const objections = certainObjections(snapshot, drained);
  const refused = finding('kubeadm-job-refused', {
    severity,
    message: `The Job of kubeadm's health check cannot run in kube-system: ${listWords(objections)}. ${AFTER_THE_DRAIN}`,
    remedy: `Change that, ${OR_IGNORE}.`,
  });
  const webhooks = snapshot.webhooks.filter(
    ({ validates, scope, backend }) => validates && backend?.ready !== 0 && mayTake(snapshot, scope),
  );
  const unasked = `Whether ${describeCallers(webhooks)} admits the Job of kubeadm's health check. Try ${TRY_IT}.`;
  return {
    findings: [...(objections.length > 0 ? [refused] : []), ...policyFindings(snapshot)],
    notChecked: webhooks.length > 0 ? [notChecked('kubeadm-not-checked', unasked)] : [],
  };
}
