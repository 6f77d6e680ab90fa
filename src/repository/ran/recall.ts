import { isDeepStrictEqual } from 'node:util';
import type { InventoryRequest } from '../../ansible/inventory-request.js';
import { isShallow } from '../../git/refs.js';
import type { Cache } from '../../model/cache.js';
import type { ClusterView, RanInventory } from '../cluster.js';
import { Earlier } from '../earlier.js';
import type { RecordEntry } from '../record/record-entry.js';
import { isAsRecorded, pathOf, type Present, rootsOf, spellExtraVars, withoutGiven } from './inputs.js';

export interface RecallRequest {
  /** Undefined outside git. */
  present: Present | undefined;
  view: ClusterView;
  entry: RecordEntry;
  record: ReadonlyMap<string, RecordEntry>;
  /** `-e` on kplan's own command line, which counts for both sides. */
  given: readonly string[];
  /** The plan's, so that a file is parsed once. */
  cache: Cache;
}

/** A variable that is written as it was keeps its present definition, and with it a secret that the record lacks. */
function extraVarsThatRan(
  present: Present,
  own: ClusterView,
  recorded: readonly string[],
): InventoryRequest['extraVars'] | undefined {
  const spelled = spellExtraVars(own.inventory.extraVars, present.place);
  if (
    isDeepStrictEqual(
      spelled.map(([text]) => text),
      recorded,
    )
  )
    return undefined;
  const byText = new Map(spelled);
  return recorded.map(
    (text) => byText.get(text) ?? (text.startsWith('@') ? `@${pathOf(present, text.slice(1))}` : text),
  );
}

/** The inventory that a record says the cluster last ran. */
export async function recallInventory({
  present,
  view,
  entry,
  record,
  given,
  cache,
}: RecallRequest): Promise<RanInventory> {
  const recorded = entry.inventory;
  if (!present) return { status: 'not-noted', isInGit: false };
  if (!recorded) return { status: 'not-noted', isInGit: true };
  const own = withoutGiven(view, given);
  const roots = [...new Set([...Object.keys(recorded.objects), ...rootsOf(present, own)])];
  const sources = recorded.sources?.map((key) => pathOf(present, key)) ?? view.inventory.sources;
  const extraVars = extraVarsThatRan(present, own, recorded.extraVars ?? []);
  if (
    roots.every((root) => isAsRecorded(present, recorded, root)) &&
    !extraVars &&
    isDeepStrictEqual(sources, view.inventory.sources)
  )
    return { status: 'found', view };

  const tree = await (await import('./rebuild.js')).rebuildTree(present, recorded, roots, record);
  if (Array.isArray(tree))
    return {
      status: 'lost',
      paths: tree,
      isShallow: await present.cache.get(present, 'shallow', () => isShallow(present.place.root)),
    };
  // A source that git ignores may have gone since.
  const isThere = sources.every((source) => tree.kind(source) !== 'missing');
  const inventory = {
    ...view.inventory,
    sources: isThere ? sources : view.inventory.sources,
    extraVars: extraVars ? [...extraVars, ...given] : view.inventory.extraVars,
  };
  const found = { ...view, tree, inventory, findings: [], notChecked: [] };
  return {
    status: 'found',
    view: await new Earlier('the last run', tree, present.tree).complete(found, cache, inventory.listings),
  };
}
