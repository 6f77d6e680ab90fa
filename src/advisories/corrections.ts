import type { Advisory, AffectedRange, Severity } from '../knowledge/projects.js';
import { rangeOf, union } from './ranges.js';

/** A line of data/projects/corrections.json. */
export interface Correction {
  /** Any name of the advisory. */
  id: string;
  aliases?: string[];
  severity?: Severity;
  /** Such as `<1.13.8, >=1.14.0 <1.14.4`, or `*`. These add to the sources' ranges, or add the whole advisory. */
  ranges?: string;
  /** The sources' ranges are wrong, so `ranges` takes their place. */
  replaces?: true;
  /** Why it is no advisory of this project. */
  drop?: string;
  setAside?: string;
  needs?: string;
  source: string;
}

export interface Corrections {
  vulnerabilities: Record<string, Correction[]>;
  endOfLife: Record<string, { cycle: string; date: string; source: string }[]>;
}

export function parseRanges(text: string): AffectedRange[] {
  return text.split(', ').map((range) => {
    const found = /^(?:\*|(?:>=(\d\S+) ?)?(?:<(\d\S+)|<=(\d\S+))?)$/.exec(range);
    if (!found || !range) throw new Error(`A correction has the range "${range}".`);
    return rangeOf(found[1], { fixed: found[2], lastAffected: found[3] });
  });
}

export function namesOf({ id, aliases = [] }: { id: string; aliases?: string[] }): string[] {
  return [id, ...aliases];
}

/** A CVE is the id if there is one, and then a GHSA. */
export function named(names: readonly string[]): Pick<Advisory, 'id' | 'aliases'> {
  const sorted = [...new Set(names)].sort();
  const id = sorted.find((name) => name.startsWith('CVE-')) ?? sorted.find((name) => name.startsWith('GHSA-'));
  return { id: id ?? sorted[0]!, aliases: sorted.filter((name) => name !== (id ?? sorted[0])) };
}

function corrected(advisory: Advisory, correction: Correction): Advisory {
  const { severity = advisory.severity, ranges, replaces, setAside, needs } = correction;
  return {
    ...advisory,
    ...named([...namesOf(advisory), ...namesOf(correction)]),
    severity,
    ranges: union([...(replaces ? [] : advisory.ranges), ...(ranges ? parseRanges(ranges) : [])]),
    ...(setAside && { setAside }),
    ...(needs && { needs }),
  };
}

export function correct(advisories: readonly Advisory[], corrections: readonly Correction[]): Advisory[] {
  let result = [...advisories];
  for (const correction of corrections) {
    const { id, ranges, drop, source } = correction;
    const matches = (advisory: Advisory): boolean =>
      namesOf(advisory).some((name) => namesOf(correction).includes(name));
    if (ranges && !result.some(matches)) result.push({ id, aliases: [], severity: 'unknown', ranges: [], url: source });
    result = result.flatMap((advisory) =>
      matches(advisory) ? (drop ? [] : corrected(advisory, correction)) : advisory,
    );
  }
  return result;
}
