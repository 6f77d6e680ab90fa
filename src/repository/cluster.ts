import type { Definition } from '../ansible/definition.js';
import type { InventoryRequest } from '../ansible/inventory-request.js';
import type { Release } from '../catalog/release.js';
import type { Report } from '../findings/finding.js';
import type { FileTree } from '../model/file-tree.js';
import type { Architecture } from '../model/state.js';
import type { Span } from '../model/text.js';
import type { AnsibleConfig } from './ansible-config.js';
import type { Moment } from './config/typed-values.js';
import type { RecordEntry } from './record/record-entry.js';

/** A cluster, from kplan.yaml, ansible.cfg, discovery or `-i`. Paths are the file tree's. */
export interface Cluster {
  /** The same from every working folder, because the record is keyed by it. */
  name: string;
  /** What `-i` gets on the playbook command. Empty for a plan without an inventory. */
  inventory: string[];
  /** What `-e` gets, from kplan.yaml and then the command line. */
  extraVars: string[];
  ansibleArgs: string[];
  architectures?: Architecture[];
  /** The nodes' operating system, spelled as a kubelet would. */
  os?: string;
  /** From kplan.yaml, as `--to-tag` and `--to` would say it. */
  target?: { tag?: string; kubeVersion?: string };
  context?: string;
  owner?: string;
  wave?: number;
  /** Its own maintenance windows, which replace the fleet's. */
  windows?: Window[];
  /** The zone of its windows, where that is not the fleet's. */
  timezone?: string;
  /** Its own estimate, else the fleet's. */
  duration?: DurationEstimate & { isOwn?: boolean };
  /** What is installed apart from Kubespray: the fleet's list, and its own. */
  addons?: Addon[];
  /** When its next run takes place, in its own zone. */
  nextRun?: Moment;
  /** Its own lead time in minutes, which replaces the fleet's. */
  notice?: number;
  /** Its own, which hold beside the fleet's. */
  freezes?: Freeze[];
  /** The cluster that it is a rebuild of, for as long as both exist. */
  replaces?: string;
}

export interface Addon {
  /** As typed. */
  name: string;
  version: string;
  file?: string;
  line?: number;
}

/** A place where a repository names its Kubespray release. */
export interface Pin {
  /** `clone` is a script's `git clone` or download of a tag. */
  kind: 'submodule' | 'checkout' | 'vendored' | 'galaxy' | 'image' | 'clone' | 'config';
  /** The tag, branch or commit, as written. */
  ref: string;
  /** Equal for the clusters that share this pin. */
  id: string;
  /** Such as "submodule kubespray". */
  description: string;
  file: string;
  line?: number;
  /** The characters of `ref` in `file`, for a pin that is text; with an image's digest, where one follows. */
  written?: Span;
  /** Where its file names the download again, as in `tar xf v2.29.1.tar.gz`: the characters after any `v`. */
  repeats?: Span[];
  /** Kubespray's own folder, for a submodule or a checkout. */
  folder?: string;
  /** The image's name without its tag. */
  image?: string;
  /** Whether a submodule's files are there. */
  checkedOut?: boolean;
  /** It has commits of its own on top of upstream's, so it moves by a merge. */
  fork?: boolean;
  /** git's id for the ansible.cfg of a copy. */
  configId?: string;
}

/** A cluster as one work tree or commit has it. The report says what was odd about finding it. */
export interface ClusterView extends Report {
  cluster: Cluster;
  tree: FileTree;
  inventory: InventoryRequest;
  /** Every place that names the release; a run moves them all. */
  pins: Pin[];
  /** What the pins agree on. */
  release?: Release;
  /** Where kplan.yaml gives it a pin of its own: the pins of other clusters that this outranks, and what they agree on. */
  outranked?: { pins: Pin[]; release?: Release };
  /** Why there is no `release` although there are pins: they disagree, or name something unknown. */
  pinProblem?: string;
  pinsDisagree?: boolean;
  /** Why the Kubernetes version cannot be told: playbook commands disagree. */
  versionProblem?: string;
  /** Why the release's default may not apply where the inventory sets no version. */
  versionDoubt?: string;
  /** Every place where a playbook command passes `kube_version`. They agree, and a run must edit them all. */
  commandVersions?: Definition[];
  /** How the repository's own playbook commands log in and open the vault. */
  accessArgs?: string[];
  ansibleConfig?: AnsibleConfig;
  /** For a cluster with no record: the entries that no cluster is called by, if there are any. */
  stray?: { file: string; entries: ReadonlyMap<string, RecordEntry> };

  /** The releases that its README and other notes name. */
  findReleaseHints?: () => ReleaseHint[];
  /** The repository's own files that hold one of these names. */
  findWords?: (words: readonly string[]) => { file: string; line: number }[];
  /** Whether the repository's own playbooks, roles or scripts name a variable. */
  isOwnWord?: (word: string) => boolean;
}

/** The inventory that a cluster's record says it last ran. */
export type RanInventory =
  /** The present view itself, where nothing has changed since. */
  | { status: 'found'; view: ClusterView }
  | { status: 'not-noted'; isInGit: boolean }
  /** These paths have changed since, and this clone lacks what they held. */
  | { status: 'lost'; paths: string[]; isShallow: boolean };

/** With those that its own outranks, whose folders still hold Kubespray's history. */
export function allPinsOf({ pins, outranked }: ClusterView): Pin[] {
  return [...pins, ...(outranked?.pins ?? [])];
}

/** A Kubespray tag or line that a note names. */
export interface ReleaseHint {
  name: string;
  place: string;
}

export function existsIn(tree: FileTree, { inventory }: Cluster): boolean {
  return inventory.every((source) => tree.kind(source) !== 'missing');
}

/** A time of the week in which runs may take place. */
export interface Window {
  /** The days on which it starts: 1 is Monday and 7 is Sunday. */
  days: number[];
  /** Minutes after midnight. An `end` that is not after `start` lies on the next day. */
  start: number;
  end: number;
  timezone?: string;
}

/** Both days are included, as YYYY-MM-DD. */
export interface Freeze {
  from: string;
  to: string;
  reason?: string;
}

/** In minutes: a run takes `perRun`, where that is set, and else `base` and `perBatch` for each batch of nodes. */
export interface DurationEstimate {
  perRun?: number;
  base?: number;
  perBatch?: number;
}

export function sharesPin(a: ClusterView, b: ClusterView): boolean {
  return a.pins.some((pin) => b.pins.some(({ id }) => id === pin.id));
}
