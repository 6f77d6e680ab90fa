import SemVer from 'semver/classes/semver.js';
import coerce from 'semver/functions/coerce.js';
import prerelease from 'semver/functions/prerelease.js';
import valid from 'semver/functions/valid.js';
import { memoize } from './cache.js';

export function withoutV(version: string): string {
  return version.replace(/^[vV](?=\d)/, '');
}

const PRE_RELEASE = /\d-(?:alpha|beta|rc|pre)/i;

/** Takes `1.30`, `v3.5.21` and `20.04` too. A suffix that names a build, as in `1.7.0-k3s1`, is no pre-release. */
const parse = memoize(
  (version) =>
    coerce(version, { loose: true, includePrerelease: PRE_RELEASE.test(version) }) ??
    new SemVer('0.0.0', { loose: true }),
);

export function compareVersions(a: string, b: string): number {
  if (a === b) return 0;
  const left = parse(a);
  const right = parse(b);
  return left.compareMain(right) || left.comparePre(right);
}

/** `v1.32.8` gives `1.32`. For a Kubespray tag that is its line. */
export function minorOf(version: string): string {
  const { major, minor } = parse(version);
  return `${major}.${minor}`;
}

/** How many minors `to` lies above `from`; negative below, and infinite across majors. */
export function minorsBetween(from: string, to: string): number {
  const a = parse(from);
  const b = parse(to);
  return a.major === b.major ? b.minor - a.minor : (b.major - a.major) * Infinity;
}

export function nextMinor(version: string): string {
  const { major, minor } = parse(version);
  return `${major}.${minor + 1}`;
}

/** Sorted versions with each unbroken run of patches as one: `1.30.0 to 1.30.4`. */
export function versionRanges(versions: readonly string[]): string[] {
  const follows = (earlier: string | undefined, later: string | undefined): boolean =>
    earlier !== undefined && later === earlier.replace(/\d+$/, (patch) => String(Number(patch) + 1));
  const starts = versions.filter((version, index) => !follows(versions[index - 1], version));
  const ends = versions.filter((version, index) => !follows(version, versions[index + 1]));
  return starts.map((start, index) => (start === ends[index] ? start : `${start} to ${ends[index]}`));
}

/** `1.32.8` from `v1.32.8`; undefined for anything that is not three numbers. */
export function parseKubeVersion(text: string): string | undefined {
  const version = withoutV(text.trim());
  return valid(version) === version && prerelease(version) === null ? version : undefined;
}
