import type { AffectedRange } from '../knowledge/projects.js';
import { groupBy } from '../model/collections.js';
import { majorOf } from './modules.js';
import type { OsvAffected, OsvEvent } from './osv-record.js';
import { hasEnd, isEveryVersion, rangeOf } from './ranges.js';
import { compareProjectVersions, parseProjectVersion } from './release-order.js';

const RELEASE = /^v?(\d{1,9}\.\d{1,9}\.\d{1,9}(?:-(?:alpha|beta|pre|rc)[.-]?\d{0,9})?)(?:\+[\w.]+)?$/;

/** Undefined for a Go pseudo-version. That names a commit, and says nothing about which release has it. */
function releaseOf(version: string | undefined): string | undefined {
  return RELEASE.exec(version ?? '')?.[1];
}

/** A start that is no release moves back, so that no affected version is missed. */
function startOf(version: string | undefined): string | undefined {
  const [major = 0, minor] = parseProjectVersion(version ?? '').order;
  return releaseOf(version) ?? (major > 0 && major < 1000 && minor! < 1000 ? `${major}.${minor}.0` : undefined);
}

function versionOf(event: OsvEvent): string {
  return event.introduced ?? event.fixed ?? event.last_affected ?? '';
}

/** OSV allows events in any order. cve-feed-osv lists whole pairs from the newest down, and those stay pairs. */
function inOrder(events: readonly OsvEvent[]): readonly OsvEvent[] {
  const arePairs = events.every((event, index) => {
    if (index % 2 === 0) return event.introduced !== undefined;
    const end = releaseOf(event.fixed ?? event.last_affected);
    return event.introduced === undefined && (!end || compareProjectVersions(versionOf(events[index - 1]!), end) <= 0);
  });
  return arePairs ? events : events.toSorted((a, b) => compareProjectVersions(versionOf(a), versionOf(b)));
}

function rangesOfEvents(events: readonly OsvEvent[]): AffectedRange[] {
  const ranges: AffectedRange[] = [];
  let open: AffectedRange | undefined;
  for (const event of inOrder(events.filter(versionOf))) {
    if (event.introduced !== undefined) {
      open ??= { introduced: startOf(event.introduced) };
    } else {
      ranges.push({ ...open, fixed: releaseOf(event.fixed), lastAffected: releaseOf(event.last_affected) });
      open = undefined;
    }
  }
  return open ? [...ranges, open] : ranges;
}

function rangesOfEntry(entry: OsvAffected): AffectedRange[] {
  // GitHub keeps the end of a range that has no fix in a field of its own.
  const [, sign, end] = /^(<=?)? *(.*)/.exec(entry.database_specific?.last_known_affected_version_range ?? '')!;
  const lastKnown = sign === '<' ? { fixed: releaseOf(end) } : { lastAffected: releaseOf(end) };
  const ranges = [...entry.ranges, ...(entry.ecosystem_specific?.custom_ranges ?? [])]
    .flatMap(({ type, events }) => (type === 'GIT' ? [] : rangesOfEvents(events)))
    .map((range) => (hasEnd(range) ? range : { ...range, ...lastKnown }));
  const listed = entry.versions.flatMap((version) => releaseOf(version) ?? []);
  const all = [...ranges, ...listed.map((version) => ({ introduced: version, lastAffected: version }))];
  return all.length > 0 ? all : [{}];
}

/** The ranges of containerd's /v2 start at 0 and do not cover 1.7. Those of its old path stop where /v2 begins. */
function withinMajor(range: AffectedRange, major: number | undefined, majors: readonly number[]): AffectedRange {
  if (isEveryVersion(range)) return range;
  const first = `${major}.0.0`;
  const isBelow = (version: string): boolean => major !== undefined && compareProjectVersions(version, first, 1) < 0;
  const end = range.fixed ?? range.lastAffected;
  const moves = isBelow(range.introduced ?? '0') && (end === undefined || !isBelow(end));
  const introduced = moves ? first : range.introduced;
  const next = majors.find((each) => each > parseProjectVersion(introduced ?? '0').order[0]!);
  return rangeOf(introduced, end === undefined && next !== undefined ? { fixed: `${next}.0.0` } : range);
}

/** "Before 1.13.8" and "before 1.14.4" are fixes on two branches, so the second does not cover 1.13.8. */
function byBranch(ranges: readonly AffectedRange[]): AffectedRange[] {
  const fixed = ranges.filter((range) => range.fixed !== undefined);
  const branches = [...groupBy(fixed, ({ introduced }) => introduced).values()].flatMap((group) =>
    group
      .sort((a, b) => compareProjectVersions(a.fixed!, b.fixed!))
      .flatMap((range) => {
        const earlier = group.findLast((each) => compareProjectVersions(each.fixed!, range.fixed!, 2) < 0);
        if (!earlier) return range;
        const [major, minor] = parseProjectVersion(earlier.fixed!).order;
        const introduced = `${major}.${minor! + 1}.0`;
        return compareProjectVersions(introduced, range.fixed!) < 0 ? { ...range, introduced } : [];
      }),
  );
  return [...branches, ...ranges.filter((range) => range.fixed === undefined)];
}

/** What the entries of one record say about one project. They may overlap. */
export function rangesOfEntries(entries: readonly OsvAffected[]): AffectedRange[] {
  const majorIn = (entry: OsvAffected): number | undefined => majorOf(entry.package?.name ?? '');
  const majors = entries.flatMap((entry) => majorIn(entry) ?? []).sort((a, b) => a - b);
  return byBranch(
    entries.flatMap((entry) => rangesOfEntry(entry).map((range) => withinMajor(range, majorIn(entry), majors))),
  );
}
