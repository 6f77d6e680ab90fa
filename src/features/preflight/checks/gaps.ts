import { notChecked, type NotChecked } from '../../../findings/finding.js';
import type { Gap, Snapshot } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { listWords } from '../../../model/words.js';

/** What cannot be told without each part. */
export type Consequences = Partial<Record<Gap['part'], string>>;

function joinReasons(gaps: readonly Gap[]): string {
  const forbidden = gaps.flatMap((gap) => gap.forbidden ?? []);
  const others = gaps.flatMap((gap) => gap.why ?? []);
  const together = forbidden.length > 0 ? [`This account is forbidden to read ${listWords(forbidden, 30)}.`] : [];
  return [...together, ...others.slice(0, 5), ...(others.length > 5 ? [`And ${others.length - 5} more.`] : [])].join(
    ' ',
  );
}

/** The gaps that matter to a command. One in a `decisive` part could hide a blocker. */
export function describeGaps(
  { gaps }: Snapshot,
  consequences: Consequences,
  decisive: readonly string[] = [],
): NotChecked[] {
  const byPart = groupBy(gaps, (gap): string => gap.part);
  return Object.entries(consequences).flatMap(([part, consequence]) => {
    const own = byPart.get(part);
    return own
      ? [
          notChecked(
            'cluster-not-read',
            `${consequence}. ${joinReasons(own)}`,
            decisive.includes(part) && own.some(({ partial }) => !partial),
          ),
        ]
      : [];
  });
}
