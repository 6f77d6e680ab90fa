import type { Release } from '../catalog/release.js';
import type { Edit } from '../edit/change.js';
import type { Finding, Report } from '../findings/finding.js';
import type { FileTree } from '../model/file-tree.js';
import type { State } from '../model/state.js';
import type { ClusterView } from '../repository/cluster.js';
import type { Settings } from './settings.js';

/** A component's version on a cluster: null where it could not be determined. */
export interface Component {
  /** Such as `CoreDNS`. */
  name: string;
  /** Such as `coredns_version`. */
  variable: string;
  version: string | null;
  pinned: boolean;
}

export interface ComponentChange {
  name: string;
  variable: string;
  from: string | null;
  to: string | null;
  pinned: boolean;
}

/** A cluster as it runs, or as it will once a run is done. */
export interface Running extends State {
  settings: Settings;
  components: Component[];
}

export interface PlaybookCommand {
  /** Kubespray's folder from the working folder; `.` for a collection or an image, `$KUBESPRAY_DIR` without a pin. */
  cwd: string;
  /** Its paths are right from `cwd`. */
  argv: string[];
}

export interface Run extends State {
  kind: 'upgrade' | 'settings';
  pending: boolean;
  release: Release;
  before: Running;
  /** On the inventory as this run's edits leave it. */
  after: Running;
  /** The files as this run's edits leave them. */
  tree: FileTree;
  command: PlaybookCommand;
  /** Arguments that a hazard needs for this run alone. They are part of `command`. */
  oneTimeArgs: string[];
  findings: Finding[];
  edits: Edit[];
  components: ComponentChange[];
  /** Undefined without hosts. */
  drains?: number;
}

/** Where one half of the start came from. */
export interface Origin {
  source: 'flag' | 'record' | 'repository' | 'default';
  /** Such as "submodule kubespray, assumed". */
  description: string;
}

export interface Start extends Running {
  /** `assumed` unless flags or the record gave both halves. */
  basis: 'given' | 'recorded' | 'assumed';
  tagOrigin: Origin;
  kubeVersionOrigin: Origin;
}

/** What `--to-tag`, `--to` and `--patch` say. */
export interface Target {
  tag?: string;
  kubeVersion?: string;
  patch?: boolean;
}

/** The report holds what belongs to no run. Waivers are applied. */
export interface Plan extends Report {
  /** The work tree's. */
  view: ClusterView;
  start: Start;
  to: State;
  /** A pending run comes first. */
  runs: Run[];
}
