import { z } from 'zod';

const labels = z.record(z.string(), z.string());
/** By resource name: CPU in thousandths, the rest in whole units. */
const amounts = z.record(z.string(), z.number());
const texts = z.array(z.string());
/** For each flag, a digest of its value. That of a secret is empty. */
const flags = z.record(z.string(), z.string());
const named = { namespace: z.string(), name: z.string() };
/** Kept only in the namespaces of the cluster's own components. */
const images = z.array(z.string()).optional();

export const requirement = z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() });

/** Every requirement must hold, so an empty list selects everything. */
const selector = z.array(requirement);

/** A node must meet one of the selectors. The key `metadata.name` stands for its name. */
const nodeTerms = z.array(selector);

export const podTerm = z.object({
  selector,
  topologyKey: z.string(),
  /** Absent for every namespace. */
  namespaces: z.array(z.string()).optional(),
});

export const taint = z.object({ key: z.string(), value: z.string().optional(), effect: z.string() });

/** What a pod asks of a node. Preferences are left out, because they never keep a pod waiting. */
export const needs = z.object({
  requests: amounts,
  nodeSelector: selector.optional(),
  nodeAffinity: nodeTerms.optional(),
  tolerations: z.array(taint.partial().extend({ operator: z.string().optional() })).optional(),
  hostPorts: z.array(z.string()).optional(),
  affinity: z.array(podTerm).optional(),
  antiAffinity: z.array(podTerm).optional(),
  spread: z
    .array(
      podTerm.extend({
        maxSkew: z.number(),
        honoursTaints: z.boolean(),
        ignoresAffinity: z.boolean().optional(),
        minDomains: z.number().optional(),
      }),
    )
    .optional(),
});

export const node = z.object({
  name: z.string(),
  uid: z.string().optional(),
  labels,
  taints: z.array(taint),
  ready: z.boolean(),
  cordoned: z.boolean(),
  /** Absent where the node reports nothing. */
  allocatable: amounts.optional(),
  kubeletVersion: z.string().optional(),
  /** Such as `containerd://2.0.6`. */
  runtime: z.string().optional(),
  architecture: z.string().optional(),
  osImage: z.string().optional(),
  kernelVersion: z.string().optional(),
  machineId: z.string().optional(),
  /** The conditions that hold and should not, such as `DiskPressure`. */
  pressures: texts.optional(),
  /** Its internal addresses. */
  addresses: texts.optional(),
  podRanges: texts.optional(),
  /** Whether it has kubeadm's annotation of the CRI socket. Absent where it has none of a kubelet's either. */
  namesSocket: z.boolean().optional(),
});

export const pod = z.object({
  ...named,
  node: z.string().optional(),
  labels,
  /** Its controller, such as `Deployment/web`. */
  owner: z.string().optional(),
  phase: z.string(),
  ready: z.boolean(),
  mirror: z.boolean().optional(),
  terminating: z.boolean().optional(),
  emptyDir: z.boolean().optional(),
  finalizers: z.array(z.string()).optional(),
  claims: z.array(z.string()).optional(),
  images,
  needs,
  /** Why a container does not run, such as `CrashLoopBackOff`. */
  waiting: z.string().optional(),
  /** Only of the control plane's static pods. */
  flags: flags.optional(),
});

export const budget = z.object({
  ...named,
  /** Absent selects nothing. */
  selector: selector.optional(),
  alwaysAllowsUnready: z.boolean(),
  /** Zero too while its controller has not seen the latest change. */
  disruptionsAllowed: z.number(),
  currentHealthy: z.number(),
  desiredHealthy: z.number(),
  expectedPods: z.number(),
});

export const workload = z.object({ ...named, kind: z.string(), desired: z.number(), ready: z.number(), images });

/** A claim whose volume only some nodes can reach. */
export const boundClaim = z.object({ ...named, nodeAffinity: nodeTerms });

/** A sign that an object is written through an API version that Kubernetes removes. */
export const apiWrite = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string().optional(),
  source: z.enum(['last-applied', 'managed-fields', 'stored', 'helm']),
  /** The field manager, or the Helm release. */
  by: z.string().optional(),
});

/** A deployed Helm release, or a well-known image. */
export const addon = z.object({
  namespace: z.string().optional(),
  /** Absent for a chart that kplan does not know. */
  project: z.string().optional(),
  version: z.string().optional(),
  release: z.string().optional(),
  chart: z.string().optional(),
  chartVersion: z.string().optional(),
  /** The chart's own constraint. */
  kubeVersion: z.string().optional(),
});

/** Who answers for a webhook or an aggregated API. Absent for one outside the cluster, and where that was not read. */
const backend = z.object({ ready: z.number(), pods: texts }).optional();
const rules = z.array(z.object({ apiGroups: texts, resources: texts, operations: texts }));

