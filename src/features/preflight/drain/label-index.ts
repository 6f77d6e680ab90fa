import type { Requirement } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';

/** Narrows a search by label, which keeps the work about linear in the size of the cluster. */
export class LabelIndex<Item> {
  readonly #items: readonly Item[];
  readonly #labelOf: (item: Item, key: string) => string | undefined;
  readonly #byKey = new Map<string, Map<string | undefined, Item[]>>();

  constructor(items: readonly Item[], labelOf: (item: Item, key: string) => string | undefined) {
    this.#items = items;
    this.#labelOf = labelOf;
  }

  /** A superset of what the selector matches. */
  narrow(selector: readonly Requirement[]): readonly Item[] {
    let fewest = this.#items;
    for (const { key, operator, values = [] } of selector) {
      if (operator !== 'In') continue;
      const byValue = this.#byKey.get(key) ?? groupBy(this.#items, (item) => this.#labelOf(item, key));
      this.#byKey.set(key, byValue);
      const groups = [...new Set(values)].map((value) => byValue.get(value) ?? []);
      const items = groups.length === 1 ? (groups[0] ?? []) : groups.flat();
      if (items.length < fewest.length) fewest = items;
    }
    return fewest;
  }
}
