// Not model/version.ts: that takes text that is no version for 0.0.0, and puts runc's 1.0.0-rc10 before 1.0.0-rc9.
import type { AffectedRange } from '../knowledge/projects.js';
import { memoize } from '../model/cache.js';

const VERSION = /^[vV]?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:[-~](alpha|beta|pre|rc)[.-]?(\d*))?(?:$|[-+~_@.])/;
const STAGES = ['alpha', 'beta', 'pre', 'rc', undefined];

interface ProjectVersion {
  /** As written: none for text that is no version, and two for `22.04`. */
  parts: string[];
  /** Major, minor, patch, stage and the pre-release's number. */
  order: number[];
}

/** A suffix that names a build, as in `1.7.27-1` or `1.31.5+k3s1`, is ignored. */
export const parseProjectVersion = memoize((text): ProjectVersion => {
  const [, major, minor, patch, stage, count] = VERSION.exec(text.trim()) ?? [];
  return {
    parts: [major, minor, patch].filter((part) => part !== undefined),
    order: [major, minor, patch, STAGES.indexOf(stage), count].map((part) => Number(part ?? 0)),
  };
});

export function compareProjectVersions(a: string, b: string, length = 5): number {
  const [left, right] = [parseProjectVersion(a).order, parseProjectVersion(b).order];
  for (let index = 0; index < length; index++) if (left[index] !== right[index]) return left[index]! - right[index]!;
  return 0;
}

/** What begins at 1.12.0 takes in 1.12.0-rc.1 too, which the sources seldom mention. */
export function hasReached(version: string, start: string | undefined): boolean {
  if (start === undefined) return true;
  const isFinal = STAGES[parseProjectVersion(start).order[3]!] === undefined;
  return compareProjectVersions(version, start, isFinal ? 3 : 5) >= 0;
}

export function isInRange(version: string, { introduced, fixed, lastAffected }: AffectedRange): boolean {
  if (!hasReached(version, introduced)) return false;
  if (fixed !== undefined) return compareProjectVersions(version, fixed) < 0;
  return lastAffected === undefined || compareProjectVersions(version, lastAffected) <= 0;
}
