import { isDeepStrictEqual } from 'node:util';
import { findRef } from '../../catalog/refs.js';
import type { Catalog } from '../../catalog/release.js';
import { SHARED_FOLDER, sharedTags } from '../../catalog/shared-folder.js';
import { shippedIndex } from '../../catalog/shipped.js';
import { codeHas } from '../../findings/codes.js';
import { finding, type Finding } from '../../findings/finding.js';
import { describeState, sameState, type State } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import type { Config } from '../../repository/config/config.js';
import { RECORD_FILE } from '../../repository/files/root.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import type { Change } from './change.js';

/** The findings about what a change says on its own authority. They are shown first, and nothing waives them. */
export function isAuthorsClaim({ code }: Finding): boolean {
  return codeHas(code, 'claim');
}

export function addedWaivers(base: Config, head: Config): Finding[] {
  const keyOf = ({ code, cluster, until }: Config['waivers'][number]): string => JSON.stringify([code, cluster, until]);
  const earlier = new Set(base.waivers.map(keyOf));
  return head.waivers
    .filter((waiver) => !earlier.has(keyOf(waiver)))
    .map(({ code, cluster, until, reason, line }) => {
      const scope = `${cluster ?? 'every cluster'}${until === undefined ? ', with no end' : ` until ${until}`}`;
      return finding('waiver-added', {
        message: `Waives ${code} for ${scope}. Reason given: ${reason}`,
        file: head.file,
        line,
      });
    });
}

function describeRecordChange(name: string, before: RecordEntry | undefined, after: RecordEntry | undefined): string {
  if (!after) return `Removes the record of ${name}, which was at ${before && describeState(before)}.`;
  const next = after.prepared && !isDeepStrictEqual(before?.prepared, after.prepared) ? after.prepared : undefined;
  const prepares = next && `a ${next.kind === 'settings' ? 'settings run at' : 'run to'} ${describeState(next)}`;
  if (!before || !sameState(before, after)) {
    const was = before ? `, where the record had ${describeState(before)}` : '';
    return `Records that ${name} runs ${describeState(after)}${was}${prepares ? `, and prepares ${prepares}` : ''}.`;
  }
  if (prepares) return `Marks ${name}'s next run as prepared: ${prepares}.`;
  const fields = (['commit', 'uid', 'componentPins', 'settings', 'inventory', 'prepared', 'history'] as const).filter(
    (key) => !isDeepStrictEqual(before[key], after[key]),
  );
  return `Changes the record of ${name}: ${fields.join(', ')}.`;
}

/** What `apply` writes: the state that the base had, and the run that the change makes. */
export function isRoutine(before: RecordEntry | undefined, after: RecordEntry | undefined, merged: State): boolean {
  if (!after?.prepared || !sameState(after, before ?? merged) || (before?.prepared && !before.prepared.waiting))
    return false;
  return (
    isDeepStrictEqual(before?.history, after.history) &&
    before?.uid === after.uid &&
    (['settings', 'componentPins', 'inventory'] as const).every((key) =>
      isDeepStrictEqual(before?.[key] ?? after[key], after[key]),
    )
  );
}

export function recordChange(
  name: string,
  before: RecordEntry | undefined,
  after: RecordEntry | undefined,
  routine: boolean,
): Finding[] {
  if (isDeepStrictEqual(before, after)) return [];
  const message = describeRecordChange(name, before, after);
  const remedy = routine || !after ? undefined : 'Only the author says so: kplan has not asked the cluster.';
  return [finding('record-changed', { severity: routine ? 'info' : 'warning', message, remedy, file: RECORD_FILE })];
}

/** One finding for each release whose files in the repository's own catalog the change touches. */
export function catalogChanges({ changed, base, head }: Change, catalog: Catalog): Finding[] {
  const [before, after] = [base, head].map(({ revision }) => sharedTags(revision.layout.tree)) as [string[], string[]];
  const isTouched = (tag: string): boolean =>
    ['json', 'effects.br'].some((ending) => changed.has(`${SHARED_FOLDER}/${tag}.${ending}`));
  const tags = [...new Set([...before, ...after])].filter(isTouched);
  return tags.map((tag) => {
    const file = `${SHARED_FOLDER}/${tag}.json`;
    if (!after.includes(tag))
      return finding('catalog-changed', {
        severity: 'info',
        message: `Removes the repository's data on Kubespray ${tag}.`,
        file,
      });
    const verb = before.includes(tag) ? 'Changes' : 'Adds';
    if (findRef(shippedIndex(), tag))
      return finding('catalog-changed', {
        message: `${verb} data on Kubespray ${tag}, which is ignored, because kplan ships that release.`,
        file,
      });
    const { commit, openBugs } = catalog.load(tag);
    const fixed = openBugs?.fixed.length ? ` It says that this release fixes ${listWords(openBugs.fixed)}.` : '';
    return finding('catalog-changed', {
      message: `${verb} the data on Kubespray ${tag} (commit ${commit.slice(0, 12)}) by which runs to it are judged.${fixed}`,
      remedy:
        'Only the author says so. To check it, run `kplan catalog sync --save` yourself: git must then show no change.',
      file,
    });
  });
}
