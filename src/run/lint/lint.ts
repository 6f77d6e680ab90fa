import type { Definition } from '../../ansible/definition.js';
import { toText } from '../../ansible/value.js';
import { isRead } from '../../catalog/release.js';
import { hasOwnComment } from '../../edit/temporary.js';
import { FIXED } from '../../inventory/recorded-settings.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import type { ClusterView } from '../../repository/cluster.js';
import { unreadName, wasEverKnown } from './names.js';
import { inWrongGroup, outranked } from './places.js';
import type { Remark } from './remark.js';
import { copiedDefaults, wrongValues } from './values.js';

/** What cannot change on a running cluster is best left written out, whatever the default is. */
function isFixed(name: string, { knowledge }: Settings): boolean {
  const fixed = knowledge.cache.get(knowledge.hazards, 'fixed', () => {
    const blockers = knowledge.hazards.filter(({ severity, fires }) => severity === 'blocker' && fires === 'always');
    const guarded = blockers.flatMap(({ when }) =>
      when.flatMap((each) => ('var' in each && each.changes ? each.var : [])),
    );
    return new Set(['kube_version', ...FIXED, ...guarded]);
  });
  return fixed.has(name);
}

/** Gives the lines of the inventory whose templates name a variable. */
function mentionsIn(settings: Settings): (name: string) => Definition[] {
  const pairs = settings
    .templates()
    .flatMap((definition) =>
      (toText(definition.value).match(/\w+/g) ?? []).flatMap((word) =>
        word === definition.name ? [] : { word, definition },
      ),
    );
  const byWord = groupBy(pairs, ({ word }) => word);
  return (name) => byWord.get(name)?.map(({ definition }) => definition) ?? [];
}

/** A line stays while one that stays reads its variable. */
function removableAmong(
  remarks: readonly Remark[],
  settings: Settings,
  isOwnWord: (name: string) => boolean,
  readersOf: (name: string) => Definition[],
): Set<Definition> {
  const { hasHosts, draft } = settings;
  // What is not read may lie beneath a line, or read it.
  if (!hasHosts || settings.unreadFiles().length > 0 || draft.hostsFiles.some(({ unread }) => unread)) return new Set();
  const mayGo = ({ name, syntax, scope }: Definition): boolean =>
    syntax.kind !== 'fixed' && scope.kind !== 'extra' && !isFixed(name, settings) && !isOwnWord(name);
  const going = new Set(
    remarks.flatMap(({ definition, isRemovable }) => (isRemovable && mayGo(definition) ? definition : [])),
  );
  for (let size = Infinity; going.size < size;) {
    size = going.size;
    for (const definition of going)
      if (readersOf(definition.name).some((each) => !going.has(each))) going.delete(definition);
  }
  return going;
}

/** The remarks on these variables, at the settings' own release. With `onlyMistakes`, none on what repeats a default. */
export function lintSettings(
  settings: Settings,
  view: ClusterView,
  names: readonly string[],
  onlyMistakes: boolean = false,
): Remark[] {
  const isOwnWord = (name: string): boolean => view.isOwnWord?.(name) === true;
  const readersOf = mentionsIn(settings);
  const isLive = ({ name }: Definition): boolean => isRead(settings.release, name) || !wasEverKnown(name, settings);
  const all = names.flatMap((name) =>
    isRead(settings.release, name)
      ? [
          ...wrongValues(name, settings),
          ...outranked(name, settings),
          ...inWrongGroup(name, settings),
          ...(onlyMistakes || isFixed(name, settings) ? [] : copiedDefaults(name, settings)),
        ]
      : unreadName(name, settings, (each) => readersOf(each).some(isLive) || isOwnWord(each)),
  );
  // One remark for each line.
  const remarks = [...groupBy(all, ({ definition }) => definition).values()]
    .map(([first]) => first)
    .filter(({ definition }) => !hasOwnComment(settings.draft.tree, definition));
  const removable = onlyMistakes ? new Set() : removableAmong(remarks, settings, isOwnWord, readersOf);
  return remarks
    .map((each) => ({ ...each, isRemovable: removable.has(each.definition) }))
    .filter(({ finding, isRemovable }) => isRemovable || finding.code !== 'variable-equals-default');
}
