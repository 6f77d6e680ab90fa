import { compareReleases, findRef, isReleaseTag, OLDEST_TAG, placeOfTag } from '../catalog/refs.js';
import { type Catalog, isRead, literalDefault, type Release } from '../catalog/release.js';
import type { AnyCode } from '../findings/codes.js';
import type { Hazard } from '../knowledge/hazard-schema.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { coveredNames } from '../knowledge/hazards.js';
import type { Settings } from '../inventory/settings.js';
import { compareVersions } from '../model/version.js';
import type { Transition } from './transition.js';

/** Undefined for a commit on the way to that tag, which may or may not have its change. */
function hasReached(release: Release, tag: string): boolean | undefined {
  const wanted = placeOfTag(tag);
  // The entries for the line that master is heading for were made from master.
  const place = release.tag === 'master' ? { line: release.line, rank: 0 } : release;
  if (compareReleases(place, wanted) >= 0) return true;
  return !release.released && place.line === wanted.line && place.rank > wanted.rank - 1 ? undefined : false;
}

/** A commit between tags has the change if the hazard's variables are no longer as the tag before had them. */
function showsChange(hazard: Hazard, release: Release, catalog: Catalog): boolean | undefined {
  const earlier = catalog.refs.findLast((ref) => ref.released && compareReleases(ref, release) < 0);
  const later = findRef(catalog.refs, hazard.since) ?? catalog.find('master');
  if (!earlier || !later) return undefined;
  const stateIn = (each: Release, name: string): string =>
    JSON.stringify([isRead(each, name), literalDefault(each, name)]);
  const [old, changed] = [catalog.load(earlier.tag), catalog.load(later.tag)];
  const distinctive = coveredNames(hazard).filter((name) => stateIn(old, name) !== stateIn(changed, name));
  return distinctive.length > 0 ? distinctive.some((name) => stateIn(release, name) !== stateIn(old, name)) : undefined;
}

function hasAny({ commitsSinceTag = [] }: Release, commits: readonly string[] = []): boolean {
  return commits.some((commit) => commitsSinceTag.includes(commit));
}

/** A bug that upstream had not fixed when its entry was written. */
export function isOpenBug({ fires, until, fixedBy = [] }: Hazard): boolean {
  return fires === 'bug' && until === undefined && fixedBy.length === 0;
}

/** A release that is newer than the entry may have a fix that nothing in its source or its history gave away. */
export function mayBeFixed(hazard: Hazard, release: Release, catalog: Catalog): boolean {
  if (!isOpenBug(hazard) || catalog.ships(release) || release.openBugs?.standing.includes(hazard.code)) return false;
  const master = catalog.find('master');
  return release.released || (master !== undefined && compareReleases(release, master) > 0);
}

function isFixed(hazard: Hazard, release: Release): boolean {
  const { code, until, fixedIn, fixedBy } = hazard;
  if (release.openBugs?.fixed.includes(code) && isOpenBug(hazard)) return true;
  const isReached = (ref: string | undefined): boolean =>
    ref !== undefined && isReleaseTag(ref) && hasReached(release, ref) === true;
  return isReached(until) || isReached(fixedIn?.[release.line]) || hasAny(release, fixedBy);
}

/** Undefined for a commit between tags that may have it. */
export function holdsFor(hazard: Hazard, release: Release, catalog?: Catalog): boolean | undefined {
  if (isFixed(hazard, release)) return false;
  if (hasAny(release, hazard.introducedBy)) return true;
  const since = hazard.backports?.find((tag) => placeOfTag(tag).line === release.line) ?? hazard.since;
  const reached = hasReached(release, since);
  if (reached === undefined && hazard.introducedBy && release.commitsSinceTag) return false;
  return reached ?? (catalog && showsChange(hazard, release, catalog));
}

/** The entries whose tags put them on this run. In doubt a change has not yet happened, and is about to. */
export function hazardsOnRun({ before, after }: Transition): Hazard[] {
  const { catalog, hazards, cache } = after.knowledge;
  return cache.ofAll([before.release, after.release], 'hazards', () =>
    hazards.filter((hazard) => {
      if (hazard.fires === 'broken' || holdsFor(hazard, after.release, catalog) === false) return false;
      return (
        hazard.fires !== 'crossing' || (before.tag !== after.tag && holdsFor(hazard, before.release, catalog) !== true)
      );
    }),
  );
}

export function breakagesOf({ hazards, cache }: Knowledge, release: Release): Hazard[] {
  return cache.get(release, 'breakages', () =>
    hazards.filter((hazard) => hazard.fires === 'broken' && holdsFor(hazard, release)),
  );
}

export function isPastCuration({ knowledge, release }: Settings): boolean {
  return compareVersions(release.line, knowledge.kubespray.curatedThrough) > 0;
}

/** Whether a curated hazard of this code holds for every release, as that of a setting which cannot change does. */
export function isTimeless({ hazards }: Knowledge, code: AnyCode): boolean {
  return hazards.some(
    (each) => each.code === code && each.fires === 'always' && each.since === OLDEST_TAG && each.until === undefined,
  );
}
