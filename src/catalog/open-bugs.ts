import { readShippedData } from '../model/package-root.js';
import { compareVersions } from '../model/version.js';
import type { SourceTree } from './extract/source-tree.js';
import type { Release } from './release.js';

/** How a tree or its history shows that a bug with no known fix is still there. */
export interface BugSign {
  /** The start of the paths to look at. */
  in: string;
  /** A regular expression that one of those files matches while the bug is there, or that none of them does. */
  has?: string;
  lacks?: string;
  /** The pull requests that would fix it. */
  pulls?: number[];
}

export interface BugSigns {
  /** The oldest line in which the signs were tried. An older one may spell the same fault in another way. */
  triedFrom: string;
  /** By the hazard's code. */
  signs: Record<string, BugSign>;
}

export function bugSigns(): BugSigns {
  return readShippedData('hazards/signs.json') as BugSigns;
}

/** `subjects` are those of the newest commits first, so that a revert is met before what it reverts. */
function isMerged(pull: number, subjects: readonly string[]): boolean {
  const pattern = new RegExp(`\\(#${pull}\\)|^(?:Revert ")?Merge pull request #${pull}\\b`);
  return subjects.find((subject) => pattern.test(subject))?.startsWith('Revert') === false;
}

/** Undefined where the files have moved. */
function showsBug({ in: start, has, lacks }: BugSign, tree: SourceTree): boolean | undefined {
  const files = [...tree].filter(([path]) => path.startsWith(start));
  const pattern = new RegExp(has ?? lacks!, 'm');
  return files.length === 0 ? undefined : files.some(([, { text }]) => pattern.test(text)) === (has !== undefined);
}

/** What a release that kplan does not ship shows of those bugs. One that is in neither list cannot be told. */
export function findOpenBugs(tree: SourceTree, line: string, subjects: readonly string[] = []): Release['openBugs'] {
  const { triedFrom, signs } = bugSigns();
  const found = { fixed: [] as string[], standing: [] as string[] };
  for (const [code, sign] of Object.entries(signs)) {
    const shows = showsBug(sign, tree);
    const isGone = shows === false && compareVersions(line, triedFrom) >= 0;
    if (isGone || sign.pulls?.some((pull) => isMerged(pull, subjects))) found.fixed.push(code);
    else if (shows) found.standing.push(code);
  }
  return found;
}
