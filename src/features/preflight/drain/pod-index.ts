import type { Pod, Requirement } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { LabelIndex } from './label-index.js';
import { labelOf, selects } from '../../../live/selectors.js';

export class PodIndex {
  readonly #everywhere: LabelIndex<Pod>;
  readonly #byNamespace = new Map<string, LabelIndex<Pod>>();
  readonly #byNode: Map<string | undefined, Pod[]>;

  constructor(pods: readonly Pod[]) {
    this.#everywhere = new LabelIndex(pods, labelOf);
    for (const [namespace, own] of groupBy(pods, (pod) => pod.namespace)) {
      this.#byNamespace.set(namespace, new LabelIndex(own, labelOf));
    }
    this.#byNode = groupBy(pods, (pod) => pod.node);
  }

  on(node: string): readonly Pod[] {
    return this.#byNode.get(node) ?? [];
  }

  /** Without `namespaces`, in all of them. */
  select(selector: readonly Requirement[], namespaces: readonly string[] | undefined): Pod[] {
    const indexes = namespaces?.flatMap((namespace) => this.#byNamespace.get(namespace) ?? []) ?? [this.#everywhere];
    return indexes.flatMap((index) => index.narrow(selector).filter((pod) => selects(selector, pod)));
  }
}