/** The requests that a webhook, a policy or its binding takes. */
export const scope = z.object({
  /** Absent for all. */
  rules: rules.optional(),
  excluded: rules.optional(),
  namespaces: selector,
  objects: selector,
  /** It has match conditions too, which kplan does not evaluate. */
  conditional: z.boolean().optional(),
});

export const webhook = z.object({
  name: z.string(),
  configuration: z.string(),
  validates: z.boolean(),
  failsClosed: z.boolean(),
  scope,
  service: z.object(named).optional(),
  backend,
});

export const aggregatedApi = z.object({ name: z.string(), available: z.boolean(), service: z.object(named), backend });

/** A ValidatingAdmissionPolicy. `parameters` is the kind of them, where that is a custom resource. */
export const policy = z.object({
  name: z.string(),
  failsClosed: z.boolean(),
  scope,
  parameters: z.string().optional(),
});

/** Only those that deny. */
export const policyBinding = z.object({ policy: z.string(), scope });

/** Of `kube-system`. */
export const quota = z.object({ name: z.string(), hard: amounts, used: amounts, scopes: selector });

/** A volume type or an annotation that Kubernetes drops, and the workload, pod or volume that has it. */
export const droppedField = z.object({ field: z.string(), user: z.string() });

export const kubeadmConfig = z.object({
  clusterName: z.string().optional(),
  dnsDomain: z.string().optional(),
  serviceSubnet: z.string().optional(),
  podSubnet: z.string().optional(),
  controlPlaneEndpoint: z.string().optional(),
  etcdEndpoints: texts,
  /** By kubeadm's name of the component, such as `apiServer`. */
  flags: z.record(z.string(), flags),
});

/** What one host answered to `--nodes`. */
export const host = z.object({
  name: z.string(),
  /** It then has none of the rest. */
  failure: z.object({ cause: z.enum(['unreachable', 'not-root']), message: z.string() }).optional(),
  /** Some of Ansible's facts. Absent where no module could run. */
  facts: z.record(z.string(), z.unknown()).optional(),
  moduleError: z.string().optional(),
  cgroupVersion: z.number().optional(),
  libc: z.string().optional(),
  /** The least and the most seconds by which its clock is ahead of the controller's. */
  clock: z.tuple([z.number(), z.number()]).optional(),
  /** The version of each. */
  programs: labels,
  /** In bytes, by what it is used for. */
  disks: z.record(z.string(), z.object({ mount: z.string(), size: z.number(), free: z.number() })),
  heldPackages: texts,
  /** What holds of it, in the words of data/runbook/probe.sh. */
  signs: texts,
  certificates: z.array(z.object({ path: z.string(), ends: z.iso.datetime(), subject: z.string() })),
  /** By path, the start of its SHA-256. */
  files: labels,
  etcd: z
    .object({ healthy: z.boolean(), members: texts, alarms: texts, size: z.number().optional(), quota: z.number() })
    .optional(),
});

export const requestedApi = z.object({ apiVersion: z.string(), resource: z.string() });

export const gap = z.object({
  part: z.enum([
    'identity',
    'version',
    'etcd',
    'metric',
    'nodes',
    'pods',
    'budgets',
    'workloads',
    'volumes',
    'objects',
    'helm',
    'addons',
    'conditions',
    'kubeadm',
    'admission',
    'backends',
  ]),
  /** What the account may not read, such as `pods`. */
  forbidden: z.string().optional(),
  /** Any other cause, as a whole sentence. */
  why: z.string().optional(),
  /** The part was looked at, but may not be whole. */
  partial: z.boolean().optional(),
});

export const header = z.object({
  /** ISO 8601. */
  takenAt: z.string().optional(),
  /** Of the `kube-system` namespace. */
  uid: z.string().optional(),
  serverVersion: z.string().optional(),
  etcdHealthy: z.boolean().optional(),
  /** The labels of `kube-system`, and the resources for which a LimitRange there has a default. */
  systemLabels: labels.optional(),
  systemDefaults: texts.optional(),
  /** Null where the ConfigMap holds no configuration that can be read. */
  kubeadmConfig: kubeadmConfig.nullable().optional(),
  /** The Corefile's plugins, and their options as `plugin option`. Null where the ConfigMap has no Corefile. */
  corefile: texts.nullable().optional(),
  /** The image tag of each Deployment that kubeadm takes for the cluster's DNS. */
  dnsVersions: texts.optional(),
  /** What the context's server presented. Another program's, where a gateway stands before the API server. */
  servingCertificate: z.object({ ends: z.iso.datetime(), isApiServer: z.boolean() }).optional(),
});

export const LISTS = {
  gaps: gap,
  nodes: node,
  pods: pod,
  budgets: budget,
  workloads: workload,
  boundClaims: boundClaim,
  apiWrites: apiWrite,
  requestedApis: requestedApi,
  addons: addon,
  webhooks: webhook,
  aggregatedApis: aggregatedApi,
  policies: policy,
  policyBindings: policyBinding,
  quotas: quota,
  droppedFields: droppedField,
  hosts: host,
};
