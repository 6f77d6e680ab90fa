// Every plan loads this file, so it imports no library. Each lookup gives undefined for "no data".
import type {
  Advisory,
  EndOfLifeDates,
  KubernetesRange,
  SupportedRanges,
  Vulnerabilities,
} from '../knowledge/projects.js';
import { compareProjectVersions, hasReached, isInRange, parseProjectVersion } from './release-order.js';

/** The cycle of a project that has ended as a whole. */
export const EVERY_CYCLE = '*';

export interface Affecting extends Advisory {
  /** The first later version that is not affected. Absent while none is known. */
  fixedIn?: string;
}

export interface EndOfLife {
  cycle: string;
  /** Null while no date is announced. */
  date: string | null;
  /** It had ended by `date`, and the day itself is not known. */
  orEarlier?: true;
}

export interface HeldRanges {
  tested?: KubernetesRange;
  required?: KubernetesRange;
}

/** A name comes from the user, and may be `constructor`. */
function own<Value>(values: Record<string, Value> | undefined, name: string): Value | undefined {
  return values && Object.hasOwn(values, name) ? values[name] : undefined;
}

/** More than one minor past all that the advisories name: a chart's number, a slip, or newer than the data. */
export function isBeyond({ projects }: Vulnerabilities, project: string, version: string): boolean {
  const named = (own(projects, project) ?? []).flatMap(({ ranges }) =>
    ranges.flatMap((range) => range.fixed ?? range.lastAffected ?? range.introduced ?? []),
  );
  const [major, minor] = parseProjectVersion(version).order;
  return (
    named.length > 0 &&
    named.every((each) => {
      const [knownMajor, knownMinor] = parseProjectVersion(each).order;
      return major! > knownMajor! || (major === knownMajor && minor! > knownMinor! + 1);
    })
  );
}

/** Includes those that are set aside. A version with no patch, such as `1.7`, has no answer. */
export function affecting(vulnerabilities: Vulnerabilities, project: string, version: string): Affecting[] | undefined {
  if (parseProjectVersion(version).parts.length < 3) return undefined;
  return own(vulnerabilities.projects, project)?.flatMap((advisory) => {
    const range = advisory.ranges.findLast((each) => isInRange(version, each));
    if (!range) return [];
    return range.fixed === undefined ? advisory : { ...advisory, fixedIn: range.fixed };
  });
}

/** The cycle is the longest one that the version starts with: `9` for RHEL 9.4, and `22.04` for Ubuntu 22.04.3. */
export function endOfLifeOf(dates: EndOfLifeDates, project: string, version: string): EndOfLife | undefined {
  const cycles = own(dates.projects, project);
  if (!cycles) return undefined;
  const { parts } = parseProjectVersion(version);
  const names = [...parts.map((_, index) => parts.slice(0, parts.length - index).join('.')), EVERY_CYCLE];
  const cycle = names.find((name) => Object.hasOwn(cycles, name));
  if (cycle !== undefined) {
    const isUndated = own(dates.undated, project)?.includes(cycle);
    return { cycle, date: cycles[cycle] ?? null, ...(isUndated && { orEarlier: true }) };
  }
  // A list begins at some cycle. When that one has ended, so have those before it.
  const [oldest = ''] = Object.keys(cycles).sort(compareProjectVersions);
  const length = parseProjectVersion(oldest).parts.length;
  const date = cycles[oldest];
  if (!date || date > dates.asOf || parts.length < length || compareProjectVersions(version, oldest, length) >= 0) {
    return undefined;
  }
  return { cycle: parts.slice(0, length).join('.'), date, orEarlier: true };
}

/** A minor with no patch stands for its first release. */
export function rangesOf(ranges: SupportedRanges, project: string, version: string): HeldRanges | undefined {
  const minor = parseProjectVersion(version).parts.slice(0, 2).join('.');
  const rows = own(ranges.projects, project)?.filter((row) => row.version === minor && hasReached(version, row.since));
  if (!rows?.length) return undefined;
  return Object.fromEntries(rows.map((row) => [row.kind, row]));
}

/** On which side of a range a Kubernetes version lies. */
export function sideOf({ min, max, noFloor }: KubernetesRange, kubeVersion: string): 'below' | 'within' | 'above' {
  if (max !== undefined && compareProjectVersions(kubeVersion, max, 2) > 0) return 'above';
  return min !== undefined && !noFloor && compareProjectVersions(kubeVersion, min, 2) < 0 ? 'below' : 'within';
}
