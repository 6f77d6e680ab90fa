import type { Catalog, Release } from '../catalog/release.js';
import { type Finding, finding, type NotChecked, usualGap } from '../findings/finding.js';
import { daysBetween } from '../model/time/periods.js';
import { compareVersions, minorOf, nextMinor } from '../model/version.js';

const RECENT_LINES = 8;

/** Upstream's usual days between two lines: the median of the last few. */
function usualInterval({ refs }: Catalog): number {
  const days = refs
    .filter(({ released, rank }) => released && rank === 0)
    .slice(-RECENT_LINES)
    .map(({ date }) => date.slice(0, 10));
  const gaps = days
    .slice(1)
    .map((day, at) => daysBetween(days[at]!, day))
    .sort((a, b) => a - b);
  return gaps[Math.floor(gaps.length / 2)] ?? Infinity;
}

/** The release that upstream has made and this catalog lacks. */
function lacking({ announced, refs }: Catalog): Catalog['announced'] {
  return announced && !refs.some(({ tag }) => tag === announced.tag) ? announced : undefined;
}

/** For a plan that ends where the catalog does, or on master, which is older than that release. */
export function newerReleaseExists(catalog: Catalog, end: Release): Finding[] {
  const next = lacking(catalog);
  const isOnMaster = !end.released && end.line === minorOf(next?.tag ?? '');
  if (!next || (!isOnMaster && nextMinor(end.line) !== minorOf(next.tag))) return [];
  const needs = `It needs ansible-core ${next.ansibleCore}`;
  const lags = isOnMaster && compareVersions(end.ansible.min, next.ansibleCore) < 0;
  return [
    finding('newer-release-exists', {
      message: `Kubespray ${next.tag} has been out since ${next.date}, and this catalog lacks it.${lags ? ` ${needs}, unlike the older ${end.tag} that this plan ends at.` : ''}`,
      remedy: 'Add it with `kplan catalog sync`.',
    }),
  ];
}

/** For a plan that ends at the newest tag, once upstream has usually made another. */
export function catalogMayBeOld(catalog: Catalog, end: Release, today: string): NotChecked[] {
  if (lacking(catalog)) return [];
  const tags = catalog.refs.filter(({ released }) => released);
  if (tags.at(-1)?.tag !== end.tag) return [];
  const began = tags.find(({ line }) => line === end.line)!.date.slice(0, 10);
  const gap = usualInterval(catalog);
  if (daysBetween(began, today) <= gap) return [];
  const message =
    `Releases after ${end.tag}, the newest that kplan knows. Its line is from ${began}, and upstream makes one about every ${gap} days, so a newer one probably exists. ` +
    '`kplan catalog sync` adds it; with no network, use `kplan catalog export` elsewhere and `import` here.';
  return [usualGap('catalog-may-be-old', message, `releases after ${end.tag} (kplan catalog sync)`)];
}
