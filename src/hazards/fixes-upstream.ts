import { compareReleases, findRef, isReleaseTag, UPSTREAM_PAGE } from '../catalog/refs.js';
import type { Catalog, Release, ReleaseRef } from '../catalog/release.js';
import type { Hazard } from '../knowledge/hazard-schema.js';
import { holdsFor, mayBeFixed } from './window.js';

/** For `TAG:path`, a commit, `#number` or an https address. */
export function evidenceUrl(item: string): string {
  if (item.startsWith('https://')) return item;
  if (item.startsWith('#')) return `${UPSTREAM_PAGE}/issues/${item.slice(1)}`;
  const [ref, path] = item.split(':');
  return path === undefined ? `${UPSTREAM_PAGE}/commit/${ref}` : `${UPSTREAM_PAGE}/blob/${ref}/${path}`;
}

/** A report or a component's own notes tell a reader more than a commit, and a commit more than a file. */
export function evidenceUrls({ evidence, fixedBy = [] }: Hazard): string[] {
  const rank = (item: string): number => (/^(?:#|https:)/.test(item) ? 0 : item.includes(':') ? 2 : 1);
  return [...new Set([...evidence, ...fixedBy.slice(0, 1)])].sort((a, b) => rank(a) - rank(b)).map(evidenceUrl);
}

/** Where a bug of this release is fixed: the first later tag without it, or else a commit. */
export function findFix(hazard: Hazard, release: Release, catalog: Catalog): { fixedIn?: string; sentence: string } {
  if (mayBeFixed(hazard, release, catalog))
    return { sentence: `It is not known to be fixed in ${release.tag}, which is newer than this entry.` };
  const { until, fixedIn = {} } = hazard;
  const isFixedIn = (ref: ReleaseRef): boolean =>
    ref.tag === until ||
    ref.tag === fixedIn[ref.line] ||
    (!catalog.ships(ref) && holdsFor(hazard, catalog.load(ref.tag)) === false);
  const tag = catalog.refs.find((ref) => ref.released && compareReleases(ref, release) > 0 && isFixedIn(ref))?.tag;
  const own = fixedIn[release.line];
  const branch = `release-${release.line}`;
  if (own !== undefined && !isReleaseTag(own) && findRef(catalog.refs, branch)) {
    const commit = `by commit ${own}, which no tag of v${release.line} has (--to-tag ${branch})`;
    return { fixedIn: tag ?? own, sentence: tag ? `Fixed in ${tag}, and ${commit}.` : `Fixed ${commit}.` };
  }
  if (tag) return { fixedIn: tag, sentence: `Fixed in ${tag}.` };
  const onMaster = Object.values(fixedIn).at(-1);
  if (onMaster)
    return { fixedIn: onMaster, sentence: `Fixed by commit ${onMaster}, which no tag that kplan knows has.` };
  return { sentence: 'No fix is known.' };
}
