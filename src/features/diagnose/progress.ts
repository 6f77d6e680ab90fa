import { oneOf, surely } from '../../ansible/reading.js';
import { outcomeOf, standingFailure, type PlaybookLog } from '../../log/playbook-log.js';
import type { Result } from '../../schemas/common.js';
import type { diagnoseSchema } from '../../schemas/diagnose.js';
import type { Gathered } from './gather.js';
import { isInstall, isPast, type HostState } from './nodes.js';

export type Progress = Result<typeof diagnoseSchema>['etcd'];

const KUBEADM = /^kubeadm \| (?:Upgrade (?:first|other)|Initialize first)/i;
/** kubeadm's task is named only when it ends, so a run that is cut off in it ends with one of these. */
const BEFORE_KUBEADM = /Check api is up|Wait for master kube-apiserver|upgrade kubernetes cluster|^kubeadm \| Upgrade/i;

const AFTER_KUBEADM = /^(?:kubernetes\/(?:client|node-)|kubernetes-apps\/(?!kubelet-csr)|upgrade\/post)/;

/** The control-plane node on which kubeadm may still be at work, because the run lost sight of it there. */
export function hostInKubeadm(log: PlaybookLog): string | undefined {
  const isCutOff = outcomeOf(log) === 'unfinished';
  return [...log.hosts].find(([, trail]) => {
    const failure = standingFailure(trail);
    if (failure) return failure.isUnreachable && KUBEADM.test(failure.task.name);
    return (
      isCutOff && trail.last === log.lastTask && !trail.hasRunKubeadm && BEFORE_KUBEADM.test(trail.last?.name ?? '')
    );
  })?.[0];
}

/** kubeadm checks before it changes anything. */
function failedInsideKubeadm({ hosts }: PlaybookLog): boolean {
  return [...hosts.values()].some(({ failure, earlierFailure }) => {
    const first = [earlierFailure, failure].find((each) => each && KUBEADM.test(each.task.name));
    return (
      first &&
      !/Some fatal errors occurred|config\] FATAL|\[upgrade\/(?:version|health)\] FATAL|can not mix/.test(first.result)
    );
  });
}

/** In an excerpt, the task at which the first node failed says on which side of kubeadm it is. */
function progressInExcerpt(log: PlaybookLog, members: readonly HostState[]): Progress {
  if (log.stage !== undefined && !isPast(log, 'etcd')) return 'not-started';
  const { name = '', role = '' } = log.hosts.get(members[0]?.name ?? '')?.failure?.task ?? {};
  if (log.stage !== 'control-plane') return 'unknown';
  if (AFTER_KUBEADM.test(role)) return members.length > 1 ? 'partly' : 'done';
  return KUBEADM.test(name) || /^(?:upgrade\/pre|container-engine|kubernetes\/node$)/.test(role)
    ? 'not-started'
    : 'unknown';
}

export function controlPlaneProgress({ log }: Gathered, hosts: readonly HostState[]): Progress {
  if (log.playbook === 'other' || log.playbook === 'scale') return 'unknown';
  if (isInstall(log) && (isPast(log, 'control-plane') || outcomeOf(log) === 'finished')) return 'done';
  const members = hosts.filter(({ stage }) => stage === 'control-plane');
  const hasMoved = ({ name, isFinished, stage }: HostState): boolean =>
    (isFinished && stage === 'control-plane') || log.hosts.get(name)?.hasRunKubeadm === true;
  if (members.length > 0 && members.every(hasMoved)) return 'done';
  if (hosts.some(hasMoved) || failedInsideKubeadm(log)) return 'partly';
  if (hostInKubeadm(log) !== undefined || members.some(({ isOutside }) => isOutside)) return 'unknown';
  if (!log.hasStart) return progressInExcerpt(log, members);
  return members.length > 0 || !isPast(log, 'control-plane') ? 'not-started' : 'unknown';
}

export function etcdProgress({ log, run }: Gathered, controlPlane: Progress): Progress {
  if (run && surely(run.settings.first('etcd_deployment_type'), oneOf('kubeadm'))) return controlPlane;
  if (log.playbook === 'other' || log.playbook === 'scale' || log.stage === undefined) return 'unknown';
  if (log.stage === 'preparation') return 'not-started';
  const names = run?.settings.hasHosts ? run.settings.hosts('etcd') : [...log.hosts.keys()];
  const trails = names.flatMap((name) => log.hosts.get(name) ?? []);
  if (log.stage === 'etcd' || trails.some((trail) => standingFailure(trail)?.task.role === 'etcd'))
    return trails.some(({ etcd }) => etcd === 'replaced') ? 'partly' : log.hasStart ? 'not-started' : 'unknown';
  if (trails.length === 0) return 'unknown';
  if (!log.hasStart || trails.some(({ etcd }) => etcd)) return 'done';
  // The etcd role did not run: kubeadm keeps etcd, or tags left it out.
  return run || controlPlane === 'not-started' ? 'not-started' : 'unknown';
}
