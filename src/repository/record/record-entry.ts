import type { State } from '../../model/state.js';

/** `set` is no run: the operator said what the cluster runs. */
export const HISTORY_KINDS = ['upgrade', 'settings', 'set'] as const;
/** `stated` is the operator's word. */
export const HISTORY_BASES = ['verified', 'stated'] as const;

/** Those of one kind are renewed in one way. */
export const CERTIFICATE_KINDS = ['authority', 'control-plane', 'etcd', 'kubelet'] as const;
export type CertificateKind = (typeof CERTIFICATE_KINDS)[number];

/** One change of a cluster's record. */
export interface HistoryEntry extends State {
  /** When the run ended, as ISO 8601 with an offset. */
  at: string;
  kind: (typeof HISTORY_KINDS)[number];
  basis: (typeof HISTORY_BASES)[number];
  from?: State;
  minutes?: number;
  note?: string;
}

export interface Prepared extends State {
  kind: 'upgrade' | 'settings';
  /** A shared pin moved for another cluster. The run's own plan may still take it further than this state. */
  waiting?: true;
}

/**
 * Which inventory ran. It names git's objects and not a commit, because a squash or a rebase keeps those. Paths are from
 * the repository's root. What git ignores is no part of it.
 */
export interface RecordedInventory {
  /** What `-i` got. Absent where git does not hold that. */
  sources?: string[];
  /** What `-e` got from the repository's own files: `@path`, or one variable as JSON, with stars for a secret. */
  extraVars?: string[];
  /** For each file or folder that Ansible reads, such as `tree:ID`. `none` where its id would tell of a secret. */
  objects: Record<string, string>;
  /** For those that the main branch did not have yet, and that may never reach it: what it had, or `none`. */
  bases?: Record<string, string>;
  /** How each file below those differed: `removed`, an object, `masked:ID` or the changed lines. */
  edits?: Record<string, string>;
}

/** What a cluster last ran. */
export interface RecordEntry extends State {
  /** Kubespray's commit. */
  commit?: string;
  /** Of the cluster's `kube-system` namespace. */
  uid?: string;
  /** The component pins that it ran with, by variable. Absent where they are not known. */
  componentPins?: Record<string, string>;
  /** The few settings that later runs are compared with. Absent where they are not known. */
  settings?: Record<string, string>;
  /** Absent where it is not known, as in a record of version 1 or 2. */
  inventory?: RecordedInventory;
  /** When the first certificate of each kind expires, in ISO 8601, as `verify` last saw it. */
  certificates?: Partial<Record<CertificateKind, string>>;
  /** The run that `apply` prepared from this state. */
  prepared?: Prepared;
  /** In the order in which it was recorded. */
  history?: HistoryEntry[];
}
