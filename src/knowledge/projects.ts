import type { KplanError } from '../model/errors.js';

// What is published about the projects that a cluster is made of. A project goes by its lower-case name, such as
// `cri-o`. Versions have no leading `v`, and dates are YYYY-MM-DD.

export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'unknown'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** From `introduced`, or from the first release, up to and without `fixed`. Without `fixed` it has no end. */
export interface AffectedRange {
  introduced?: string;
  fixed?: string;
  /** Ends a range that has no `fixed`, where the source names only the last affected version. */
  lastAffected?: string;
}

export interface Advisory {
  /** Its CVE, where it has one. */
  id: string;
  aliases: string[];
  severity: Severity;
  /** In ascending order, with no overlap. */
  ranges: AffectedRange[];
  url: string;
  published?: string;
  /** It cannot apply to a cluster that Kubespray builds, such as "Windows nodes only". */
  setAside?: string;
  /** What a cluster must use to be exposed, such as "the admission webhook". */
  needs?: string;
}

export interface Vulnerabilities {
  /** The day of the newest change in its source. */
  asOf: string;
  /** A project that is listed was looked up, even if it has none. */
  projects: Record<string, Advisory[]>;
}

export interface EndOfLifeDates {
  asOf: string;
  /** By project or operating system, then by release cycle such as `1.7`. Null while no date is announced. */
  projects: Record<string, Record<string, string | null>>;
  /** By project, the cycles that have ended on a day that is not known. Their date is a day by which they had. */
  undated?: Record<string, string[]>;
}

/** The Kubernetes minors that some versions of a project go with. */
export interface KubernetesRange {
  /** A minor such as `1.15`, which stands for its patches from `since` on. A later row of that minor replaces it. */
  version: string;
  since?: string;
  min?: string;
  max?: string;
  /** `min` is only where the project's table begins. An older Kubernetes does not leave the range. */
  noFloor?: true;
  /** Leaving a `tested` range is a warning. The project refuses or breaks outside a `required` one. */
  kind: 'tested' | 'required';
  url: string;
}

export interface SupportedRanges {
  asOf: string;
  projects: Record<string, KubernetesRange[]>;
}

/** How the projects are recognised. */
export interface ProjectNames {
  /** `image` is a pattern for how its main image's repository ends. */
  addons: { project: string; charts: string[]; image: string }[];
  otherNames: Record<string, string>;
  /** Each pattern captures the release from a node's `osImage`. */
  systems: { project: string; pattern: string }[];
}

/** How an inventory turns on what advisories need. A pattern is looked for in lines of `variable: value`. */
export interface Features {
  variables: string[];
  /** It lets in configuration that the inventory does not show. */
  anyMayBeOn?: string;
  /** By an advisory's `needs`. */
  mayBeOn: Record<string, string>;
}

export interface Projects {
  features: Partial<Record<string, Features>>;
  names: ProjectNames;
  ranges: SupportedRanges;
  /** An error where the refreshed copy is damaged. That stops an audit, and no other command. */
  vulnerabilities: Vulnerabilities | KplanError;
}

/** `Argo CD`, `argocd` and `argo-cd` are one project. A name that kplan does not know stays, in lower case. */
export function projectNamed({ addons, otherNames }: ProjectNames, typed: string): string {
  const name = typed.trim().toLowerCase().replace(/[ _]+/g, '-');
  return (
    addons.find(({ charts }) => charts.includes(name))?.project ??
    (Object.hasOwn(otherNames, name) ? otherNames[name]! : name)
  );
}

/** SHA-256 digests, by Kubespray's table, then version, then architecture. */
export type Checksums = Partial<Record<string, Record<string, Partial<Record<string, string>>>>>;
