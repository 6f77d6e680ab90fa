import { FIRST_TAG_WITH_BUGS } from '../../src/knowledge/hazards.js';
import { execFileSync } from 'node:child_process';
import { isReleaseTag } from '../../src/catalog/refs.js';
import { shippedIndex } from '../../src/catalog/shipped.js';
import type { IndexEntry } from '../../src/catalog/release.js';
import type { Hazard } from '../../src/knowledge/hazard-schema.js';
import { groupBy } from '../../src/model/collections.js';
import { compareVersions, nextMinor } from '../../src/model/version.js';

type Tags = Pick<Hazard, 'since' | 'backports' | 'until' | 'fixedIn'>;

/** What a clone of Kubespray tells of the releases in the catalog. Commits go by their first 9 digits. */
export class History {
  /** From the first line that the ledger covers, oldest first. */
  readonly refs: IndexEntry[] = shippedIndex().filter(({ line }) => compareVersions(line, FIRST_TAG_WITH_BUGS) >= 0);
  readonly #clone: string;
  readonly #commits = new Map<string, Set<string>>();

  constructor(clone: string) {
    this.#clone = clone;
  }

  #git(...args: string[]): string[] {
    return execFileSync('git', ['-C', this.#clone, ...args], { encoding: 'utf8', maxBuffer: 1 << 26 })
      .split('\n')
      .filter(Boolean);
  }

  /** The commits that the ledger must judge, up to these heads, with their subjects. */
  changes(heads: readonly string[] = this.refs.map(({ commit }) => commit)): Map<string, string> {
    const lines = this.#git(
      'log',
      '--no-merges',
      '--reverse',
      '--format=%H %s',
      ...heads,
      `^${FIRST_TAG_WITH_BUGS}`,
      '--',
      'roles',
      'playbooks',
    );
    return new Map(lines.map((line) => [line.slice(0, 9), line.slice(41)]));
  }

  branchHeads(): string[] {
    const branches = this.#git('for-each-ref', '--format=%(refname:short)', 'refs/remotes/origin/release-2.*');
    return ['origin/master', ...branches.filter((name) => compareVersions(name, FIRST_TAG_WITH_BUGS) >= 0)];
  }

  /** The first of the commits that a release has. */
  firstIn({ commit }: IndexEntry, commits: readonly string[] = []): string | undefined {
    const all = this.#commits.get(commit) ?? new Set(this.#git('rev-list', commit).map((id) => id.slice(0, 9)));
    this.#commits.set(commit, all);
    return commits.find((each) => all.has(each));
  }

  has({ introducedBy, fixedBy, since }: Hazard, ref: IndexEntry): boolean {
    const version = `${ref.line}.${Math.max(Math.floor(ref.rank), 0)}`;
    const isIn = introducedBy ? this.firstIn(ref, introducedBy) !== undefined : compareVersions(version, since) >= 0;
    return isIn && this.firstIn(ref, fixedBy) === undefined;
  }

  /** The tags that follow from an entry's commits. */
  tagsOf(hazard: Hazard): Tags {
    const affected = this.refs.filter((ref) => ref.released && this.has(hazard, ref));
    const firsts = [...groupBy(affected, ({ line }) => line).values()].map(([first]) => first);
    const last = firsts.at(-1);
    if (!last) throw new Error(`No tag has ${hazard.code}.`);
    // A line that got the bug only in a later tag got it by a backport.
    const start = Math.max(
      firsts.findLastIndex(({ rank }) => rank > 0),
      0,
    );
    const main = firsts[start]!.rank > 0 && start < firsts.length - 1 ? start + 1 : start;
    const next = this.refs.find(({ line }) => line === nextMinor(last.line));
    const fixes = [...firsts, ...(next?.released === false ? [next] : [])].flatMap(({ line, rank }) => {
      const fixed = this.refs.find((ref) => ref.line === line && ref.rank >= rank && this.firstIn(ref, hazard.fixedBy));
      return fixed ? [[line, isReleaseTag(fixed.tag) ? fixed.tag : this.firstIn(fixed, hazard.fixedBy)!] as const] : [];
    });
    return {
      since: hazard.introducedBy ? firsts[main]!.tag : hazard.since,
      backports: hazard.introducedBy && main > 0 ? firsts.slice(0, main).map(({ tag }) => tag) : undefined,
      until: next && !this.has(hazard, next) ? `v${next.line}.0` : undefined,
      fixedIn: fixes.length > 0 ? Object.fromEntries(fixes) : undefined,
    };
  }
}
