import type { AffectedRange } from '../knowledge/projects.js';
import { compareProjectVersions, hasReached, isInRange } from './release-order.js';

export function hasEnd({ fixed, lastAffected }: AffectedRange): boolean {
  return fixed !== undefined || lastAffected !== undefined;
}

/** What a database writes when it cannot match the affected versions to the module's. */
export function isEveryVersion(range: AffectedRange): boolean {
  return range.introduced === undefined && !hasEnd(range);
}

/** With its keys in one order, and none that is undefined. */
export function rangeOf(introduced: string | undefined, { fixed, lastAffected }: AffectedRange): AffectedRange {
  const end = fixed === undefined ? lastAffected !== undefined && { lastAffected } : { fixed };
  return { ...(introduced !== undefined && { introduced }), ...end };
}

function endsLater(a: AffectedRange, b: AffectedRange): boolean {
  const [left, right] = [a.fixed ?? a.lastAffected, b.fixed ?? b.lastAffected];
  if (left === undefined || right === undefined) return left === undefined;
  const order = compareProjectVersions(left, right);
  return order > 0 || (order === 0 && a.fixed === undefined);
}

/** Where sources disagree, a version is affected if any says so. "Every version" gives way to a named fix. */
export function union(ranges: readonly AffectedRange[]): AffectedRange[] {
  const hasFix = ranges.some(({ fixed }) => fixed !== undefined);
  const sorted = ranges
    .filter((range) => !(hasFix && isEveryVersion(range)))
    .sort((a, b) => compareProjectVersions(a.introduced ?? '0.0.0-alpha', b.introduced ?? '0.0.0-alpha'));
  const merged: AffectedRange[] = [];
  for (const range of sorted) {
    const last = merged.at(-1);
    const { introduced } = range;
    const touches =
      last &&
      (introduced === undefined ||
        isInRange(introduced, { ...last, introduced: undefined }) ||
        (last.fixed !== undefined && hasReached(last.fixed, introduced)));
    if (!touches) merged.push(rangeOf(introduced, range));
    else if (endsLater(range, last)) merged[merged.length - 1] = rangeOf(last.introduced, range);
  }
  return merged;
}
