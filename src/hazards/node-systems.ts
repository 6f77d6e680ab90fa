import type { ClusterNode } from '../inventory/nodes.js';
import type { NodeCondition } from '../knowledge/hazard-schema.js';
import type { Knowledge, OperatingSystem } from '../knowledge/knowledge.js';
import { groupBy } from '../model/collections.js';
import { compareVersions, minorOf } from '../model/version.js';
import { listWords } from '../model/words.js';

type NodeTest = Pick<NodeCondition, 'system' | 'signs' | 'kernelBelow'>;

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

/** Undefined where too little is known of the node. */
function meets({ system, signs, kernelBelow }: NodeTest, node: ClusterNode): boolean | undefined {
  const { osImage, kernelVersion } = node;
  const answers = [
    system === undefined || (osImage ? new RegExp(system).test(osImage.replace(' GNU/Linux', '')) : undefined),
    signs === undefined || (node.signs && signs.every((sign) => node.signs!.includes(sign))),
    kernelBelow === undefined || (kernelVersion ? compareVersions(minorOf(kernelVersion), kernelBelow) < 0 : undefined),
  ];
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}

export function asksOfNodes({ system, signs, kernelBelow }: NodeTest): boolean {
  return (system ?? signs ?? kernelBelow) !== undefined;
}

/** Those that are as a hazard needs them. Undefined where it asks nothing that can be seen, or a node that might be is not known. */
export function nodesMeeting(condition: NodeTest, nodes: readonly ClusterNode[]): ClusterNode[] | undefined {
  if (!asksOfNodes(condition) || nodes.length === 0) return undefined;
  const answers = groupBy(nodes, (node) => meets(condition, node));
  return answers.get(true) ?? (answers.has(undefined) ? undefined : []);
}
