import type { Requirement, Taint } from './snapshot.js';

// The fields of Kubernetes' own objects that kplan reads.

export type Texts = Record<string, string>;

export interface ManagedFields {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: string;
  subresource?: string;
}

export interface KubeObject<Spec = unknown, Status = unknown> {
  apiVersion?: string;
  kind?: string;
  metadata: {
    name: string;
    namespace?: string;
    uid?: string;
    generation?: number;
    deletionTimestamp?: string;
    labels?: Texts;
    annotations?: Texts;
    finalizers?: string[];
    ownerReferences?: { kind: string; name: string; controller?: boolean }[];
    managedFields?: ManagedFields[];
  };
  spec?: Spec;
  status?: Status;
  data?: Texts;
}

export interface LabelSelector {
  matchLabels?: Texts;
  matchExpressions?: Requirement[];
}

export interface NodeSelector {
  nodeSelectorTerms?: { matchExpressions?: Requirement[]; matchFields?: Requirement[] }[];
}

export interface AffinityTerm {
  labelSelector?: LabelSelector;
  topologyKey: string;
  namespaces?: string[];
  namespaceSelector?: LabelSelector;
}

export interface Container {
  image?: string;
  command?: string[];
  args?: string[];
  restartPolicy?: string;
  resources?: { requests?: Texts };
  ports?: { hostPort?: number; protocol?: string }[];
}

type Hard<Rule> = { requiredDuringSchedulingIgnoredDuringExecution?: Rule };

export interface PodSpec {
  nodeName?: string;
  containers?: Container[];
  initContainers?: Container[];
  overhead?: Texts;
  resources?: { requests?: Texts };
  nodeSelector?: Texts;
  tolerations?: (Partial<Taint> & { operator?: string })[];
  affinity?: {
    nodeAffinity?: Hard<NodeSelector>;
    podAffinity?: Hard<AffinityTerm[]>;
    podAntiAffinity?: Hard<AffinityTerm[]>;
  };
  topologySpreadConstraints?: (AffinityTerm & {
    maxSkew: number;
    whenUnsatisfiable?: string;
    nodeTaintsPolicy?: string;
    nodeAffinityPolicy?: string;
    minDomains?: number;
    matchLabelKeys?: string[];
  })[];
  volumes?: { emptyDir?: object; persistentVolumeClaim?: { claimName: string } }[];
}

export type Conditions = { type: string; status: string }[];

export type PodObject = KubeObject<
  PodSpec,
  { phase?: string; conditions?: Conditions; containerStatuses?: { state?: { waiting?: { reason?: string } } }[] }
>;

export type NodeObject = KubeObject<
  { unschedulable?: boolean; taints?: Taint[]; podCIDRs?: string[] },
  {
    conditions?: Conditions;
    allocatable?: Texts;
    capacity?: Texts;
    nodeInfo?: Texts;
    addresses?: { type: string; address: string }[];
  }
>;

type Counts = Record<string, number | undefined>;

export type BudgetObject = KubeObject<{ selector?: LabelSelector; unhealthyPodEvictionPolicy?: string }, Counts>;

export type WorkloadObject = KubeObject<
  { replicas?: number; template?: { metadata?: { annotations?: Texts }; spec?: PodSpec } },
  Counts
>;

export type VolumeObject = KubeObject<{
  claimRef?: { namespace: string; name: string };
  nodeAffinity?: { required?: NodeSelector };
}>;
