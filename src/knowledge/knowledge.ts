import type { ComponentKind } from '../catalog/components.js';
import type { Catalog, Release } from '../catalog/release.js';
import type { Cache } from '../model/cache.js';
import { daysBetween } from '../model/time/periods.js';
import { compareVersions, minorOf } from '../model/version.js';
import type { Hazard } from './hazard-schema.js';
import type { Projects } from './projects.js';

/** Names by the first Kubernetes minor that refuses them. */
export type ByMinor = Record<string, string[]>;

export interface KubernetesOptions {
  /** The minors whose own binaries were asked. The lists for the others come from release notes, and have gaps. */
  probed: string[];
  gates: { removed: ByMinor; lockedOn: ByMinor; lockedOff: ByMinor };
  flags: Record<string, ByMinor>;
}

export interface OperatingSystem {
  name: string;
  /** Captures the release from a node's `osImage`. */
  pattern: string;
  /** The newest release that each Kubespray line was the first to leave out of its README. */
  droppedBy: Record<string, string>;
  /** The last release with a glibc before 2.34. */
  oldGlibc: string;
  /** The last release that boots with cgroup v1 unless told otherwise. */
  cgroupV1: string;
  /** The last release whose Python is too old for newer Ansible to manage packages. */
  oldPython?: string;
}

export interface NodeKnowledge {
  systems: OperatingSystem[];
  /** A rough size of each component on a node, packed and unpacked together, by its variable. */
  megabytes: Record<string, { files?: number; images?: number; controlPlaneImages?: number }>;
  /** Versions of containerd, Linux and Kubernetes from which each limit holds. */
  limits: Record<
    | 'containerdNeedsGlibc'
    | 'containerdGlibc'
    | 'oldestKernel'
    | 'kernelOnlyWarns'
    | 'joinChecksKernel'
    | 'upgradeChecksKernel'
    | 'refusesCgroupV1',
    string
  >;
}

export type ReleaseTrait =
  | 'collectionHasRequirements'
  | 'collectionNeedsDistlib'
  | 'pinsMarkupSafe'
  | 'cachesFactsForADay'
  | 'leavesVersionsUntested'
  | 'needsNewPython'
  | 'needsNewGlibc';

export interface KubesprayKnowledge {
  /** The newest line whose release notes and changes were gone through. */
  curatedThrough: string;
  /** The first release with each trait that its tables do not show. */
  since: Record<ReleaseTrait, string>;
  /** Patterns of the variables that steer a run, and leave nothing on a node. */
  runSettings: string[];
  /** Variables that take another type than that of their default too. */
  severalTypes: string[];
  /** The start of git's id for each ansible.cfg that upstream has shipped. */
  ansibleConfigs: string[];
  /** Patterns of the variables that say where downloads come from, and the hosts that they name by default. */
  downloads: {
    variables: string[];
    publicHosts: string[];
    /** What a role, or a file that is downloaded, fetches in its turn. */
    notCovered: { role?: string; download?: string; what: string }[];
  };
}

export interface AnsibleSettings {
  /** The environment variable of each `section.key` of ansible.cfg. */
  variables: Record<string, string>;
  /** The variables that hold paths. */
  paths: string[];
}

/** All that kplan knows apart from the user's files: the catalog and `data/`. */
export interface Knowledge {
  catalog: Catalog;
  ansibleSettings: AnsibleSettings;
  /** In display order. */
  components: ComponentKind[];
  /** Patterns for the variables of a feature, and for the values of the variable that switches it on. */
  features: { names: string; variable: string; values: string }[];
  hazards: Hazard[];
  kubespray: KubesprayKnowledge;
  kubernetesOptions: KubernetesOptions;
  kubernetesReleases: Record<string, { released: string; endOfLife: string } | undefined>;
  nodes: NodeKnowledge;
  projects: Projects;
  /** For what depends on releases alone, which the clusters of a fleet share. */
  cache: Cache;
}

/** The day, as YYYY-MM-DD, on which a version's minor gets its last patch. Undefined for a minor that is not listed. */
export function endOfLife(
  { kubernetesReleases }: Pick<Knowledge, 'kubernetesReleases'>,
  kubeVersion: string,
): string | undefined {
  return kubernetesReleases[minorOf(kubeVersion)]?.endOfLife;
}

/** 0 up to its last day, and undefined for a minor that is not listed. */
export function daysPastEndOfLife(
  knowledge: Pick<Knowledge, 'kubernetesReleases'>,
  kubeVersion: string,
  today: string,
): number | undefined {
  const day = endOfLife(knowledge, kubeVersion);
  return day === undefined ? undefined : Math.max(0, daysBetween(day, today));
}

/** Whether a release is that tag or a later one. */
export function isFromTag({ line, rank }: Release, tag: string): boolean {
  return compareVersions(`${line}.${Math.max(Math.floor(rank), 0)}`, tag) >= 0;
}

export function hasTrait({ kubespray }: Knowledge, release: Release, trait: ReleaseTrait): boolean {
  return isFromTag(release, kubespray.since[trait]);
}
