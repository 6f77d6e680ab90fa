import type { Json } from '../ansible/value.js';
import type { Architecture } from '../model/state.js';

/** Enough to find and order a release without loading it. */
export interface ReleaseRef {
  /** `v2.28.1`, `master`, or for a commit between tags its first 12 digits. */
  tag: string;
  /** `2.28`. */
  line: string;
  /** Orders the releases of a line: a tag's patch number, and a fraction more for a commit after that tag. */
  rank: number;
  released: boolean;
  commit: string;
  /** ISO 8601. */
  date: string;
}

/** The facts of one Kubespray tag or commit. No version here has a leading `v`. */
export interface Release extends ReleaseRef {
  defaultKubeVersion: string;
  minKubeVersion: string;
  /** Whether `kube_version` is spelled with a leading `v`. */
  leadingV: boolean;
  /** The version variables whose own value this release spells with a leading `v`. */
  leadingVVariables: string[];
  /** Accepted versions, oldest first. */
  kubeVersions: Record<Architecture, string[]>;
  /** By architecture and Kubernetes minor, the other downloads that would fail. */
  downloadProblems: Partial<Record<Architecture, Record<string, string[]>>>;
  ansible: { min: string; below?: string; requirements: string[] };
  /** By version variable, such as `calico_version`. */
  floors: Record<string, string>;
  /** How the playbook adds groups: not at all, by mapping old names, or also by deriving `k8s_cluster`. */
  grouping: 'none' | 'mapped' | 'derived';
  playbooks: { upgrade: string; facts?: string };
  /** Role defaults that are literals. */
  defaults: Record<string, Json>;
  /** Role `vars/`, which outrank the inventory. */
  roleVars: string[];
}

export interface Catalog {
  /** Oldest first. */
  readonly refs: readonly ReleaseRef[];
  /** The day of the newest commit that it holds, as YYYY-MM-DD. */
  readonly date: string;
  /** A tag (with or without `v`), a line (its newest released tag), `master` or a commit. */
  find(ref: string): ReleaseRef | undefined;
  /** Like `find`, but loads the release, and throws a `KplanError` that says what to do about an unknown one. */
  load(ref: string): Release;
}
