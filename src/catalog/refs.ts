import { memoize } from '../model/cache.js';
import { pick } from '../model/collections.js';
import { compareVersions, minorOf, nextMinor } from '../model/version.js';
import type { IndexEntry, LoadedState, Release, ReleaseRef } from './release.js';

export const UPSTREAM = 'https://github.com/kubernetes-sigs/kubespray.git';
export const UPSTREAM_PAGE = 'https://github.com/kubernetes-sigs/kubespray';
export const OLDEST_TAG = 'v2.12.0';

export function isReleaseTag(name: string): boolean {
  return /^v\d+\.\d+\.\d+$/.test(name);
}

export function isSupportedTag(name: string): boolean {
  return isReleaseTag(name) && compareVersions(name, OLDEST_TAG) >= 0;
}

export type ReleasePlace = Pick<ReleaseRef, 'line' | 'rank'>;

export const placeOfTag: (tag: string) => Readonly<ReleasePlace> = memoize((tag) => ({
  line: minorOf(tag),
  rank: Number(tag.split('.')[2]),
}));

/** Negative where `a` is the older. */
export function compareReleases(a: ReleasePlace, b: ReleasePlace): number {
  return compareVersions(a.line, b.line) || a.rank - b.rank;
}

export function indexEntry(entry: IndexEntry): IndexEntry {
  return pick(
    entry,
    'tag',
    'line',
    'rank',
    'released',
    'branch',
    'commit',
    'date',
    'defaultKubeVersion',
    'fingerprint',
  );
}

/** A tag (with or without `v`), a line (its newest released tag), `master`, a release branch, or a commit. */
export function findRef<Ref extends ReleaseRef>(refs: readonly Ref[], name: string): Ref | undefined {
  const named = refs.findLast((ref) => ref.tag === name || ref.branch === name);
  if (named) return named;
  const version = /^[vV]?(\d+\.\d+)(\.\d+)?$/.exec(name);
  if (version?.[2]) return refs.find((ref) => ref.tag === `v${version[1]}${version[2]}`);
  if (version) return refs.findLast((ref) => ref.released && ref.line === version[1]);
  if (!/^[\da-f]{7,64}$/i.test(name)) return undefined;
  const matching = refs.filter((ref) => ref.commit.startsWith(name.toLowerCase()));
  return matching.findLast((ref) => ref.released) ?? matching[0];
}

export function stateAt(release: Release, kubeVersion: string): LoadedState {
  return { tag: release.tag, kubeVersion, release };
}

/** Whether its release or its Kubernetes version is the newer one. */
export function isAhead(state: LoadedState, of: LoadedState): boolean {
  return compareReleases(state.release, of.release) > 0 || compareVersions(state.kubeVersion, of.kubeVersion) > 0;
}

/** What git checks out for it. A branch moves, so a release that has no tag goes by its commit. */
export function refOf({ released, tag, commit }: ReleaseRef): string {
  return released ? tag : commit;
}

/** Those of each tag that a run reaches or passes in its line, because the first of a line holds most of the news. */
export function releaseNotes(refs: readonly ReleaseRef[], from: ReleaseRef, to: ReleaseRef): string[] {
  return refs
    .filter(
      (ref) => ref.released && ref.line === to.line && compareReleases(ref, from) > 0 && compareReleases(ref, to) <= 0,
    )
    .map(({ tag }) => `${UPSTREAM_PAGE}/releases/tag/${tag}`);
}

/** The newest line that one run may reach. A commit on master is only a part of the line that follows it. */
export function furthestLine({ line, rank }: ReleasePlace): string {
  return rank < 0 ? line : nextMinor(line);
}
