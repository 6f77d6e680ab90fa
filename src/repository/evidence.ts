import type { FactsOf, HostFacts } from './node-facts.js';

/** What is known of a cluster apart from its files. It is gathered before the plan is made. */
export interface Evidence {
  /** From `--facts`. */
  factsOf?: FactsOf;
  /** From a snapshot, or from the cluster itself. */
  seen?: Seen;
}

export interface Seen {
  /** Of the cluster's `kube-system` namespace. */
  uid?: string;
  nodes: SeenNode[];
  /** Of the API servers, the controller managers and the schedulers. */
  controlPlane: SeenVersion[];
  addons: SeenAddon[];
  /** Why some add-ons may be missing. */
  addonGaps: string[];
  /** What the hosts answered to `--nodes`, by their names in the inventory. */
  hosts: ReadonlyMap<string, SeenHost>;
}

export interface SeenHost extends Pick<NodeSystem, 'cgroupVersion' | 'libc' | 'signs'> {
  facts?: HostFacts;
  /** By path, the start of a file's SHA-256. */
  files: Record<string, string>;
}

/** What runs on one machine. Whatever no source tells is absent. */
export interface NodeSystem {
  /** As a kubelet spells it. */
  osImage?: string;
  kernelVersion?: string;
  /** As Kubernetes spells it. */
  architecture?: string;
  /** As `container_manager` spells it. */
  runtime?: string;
  kubeletVersion?: string;
  /** Its kernel's command line asks for cgroup v1. */
  forcesCgroupV1?: boolean;
  cgroupVersion?: number;
  /** The version of its glibc. */
  libc?: string;
  /** What holds of it, among the things that hazards ask of a node. */
  signs?: readonly string[];
}

export interface SeenNode extends NodeSystem {
  name: string;
  /** By kubeadm's label. */
  isControlPlane: boolean;
}

/** A version, and where it was seen. */
export interface SeenVersion {
  version: string;
  /** Such as `the kubelet`. */
  what: string;
  /** A node, where there is one. */
  on?: string;
}

export interface SeenAddon {
  /** Absent for a chart that kplan does not know. */
  project?: string;
  version?: string;
  /** Absent where it was seen by its image. */
  chart?: SeenChart;
}

export interface SeenChart {
  /** The Helm release, with its namespace. */
  release: string;
  /** With its version. */
  name: string;
  /** Its `kubeVersion`, and whether that admits a version. The answer is undefined where it cannot be read. */
  constraint?: string;
  allows: (kubeVersion: string) => boolean | undefined;
}
