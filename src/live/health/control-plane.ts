import { oneOf, surely } from '../../ansible/reading.js';
import { finding, type Finding, notChecked, type Report } from '../../findings/finding.js';
import { controlPlaneOf } from '../../inventory/node-hosts.js';
import { groupBy } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import { CONTROL_PLANE_PROGRAMS } from '../seen-versions.js';
import { isControlPlaneNode } from '../seen.js';
import { controlPlaneProgram, type Pod, type Snapshot, wasRead } from '../snapshot/snapshot.js';
import type { Examined } from './examined.js';

/** One program on one machine. `fault` says why it does not serve. */
interface Instance {
  program: string;
  on: string;
  fault?: string;
}

export function staticPods({ pods }: Snapshot): Pod[] {
  return pods.filter(controlPlaneProgram);
}

/** Those that the inventory implies. A mirror pod keeps its last status when its node goes down. */
function staticInstances({ snapshot, nodeHosts, settings }: Examined, pods: readonly Pod[]): Instance[] {
  const nodes = controlPlaneOf(nodeHosts, settings, isControlPlaneNode);
  const absent = settings.variables.among(nodeHosts.unseenHosts, settings.hosts('kube_control_plane'));
  const hasEtcdPods =
    surely(settings.first('etcd_deployment_type'), oneOf('kubeadm')) ||
    pods.some((pod) => controlPlaneProgram(pod) === 'etcd');
  const faultOf = (program: string, on: string): string | undefined => {
    const own = pods.filter((pod) => pod.node === on && controlPlaneProgram(pod) === program);
    if (snapshot.nodes.find(({ name }) => name === on)?.ready === false) return 'its node is NotReady';
    return own.some(({ ready }) => ready) ? undefined : own[0] ? (own[0].waiting ?? 'not ready') : 'no pod';
  };
  return [...CONTROL_PLANE_PROGRAMS, ...(hasEtcdPods ? ['etcd'] : [])].flatMap((program) => [
    ...nodes.map(({ name }) => ({ program, on: name, fault: faultOf(program, name) })),
    ...absent.map((on) => ({ program, on, fault: 'no node' })),
  ]);
}

/** Where etcd is no pod, only the hosts can tell. */
function etcdInstances({ snapshot, settings }: Examined): Instance[] {
  const members = settings.variables.asSet(settings.hosts('etcd'));
  return snapshot.hosts
    .filter(({ name, etcd, failure }) => members.has(name) && (etcd ?? failure))
    .map(({ name, etcd }) => ({ program: 'etcd', on: name, fault: etcd?.healthy ? undefined : 'no answer' }));
}

function instancesOf(examined: Examined): Instance[] {
  const pods = staticPods(examined.snapshot);
  const found = pods.length > 0 ? staticInstances(examined, pods) : [];
  return found.some(({ program }) => program === 'etcd') ? found : [...found, ...etcdInstances(examined)];
}

function describeFaults(instances: readonly Instance[]): string {
  const groups = groupBy(instances, ({ program, fault }) => `${program} ${fault}`);
  return [...groups.values()]
    .map((group) => `${group[0].program} on ${listWords(group.map(({ on }) => on))} (${group[0].fault})`)
    .join('; ');
}

/** Every program that the inventory implies is there and ready. */
export function judgeControlPlane(examined: Examined): Partial<Report> {
  const { snapshot, isHalfDone } = examined;
  const faulty = instancesOf(examined).filter(({ fault }) => fault);
  const unseen = "The control plane's health: none of its static pods is among the pods that were read.";
  const down = finding('control-plane-not-ready', {
    severity: isHalfDone ? 'warning' : 'blocker',
    message: `Part of the control plane is down: ${describeFaults(faulty)}.`,
    remedy: isHalfDone
      ? 'The repeat of the run writes its manifests again. If it still fails then, read its log with `crictl logs`.'
      : 'Fix it first. On the node, read `crictl ps -a`, `crictl logs` and /etc/kubernetes/manifests, or `journalctl -u etcd`.',
  });
  return {
    findings: faulty.length > 0 ? [down] : [],
    notChecked:
      wasRead(snapshot, 'pods') && staticPods(snapshot).length === 0
        ? [notChecked('component-not-checked', unseen)]
        : [],
  };
}

/** The run takes the nodes out in order, and each comes back sound. So only a fault further down the list can hurt. */
export function missingSpares(examined: Examined, order: readonly string[]): Finding[] {
  const place = ({ on }: Instance): number => order.indexOf(on) >>> 0;
  const losses = [...groupBy(instancesOf(examined), ({ program }) => program)].flatMap(([program, group]) => {
    const all = group.toSorted((a, b) => place(a) - place(b));
    const needed = { etcd: Math.floor(all.length / 2) + 1, 'kube-apiserver': 1 }[program];
    // With so few, the outage is part of the cluster's design.
    if (needed === undefined || all.length - 1 < needed) return [];
    const next = all.find(
      (each, at) => !each.fault && at + all.slice(at + 1).filter(({ fault }) => !fault).length < needed,
    );
    return next ? `${next.on} out ${program === 'etcd' ? "loses etcd's quorum" : 'leaves no API server'}` : [];
  });
  if (losses.length === 0) return [];
  const message = `Taking ${losses.join(', and taking ')}.`;
  return [finding('control-plane-has-no-spare', { message, remedy: 'Bring the other members back before the run.' })];
}
