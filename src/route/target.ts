import { compareReleases } from '../catalog/refs.js';
import type { Catalog, LoadedState, Release, ReleaseRef } from '../catalog/release.js';
import { acceptedVersions } from '../inventory/accepted.js';
import { KplanError } from '../model/errors.js';
import { compareVersions, minorOf, withoutV } from '../model/version.js';
import type { Graph } from './graph.js';
import type { ExactTarget } from './search.js';

/** Where a plan should end, as `--to-tag`, `--to` and `--patch` say it. */
export interface Target {
  /** A tag, or a line, of which a later commit will do too. */
  tag?: string;
  /** A version or a minor. */
  kubeVersion?: string;
  patch?: boolean;
  /** Nobody typed it for this command, so a cluster that is past it stays where it is. */
  implied?: boolean;
}

export function isGiven(target: Target | undefined): boolean {
  return (
    target !== undefined && (target.tag !== undefined || target.kubeVersion !== undefined || target.patch === true)
  );
}

export function readTarget(catalog: Catalog, given: Target, configured: Target | undefined): Target {
  const { tag, kubeVersion, patch }: Target = isGiven(given) ? given : (configured ?? {});
  const version = kubeVersion === undefined ? undefined : withoutV(kubeVersion.trim());
  if (version !== undefined && !/^\d{1,3}\.\d{1,3}(\.\d{1,4})?$/.test(version)) {
    throw new KplanError(
      'usage',
      `The target ${JSON.stringify(kubeVersion)} is not a Kubernetes version, such as 1.33 or 1.33.5.`,
    );
  }
  if (version?.startsWith('2.')) {
    throw new KplanError(
      'usage',
      `--to takes a Kubernetes version. For a Kubespray release, pass --to-tag v${version}.`,
    );
  }
  if (tag !== undefined) catalog.load(tag);
  return { tag, kubeVersion: version, patch, implied: !isGiven(given) };
}

export function releaseOf({ tag }: Target, catalog: Catalog): Release | undefined {
  return tag === undefined ? undefined : catalog.load(tag);
}

export function isMinor(version: string): boolean {
  return version === minorOf(version);
}

function isBelow(wanted: string, present: string): boolean {
  return compareVersions(wanted, isMinor(wanted) ? minorOf(present) : present) < 0;
}

function later<Ref extends ReleaseRef>(a: Ref, b: Ref | undefined): Ref {
  return b && compareReleases(b, a) > 0 ? b : a;
}

function wantedVersion({ kubeVersion, implied }: Target, present: LoadedState): string | undefined {
  return kubeVersion !== undefined && implied && isBelow(kubeVersion, present.kubeVersion)
    ? present.kubeVersion
    : kubeVersion;
}

/** A cluster that is past an implied release, or on a later commit of the line that is named, stays there. */
function wantedRelease({ tag = '', implied }: Target, named: ReleaseRef, present: LoadedState): ReleaseRef {
  const mayStay = implied || (/^v?\d+\.\d+$/i.test(tag) && named.line === present.release.line);
  return mayStay ? later<ReleaseRef>(present.release, named) : named;
}

/** The states that would meet a target, the preferred one first. `start` differs from `present` by a pending run. */
export function* exactTargets(
  target: Target,
  graph: Graph,
  present: LoadedState,
  start: LoadedState,
): Generator<ExactTarget> {
  const { catalog } = graph;
  const given = releaseOf(target, catalog);
  const versionsOf = (ref: ReleaseRef): string[] => acceptedVersions(catalog.load(ref.tag), graph.settings);
  const newestOf = (line: string): ReleaseRef | undefined =>
    graph.refs.findLast((ref) => ref.released && ref.line === line);
  const patchesOf = (refs: readonly ReleaseRef[], minor: string): string[] => {
    const own = minorOf(present.kubeVersion) === minor && refs.some(({ tag }) => tag === present.release.tag);
    const versions = new Set([...refs.flatMap(versionsOf), ...(own ? [present.kubeVersion] : [])]);
    return [...versions]
      .filter((each) => minorOf(each) === minor && !isBelow(each, present.kubeVersion))
      .sort((a, b) => compareVersions(b, a));
  };

  if (target.patch) {
    const release = later<ReleaseRef>(present.release, newestOf(start.release.line));
    const [newest] = patchesOf([release], minorOf(start.kubeVersion));
    yield { release, kubeVersion: newest ?? present.kubeVersion };
    return;
  }
  const wanted = wantedVersion(target, present);
  if (!given && wanted !== undefined) {
    const ahead = graph.refs.filter((ref) => compareReleases(ref, present.release) >= 0);
    for (const line of new Set(ahead.map((ref) => ref.line))) {
      const refs = ahead.filter((ref) => ref.line === line);
      const versions = patchesOf(refs, minorOf(wanted)).filter((each) => isMinor(wanted) || each === wanted);
      for (const kubeVersion of versions)
        yield { release: refs.at(-1) ?? present.release, anyOfLine: true, kubeVersion };
    }
    return;
  }
  const named = given ?? graph.refs.findLast((ref) => ref.released) ?? present.release;
  const release = wantedRelease(target, named, present);
  if (wanted !== undefined) {
    const versions = isMinor(wanted) ? patchesOf([release], wanted) : [wanted];
    for (const kubeVersion of versions) yield { release, kubeVersion };
    return;
  }
  const { defaultKubeVersion } = catalog.load(release.tag);
  const passed = compareReleases(named, release) < 0 && given !== undefined;
  if (!passed && !isBelow(defaultKubeVersion, present.kubeVersion)) {
    yield { release, kubeVersion: defaultKubeVersion };
    return;
  }
  yield { release, kubeVersion: present.kubeVersion };
  for (const kubeVersion of patchesOf([release], minorOf(present.kubeVersion))) yield { release, kubeVersion };
}
