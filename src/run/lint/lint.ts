import { toText } from '../../ansible/value.js';
import { isRead } from '../../catalog/release.js';
import { hasOwnComment } from '../../edit/temporary.js';
import { FIXED } from '../../inventory/recorded-settings.js';
import { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import type { ClusterView } from '../../repository/cluster.js';
import { unreadName } from './names.js';
import { inWrongGroup, outranked } from './places.js';
import type { Remark } from './remark.js';
import { copiedDefaults, wrongValues } from './values.js';

/** What cannot change on a running cluster is best left written out, whatever the default is. */
function isFixed(name: string, { knowledge }: Settings): boolean {
  const fixed = knowledge.cache.get(knowledge.hazards, 'fixed', () => {
    const blockers = knowledge.hazards.filter(({ severity, fires }) => severity === 'blocker' && fires === 'always');
    const guarded = blockers.flatMap(({ when = [] }) =>
      when.flatMap((each) => ('var' in each && each.changes ? each.var : [])),
    );
    return new Set(['kube_version', ...FIXED, ...guarded]);
  });
  return fixed.has(name);
}

/** The remarks on these variables, at the settings' own release. With `onlyMistakes`, none on what repeats a default. */
export function lintSettings(
  settings: Settings,
  view: ClusterView,
  names: readonly string[],
  onlyMistakes: boolean = false,
): Remark[] {
  const isOwnWord = (name: string): boolean => view.isOwnWord?.(name) === true;
  const mentioned = new Set(
    settings.templates().flatMap(
      ({ name, value }) =>
        toText(value)
          .match(/\w+/g)
          ?.filter((word) => word !== name) ?? [],
    ),
  );
  // What is not read may lie beneath a line, or read it.
  const isWhole =
    settings.hasHosts && settings.unreadFiles().length === 0 && !settings.draft.hostsFiles.some(({ unread }) => unread);
  return names.flatMap((name) => {
    const all = isRead(settings.release, name)
      ? [
          ...wrongValues(name, settings),
          ...outranked(name, settings),
          ...inWrongGroup(name, settings),
          ...(onlyMistakes || isFixed(name, settings) ? [] : copiedDefaults(name, settings)),
        ]
      : unreadName(name, settings, (each) => mentioned.has(each) || isOwnWord(each));
    const mayGo = (): boolean => isWhole && !isFixed(name, settings) && !mentioned.has(name) && !isOwnWord(name);
    // One remark for each line.
    return [...groupBy(all, ({ definition }) => definition).values()].flatMap(([first]) => {
      if (hasOwnComment(settings.draft.tree, first.definition)) return [];
      const isRemovable =
        first.isRemovable === true &&
        !onlyMistakes &&
        first.definition.syntax.kind !== 'fixed' &&
        first.definition.scope.kind !== 'extra' &&
        mayGo();
      return first.finding.code === 'variable-equals-default' && !isRemovable ? [] : { ...first, isRemovable };
    });
  });
}
