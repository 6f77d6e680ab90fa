import { toText } from '../ansible/value.js';
import { readArchitectures } from '../model/architectures.js';
import type { Architecture } from '../model/state.js';
import { kubeletNodes, nodesOf } from './nodes.js';
import type { Settings } from './settings.js';

export const ARCHITECTURE_VARIABLES: readonly string[] = ['image_arch', 'host_architecture', 'ansible_architecture'];

/** Those that `--arch` or kplan.yaml name, else those of the inventory and the nodes. */
export function statedArchitectures(settings: Settings): readonly Architecture[] {
  if (settings.evidence.architectures?.length) return settings.evidence.architectures;
  const texts = new Set([
    ...ARCHITECTURE_VARIABLES.flatMap((name) => settings.read(name)).map(
      (each) => each.status === 'known' && toText(each.value),
    ),
    ...nodesOf(settings).map(({ architecture }) => architecture),
  ]);
  return [...new Set([...texts].flatMap((text) => (text && readArchitectures(text)) || []))];
}

/** amd64 is assumed for nodes of which nothing says otherwise. */
export function architecturesOf(settings: Settings): readonly Architecture[] {
  return settings.once('architectures', () => {
    const stated = statedArchitectures(settings);
    const nodes = kubeletNodes(settings);
    const everyNodeSays =
      (nodes.length > 0 && nodes.every(({ architecture }) => architecture)) ||
      ARCHITECTURE_VARIABLES.some((name) => settings.read(name).every(({ status }) => status === 'known'));
    const isComplete = stated.length > 0 && (settings.evidence.architectures?.length || everyNodeSays);
    return isComplete ? stated : [...new Set(['amd64' as const, ...stated])];
  });
}
