import type { Roles } from '../ansible/evaluation.js';
import { fromJson } from '../ansible/value.js';
import { componentVersion } from '../catalog/components.js';
import { isDeclared, literalDefault, type Release } from '../catalog/release.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { minorOf } from '../model/version.js';

/** A version as a release spells it in a variable. */
export function spell(release: Release, variable: string, version: string): string {
  const withV = variable === 'kube_version' ? release.leadingV : release.leadingVVariables.includes(variable);
  return withV ? `v${version}` : version;
}

type RoleDefault = ReturnType<Roles['defaultOf']>;

/** What a release's roles say at one Kubernetes version. */
export function rolesOf({ cache }: Knowledge, release: Release, kubeVersion: string): Roles {
  return cache.get(release, `roles ${kubeVersion}`, (): Roles => {
    const roleVars = new Set(release.roleVars);
    const defaults = new Map<string, RoleDefault>();
    return {
      outranksInventory: (name) => roleVars.has(name),
      defaultOf: (name) =>
        (defaults.has(name) ? defaults : defaults.set(name, defaultOf(release, kubeVersion, name))).get(name),
    };
  });
}

function versionOf(release: Release, kubeVersion: string, name: string): string | undefined {
  if (name === 'kube_version') return release.defaultKubeVersion;
  return name === 'kube_major_version' ? minorOf(kubeVersion) : componentVersion(release, name, kubeVersion);
}

function defaultOf(release: Release, kubeVersion: string, name: string): RoleDefault {
  const version = name.endsWith('_version') ? versionOf(release, kubeVersion, name) : undefined;
  if (version !== undefined) return { value: spell(release, name, version) };
  const literal = literalDefault(release, name);
  if (literal !== undefined) return { value: fromJson(literal) };
  return isDeclared(release, name) ? {} : undefined;
}
