import type { Definition } from '../../ansible/definition.js';
import { allDefinitions } from '../../edit/confirm.js';
import type { Cause } from '../../edit/describe.js';
import { makeChanges } from '../../edit/make-changes.js';
import { changedSettings } from '../../inventory/changes.js';
import type { Settings } from '../../inventory/settings.js';
import { CannotEdit } from '../../model/splice.js';
import type { FileWrite } from '../../repository/write/transaction.js';
import type { Remark } from '../../run/lint/remark.js';
import { writesOf } from '../../workspace/diff.js';

/** A cluster's inventory, and what is wrong with it. */
export interface Linted {
  settings: Settings;
  remarks: Remark[];
}

const CAUSE: Cause = { code: 'variable-dead', severity: 'info', reason: 'No node changes without this line' };

/** The same for every cluster that reads the file. */
export function lineOf({ file, line, name }: Definition): string {
  return `${file}:${line} ${name}`;
}

/** Undefined where the lines cannot be taken out, as when an alias needs one. */
function without(settings: Settings, lines: readonly Definition[]): Settings | undefined {
  try {
    return makeChanges(
      settings,
      lines.map((definition) => ({ kind: 'remove', definition })),
      CAUSE,
    ).settings;
  } catch (error) {
    if (error instanceof CannotEdit) return undefined;
    throw error;
  }
}

/** The lines whose removal fails, or lets another value through. */
function harmful(settings: Settings, lines: readonly Definition[]): Definition[] {
  const edited = without(settings, lines);
  if (edited) {
    const changed = new Set(changedSettings(settings, edited));
    const direct = lines.filter(({ name }) => changed.has(name));
    if (direct.length > 0 || changed.size === 0) return direct;
  }
  if (lines.length === 1) return [...lines];
  const found = [lines.slice(0, lines.length >> 1), lines.slice(lines.length >> 1)].flatMap((half) =>
    harmful(settings, half),
  );
  return found.length > 0 ? found : [...lines];
}

/** Removes those of the `chosen` clusters' lines that every cluster which reads them can do without. */
export function removeLines(
  chosen: readonly Linted[],
  others: readonly Linted[],
): { removed: Set<string>; writes: FileWrite[] } {
  const all = [...chosen, ...others];
  const removableIn = ({ remarks }: Linted): Definition[] =>
    remarks.flatMap(({ definition, isRemovable }) => (isRemovable ? definition : []));
  const removed = new Set(chosen.flatMap(removableIn).map(lineOf));
  for (const cluster of all) {
    const own = new Set(removableIn(cluster));
    for (const definition of allDefinitions(cluster.settings.variables))
      if (!own.has(definition)) removed.delete(lineOf(definition));
  }
  const linesOf = (cluster: Linted): Definition[] => removableIn(cluster).filter((each) => removed.has(lineOf(each)));
  for (let size = Infinity; removed.size < size;) {
    size = removed.size;
    for (const cluster of all.filter((each) => linesOf(each).length > 0))
      for (const definition of harmful(cluster.settings, linesOf(cluster))) removed.delete(lineOf(definition));
  }
  const writes = all
    .filter((each) => linesOf(each).length > 0)
    .flatMap((cluster) => writesOf(without(cluster.settings, linesOf(cluster))!.draft.tree));
  return { removed, writes: [...new Map(writes.map((write) => [write.path, write])).values()] };
}
