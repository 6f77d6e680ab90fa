import type { z } from 'zod';
import type * as schema from './schema.js';

export type Requirement = z.infer<typeof schema.requirement>;
export type PodTerm = z.infer<typeof schema.podTerm>;
export type Taint = z.infer<typeof schema.taint>;
export type Needs = z.infer<typeof schema.needs>;
export type Node = z.infer<typeof schema.node>;
export type Pod = z.infer<typeof schema.pod>;
export type Budget = z.infer<typeof schema.budget>;
export type Workload = z.infer<typeof schema.workload>;
export type BoundClaim = z.infer<typeof schema.boundClaim>;
export type ApiWrite = z.infer<typeof schema.apiWrite>;
export type RequestedApi = z.infer<typeof schema.requestedApi>;
export type SnapshotAddon = z.infer<typeof schema.addon>;
export type Scope = z.infer<typeof schema.scope>;
export type Webhook = z.infer<typeof schema.webhook>;
export type AggregatedApi = z.infer<typeof schema.aggregatedApi>;
export type Policy = z.infer<typeof schema.policy>;
export type PolicyBinding = z.infer<typeof schema.policyBinding>;
export type Quota = z.infer<typeof schema.quota>;
export type KubeadmConfig = z.infer<typeof schema.kubeadmConfig>;
export type ProbedHost = z.infer<typeof schema.host>;
export type Gap = z.infer<typeof schema.gap>;

export type Lists = { [Name in keyof typeof schema.LISTS]: z.infer<(typeof schema.LISTS)[Name]>[] };

/** What the checks need of a cluster. Every field is picked by name, so nothing secret comes along. */
export type Snapshot = z.infer<typeof schema.header> & Lists;

export function emptyLists(): Lists {
  return {
    gaps: [],
    nodes: [],
    pods: [],
    budgets: [],
    workloads: [],
    boundClaims: [],
    apiWrites: [],
    requestedApis: [],
    addons: [],
    webhooks: [],
    aggregatedApis: [],
    policies: [],
    policyBindings: [],
    quotas: [],
    droppedFields: [],
    hosts: [],
  };
}

/** Whether anything may be concluded from a part, such as that there are no budgets. */
export function wasRead(snapshot: Snapshot, part: Gap['part']): boolean {
  return !snapshot.gaps.some((gap) => gap.part === part && !gap.partial);
}

export function qualifiedName({ namespace, name }: { namespace?: string; name?: string }): string {
  return [namespace, name].filter(Boolean).join('/');
}

export function hasFinished(pod: Pod): boolean {
  return pod.phase === 'Succeeded' || pod.phase === 'Failed';
}

const CONTROL_PLANE_PROGRAM = /(?:^|\/)(kube-(?:apiserver|controller-manager|scheduler)|etcd)(?:-\w+64)?(?:[:@]|$)/;

/** Which of kubeadm's static pods it is, such as `kube-scheduler`. */
export function controlPlaneProgram({ namespace, mirror, owner, images = [], labels }: Pod): string | undefined {
  if (namespace !== 'kube-system' || (owner && !mirror && !owner.startsWith('Node/'))) return undefined;
  return [...images, labels.component ?? ''].map((name) => CONTROL_PLANE_PROGRAM.exec(name)?.[1]).find(Boolean);
}

/** A pod by its workload, which is what a person would change. */
export function workloadOf(pod: Pod): string {
  return pod.owner ? pod.owner.replace('/', ` ${pod.namespace}/`) : qualifiedName(pod);
}
