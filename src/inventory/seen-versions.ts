import { groupBy } from '../model/collections.js';
import { listWords } from '../model/words.js';
import type { SeenNode, SeenVersion } from '../repository/evidence.js';

export function kubeletVersions(nodes: readonly Pick<SeenNode, 'name' | 'kubeletVersion'>[]): SeenVersion[] {
  return nodes.flatMap(({ name, kubeletVersion: version }) =>
    version ? [{ version, what: 'the kubelet', on: name }] : [],
  );
}

/** Such as `the kubelet is 1.31.4 on a and b`. */
export function describeVersionsSeen(seenVersions: readonly SeenVersion[]): string {
  const groups = [...groupBy(seenVersions, ({ what, version }) => `${what} is ${version}`)];
  const phrases = groups.map(([phrase, group]) => {
    const nodes = [...new Set(group.flatMap(({ on }) => on ?? []))];
    return nodes.length > 0 ? `${phrase} on ${listWords(nodes)}` : phrase;
  });
  return phrases.slice(0, 6).join('; ');
}
