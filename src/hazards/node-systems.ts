import type { ClusterNode } from '../inventory/nodes.js';
import type { NodeCondition } from '../knowledge/hazard-schema.js';
import type { Knowledge, OperatingSystem } from '../knowledge/knowledge.js';
import { groupBy } from '../model/collections.js';
import { listWords } from '../model/words.js';

export function systemOf({ nodes, cache }: Knowledge, osImage: string = ''): OperatingSystem | undefined {
  return cache.get(nodes, osImage, () => nodes.systems.find(({ pattern }) => new RegExp(pattern).test(osImage)));
}

export function describeNodes(nodes: readonly ClusterNode[]): string {
  const groups = groupBy(nodes, (node) => node.osImage ?? `kernel ${node.kernelVersion}`);
  return listWords(
    [...groups].map(
      ([system, group]) =>
        `${system} (${listWords(
          group.map(({ name }) => name),
          3,
        )})`,
    ),
  );
}

/** Those that run the system which a hazard needs. Undefined where it names none, or a node that might is not known. */
export function nodesWithSystem({ system }: NodeCondition, nodes: readonly ClusterNode[]): ClusterNode[] | undefined {
  if (system === undefined || nodes.length === 0) return undefined;
  const pattern = new RegExp(system);
  const found = nodes.filter(({ osImage }) => pattern.test(osImage?.replace(' GNU/Linux', '') ?? ''));
  return found.length > 0 || nodes.every(({ osImage }) => osImage) ? found : undefined;
}
