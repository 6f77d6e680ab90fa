import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { sameValue, scalarsOf, toText } from '../../ansible/value.js';
import { finding, type Finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { placeOf } from '../../inventory/readings.js';
import { groupBy } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import type { Result } from '../../schemas/common.js';
import type { rehearseSchema } from '../../schemas/rehearse.js';
import type { RenderedFile } from './driver.js';
import { hostsLike, isChosen, type Reporting } from './failures.js';
import { podsReplaced } from './workloads.js';

export type Change = Result<typeof rehearseSchema>['changes'][number];

interface Pair {
  host: string;
  path: string;
  was?: RenderedFile;
  now?: RenderedFile;
}

export function pairsOf(before: readonly RenderedFile[], after: readonly RenderedFile[]): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const [side, files] of [
    ['now', after],
    ['was', before],
  ] as const) {
    for (const file of files) {
      const { host, path } = file;
      const key = JSON.stringify([host, path]);
      pairs.set(key, { ...pairs.get(key), host, path, [side]: file });
    }
  }
  return [...pairs.values()].filter(({ was, now }) => was?.content !== now?.content);
}

/** Without the context and the line numbers. */
export function changedLines(diff: string): string {
  return diff.replace(/^[ @].*\n/gm, '');
}

/** Hosts whose changed lines are the same share one entry. */
export function findChanges(pairs: readonly Pair[], reporting: Reporting): Change[] {
  const { conceal } = reporting;
  const changes = pairs.map(({ host, path, was, now }): Change => {
    const [old, fresh] = [was, now].map((file) => conceal(file?.content ?? '', path, file?.reads));
    const patch = structuredPatch(path, path, old ?? '', fresh ?? '', '', '', { context: 2 });
    const diff = old === fresh ? 'Only a secret changes.\n' : formatPatch(patch, OMIT_HEADERS);
    const change = !was ? 'added' : now ? 'changed' : 'removed';
    const restarts = [...(now?.restarts ?? []), ...(was && now ? podsReplaced(was, now) : [])];
    return { hosts: [host], path, change, diff, restarts };
  });
  const alike = groupBy(changes, ({ path, diff }) => `${path}\n${changedLines(diff)}`);
  const order = ({ restarts, change }: Change): number => (restarts.length > 0 ? 0 : change === 'changed' ? 1 : 2);
  return [...alike.values()]
    .map((group) => ({
      ...group[0],
      hosts: hostsLike(
        group.flatMap(({ hosts }) => hosts),
        reporting,
      ),
    }))
    .sort((a, b) => order(a) - order(b) || (a.path < b.path ? -1 : 1));
}

function countIn(file: RenderedFile | undefined, text: string): number {
  return file ? file.content.split(text).length - 1 : 0;
}

/** A value that the run does not edit, that went into a file before, and that the new file no longer takes. */
export function findLostSettings(
  pairs: readonly Pair[],
  after: readonly RenderedFile[],
  transition: Pick<Transition, 'before' | 'after'>,
): Finding[] {
  const lost = pairs.flatMap(({ host, path, was, now }) =>
    (was?.reads ?? []).flatMap((name) => {
      if (!transition.before.isSet(name) || now?.reads.includes(name) || name.endsWith('_version')) return [];
      const [old, reading] = [transition.before, transition.after].map(({ variables }) =>
        variables.readFor(host, name),
      );
      if (
        old?.status !== 'known' ||
        reading?.status !== 'known' ||
        !sameValue(old.value, reading.value) ||
        !isChosen(old, transition.before)
      )
        return [];
      const texts = scalarsOf(old.value).flatMap((each) =>
        typeof each === 'boolean' || each === null ? [] : toText(each),
      );
      const isGone = (text: string): boolean =>
        text.length >= 2 &&
        countIn(was, text) > countIn(now, text) &&
        (now !== undefined || after.every((file) => countIn(file, text) === 0));
      return texts.some(isGone) ? { reading, path } : [];
    }),
  );
  return [...groupBy(lost, ({ reading }) => reading.name).values()].map((group) => {
    const [{ reading }] = group;
    const { file, line } = placeOf(reading);
    return finding('rehearsal-setting-lost', {
      ...placeOf(reading),
      line: file === undefined || line === undefined ? undefined : transition.after.draft.tree.lineOnDisk(file, line),
      message: `${reading.name} went into ${listWords([...new Set(group.map(({ path }) => path))], 3)}, and with ${transition.after.tag} it no longer does.`,
      remedy: "Read that file's diff, and look for the variable that replaces it.",
    });
  });
}
