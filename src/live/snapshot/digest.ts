import { flagsOfPod } from './kubeadm.js';
import { needsOf, nodeTermsOf, requirementsOf, roomTakenBy, unlessEmpty } from './needs.js';
import type {
  BudgetObject,
  Conditions,
  NodeObject,
  PodObject,
  PodSpec,
  Texts,
  VolumeObject,
  WorkloadObject,
} from './objects.js';
import { addQuantities } from './quantity.js';
import { type BoundClaim, type Budget, controlPlaneProgram, type Node, type Pod, type Workload } from './snapshot.js';

const COMPONENT_NAMESPACES = new Set(['kube-system', 'calico-system', 'cilium', 'kube-flannel', 'kube-ovn']);

function isReady(conditions: Conditions | undefined): boolean {
  return conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

function imagesOf(spec: PodSpec | undefined, namespace: string): string[] | undefined {
  return COMPONENT_NAMESPACES.has(namespace) ? spec?.containers?.flatMap(({ image }) => image ?? []) : undefined;
}

/** `v1.31.4+build` gives `1.31.4`. */
export function plainVersion(text: string | undefined): string | undefined {
  return /^v?(\d+\.\d+(?:\.\d+)?)/.exec(text ?? '')?.[1];
}

const PRESSURE = /^(?:Disk|Memory|PID)Pressure$|^NetworkUnavailable$/;

function namesSocket(annotations: Texts = {}): boolean | undefined {
  if ('kubeadm.alpha.kubernetes.io/cri-socket' in annotations) return true;
  return 'volumes.kubernetes.io/controller-managed-attach-detach' in annotations ? false : undefined;
}

export function digestNode({ metadata, spec, status }: NodeObject): Node {
  const info = status?.nodeInfo ?? {};
  const allocatable = status?.allocatable ?? status?.capacity;
  return {
    name: metadata.name,
    uid: metadata.uid,
    labels: metadata.labels ?? {},
    taints: (spec?.taints ?? []).map(({ key, value, effect }) => ({ key, value, effect })),
    ready: isReady(status?.conditions),
    cordoned: spec?.unschedulable === true,
    allocatable: allocatable && addQuantities({}, allocatable),
    kubeletVersion: plainVersion(info.kubeletVersion),
    runtime: info.containerRuntimeVersion || undefined,
    architecture: info.architecture || metadata.labels?.['kubernetes.io/arch'],
    osImage: info.osImage || undefined,
    kernelVersion: info.kernelVersion || undefined,
    machineId: info.machineID || undefined,
    pressures: unlessEmpty(
      status?.conditions?.filter((each) => each.status === 'True' && PRESSURE.test(each.type)).map(({ type }) => type),
    ),
    addresses: unlessEmpty(
      status?.addresses?.filter(({ type }) => type === 'InternalIP').map(({ address }) => address),
    ),
    podRanges: spec?.podCIDRs,
    namesSocket: namesSocket(metadata.annotations),
  };
}

/** A Deployment names its ReplicaSets after itself and the hash, so they need not be read. */
function ownerOf({ ownerReferences, labels }: PodObject['metadata']): string | undefined {
  const owner = ownerReferences?.find((reference) => reference.controller);
  if (!owner) return undefined;
  const suffix = `-${labels?.['pod-template-hash']}`;
  return owner.kind === 'ReplicaSet' && owner.name.endsWith(suffix)
    ? `Deployment/${owner.name.slice(0, -suffix.length)}`
    : `${owner.kind}/${owner.name}`;
}

export function digestPod({ metadata, spec = {}, status }: PodObject): Pod {
  const { name, namespace = 'default' } = metadata;
  const owner = ownerOf(metadata);
  const claims = spec.volumes
    ?.map((volume) => volume.persistentVolumeClaim?.claimName)
    .filter((claim) => claim !== undefined);
  const pod: Pod = {
    namespace,
    name,
    node: spec.nodeName,
    labels: metadata.labels ?? {},
    owner,
    phase: status?.phase ?? 'Unknown',
    ready: isReady(status?.conditions),
    mirror: metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined || undefined,
    terminating: Boolean(metadata.deletionTimestamp) || undefined,
    emptyDir: spec.volumes?.some((volume) => volume.emptyDir) || undefined,
    finalizers: metadata.finalizers,
    claims: claims?.length ? claims : undefined,
    images: imagesOf(spec, namespace),
    needs:
      owner === undefined || owner.startsWith('DaemonSet/')
        ? roomTakenBy(spec)
        : needsOf(spec, namespace, metadata.labels),
  };
  if (namespace !== 'kube-system') return pod;
  const waiting = status?.containerStatuses?.find(({ state }) => state?.waiting)?.state?.waiting?.reason;
  return { ...pod, waiting, flags: controlPlaneProgram(pod) ? flagsOfPod(spec) : undefined };
}

export function digestBudget({ metadata, spec, status = {} }: BudgetObject): Budget {
  const stale = (status.observedGeneration ?? Infinity) < (metadata.generation ?? 0);
  return {
    namespace: metadata.namespace ?? 'default',
    name: metadata.name,
    selector: spec?.selector ? requirementsOf(spec.selector) : undefined,
    alwaysAllowsUnready: spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow',
    disruptionsAllowed: stale ? 0 : (status.disruptionsAllowed ?? 0),
    currentHealthy: status.currentHealthy ?? 0,
    desiredHealthy: status.desiredHealthy ?? 0,
    expectedPods: status.expectedPods ?? 0,
  };
}

export function digestWorkload({ metadata, spec, status = {} }: WorkloadObject, kind: string): Workload {
  const [desired, ready] =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.numberReady]
      : [spec?.replicas ?? 1, status.readyReplicas];
  const { name, namespace = 'default' } = metadata;
  return {
    namespace,
    name,
    kind,
    desired: desired ?? 0,
    ready: ready ?? 0,
    images: imagesOf(spec?.template?.spec, namespace),
  };
}

export function digestVolume({ spec }: VolumeObject): BoundClaim[] {
  const required = spec?.nodeAffinity?.required;
  if (!spec?.claimRef || !required) return [];
  return [{ namespace: spec.claimRef.namespace, name: spec.claimRef.name, nodeAffinity: nodeTermsOf(required) }];
}
