import { isTrue, toText, type Value } from '../ansible/value.js';
import { compareVersions } from '../model/version.js';
import { isRead, type Release, variablesBehind } from './release.js';

/** A variable is true, or has one of these values. */
type Use = string | readonly [variable: string, ...values: string[]];

export interface ComponentKind {
  name: string;
  variable: string;
  /** Its name in `data/projects`. */
  project?: string;
  /** Any one of these. Absent for what every cluster has. */
  usedWhen?: readonly Use[];
  /** A pattern for how its image's repository ends, whichever mirror it comes from. */
  image?: string;
  /** The project supports only one minor at a time: the code of the finding that says so. */
  oneMinorAtATime?: 'cilium-skips-a-minor' | 'etcd-skips-a-minor';
  /** The last patch of each minor, where Kubespray has no checksums that would list them. */
  patches?: readonly string[];
  /** The name that a node gives it, for a container runtime. */
  runtime?: string;
}

export function isUsed(
  { usedWhen }: Pick<ComponentKind, 'usedWhen'>,
  read: (name: string) => Value | undefined,
): boolean {
  if (!usedWhen) return true;
  return usedWhen.some((use) =>
    typeof use === 'string' ? isTrue(read(use)) : use.includes(toText(read(use[0]) ?? null), 1),
  );
}

/** The release's default at this Kubernetes version; undefined where it has none or cannot tell. */
export function componentVersion(release: Release, variable: string, kubeVersion: string): string | undefined {
  const steps = Object.hasOwn(release.versions, variable) ? release.versions[variable] : undefined;
  if (!Array.isArray(steps)) return steps;
  return steps.findLast(([from]) => compareVersions(from, kubeVersion) <= 0)?.[1] ?? undefined;
}

export function managesComponent(release: Release, variable: string): boolean {
  return Object.hasOwn(release.versions, variable) && isRead(release, variable);
}

/** The variables behind a component's default, apart from `kube_version` and facts. */
export function componentInputs(release: Release, variable: string): string[] {
  const isInput = (name: string): boolean => name !== 'kube_version' && !name.startsWith('ansible_');
  return variablesBehind(release, variable, isInput);
}
