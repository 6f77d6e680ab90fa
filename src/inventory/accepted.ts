import { valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import type { Release } from '../catalog/release.js';
import type { Architecture } from '../model/state.js';
import { compareVersions, minorOf, parseKubeVersion } from '../model/version.js';
import { listWords } from '../model/words.js';
import { architecturesOf } from './architectures.js';
import { spell } from './roles.js';
import type { Settings } from './settings.js';

/** The versions that a release accepts on every architecture of a cluster, oldest first. */
export function acceptedVersions(release: Release, settings: Settings): string[] {
  const [first = [], ...others] = architecturesOf(settings).map((architecture) =>
    acceptedOn(release, architecture, settings),
  );
  return first.filter((version) => others.every((versions) => versions.includes(version)));
}

/** An inventory's checksum table takes the place of the release's own, unless role `vars/` outrank it. */
function acceptedOn(release: Release, architecture: Architecture, settings: Settings): string[] {
  const tables = release.kubeChecksumTables.map((table) => suppliedVersions(release, table, architecture, settings));
  if (tables.every((versions) => versions === undefined)) return release.kubeVersions[architecture];
  const [first = [], ...others] = tables.map((versions) => versions ?? release.kubeVersions[architecture]);
  return first
    .filter((version) => others.every((versions) => versions.includes(version)))
    .filter((version) => release.kubeMinors.includes(minorOf(version)))
    .sort(compareVersions);
}

function suppliedVersions(
  release: Release,
  table: string,
  architecture: Architecture,
  settings: Settings,
): string[] | undefined {
  if (!settings.isSet(table)) return undefined;
  const definition = settings.variables.definitionsFor(settings.hosts('k8s_cluster')[0] ?? '', table).at(-1);
  const value = definition?.value instanceof Map ? definition.value : valueIfKnown(settings.first(table));
  if (!definition || !(value instanceof Map)) return undefined;
  if (release.roleVars.includes(table) && definition.scope.kind !== 'extra') return undefined;
  const checksums = value.get(architecture);
  const supplied = [...(checksums instanceof Map ? checksums : [])].flatMap(([key, checksum]) => {
    const version = parseKubeVersion(key);
    return version !== undefined && key === spell(release, 'kube_version', version) && toText(checksum) !== '0'
      ? version
      : [];
  });
  const merges = settings.variables.inventory.request.hashBehaviour === 'merge';
  return merges ? [...new Set([...supplied, ...release.kubeVersions[architecture]])] : supplied;
}

/** Such as "1.30.0 to 1.30.14 and 1.31.0 to 1.31.12". */
export function describeVersions(versions: readonly string[]): string {
  const minors = [...new Set(versions.map(minorOf))].map((minor) => versions.filter((each) => minorOf(each) === minor));
  return (
    listWords(minors.map((patches) => (patches.length > 1 ? `${patches[0]} to ${patches.at(-1)}` : `${patches[0]}`))) ||
    'none'
  );
}

/** Completes "v2.31.0 does not accept 1.35.6: ...". */
export function whyNotAccepted(release: Release, version: string, settings: Settings): string {
  if (compareVersions(version, release.minKubeVersion) < 0) return `its minimum is ${release.minKubeVersion}`;
  const lacking = architecturesOf(settings).filter(
    (architecture) => !acceptedOn(release, architecture, settings).includes(version),
  );
  const own = lacking.some((architecture) => release.kubeVersions[architecture].includes(version));
  if (own) return "the inventory's checksum tables take the place of its own, and do not list it";
  const elsewhere = Object.values(release.kubeVersions).some((versions) => versions.includes(version));
  if (elsewhere) return `it has no checksums for it on ${listWords(lacking)}`;
  return release.kubeMinors.includes(minorOf(version))
    ? 'it has no checksums for it'
    : 'it has no tables for that minor';
}
