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
