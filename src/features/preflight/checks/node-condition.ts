import { finding, type Finding } from '../../../findings/finding.js';
import type { Node, Snapshot } from '../../../live/snapshot/snapshot.js';
import { listWords } from '../../../model/words.js';

const PROBLEMS = [
  {
    code: 'node-cordoned',
    list: 'cordoned',
    words: 'cordoned',
    remedy:
      'Uncordon it before you repeat the run, which would otherwise upgrade it without a drain and leave it cordoned.',
  },
  {
    code: 'node-not-ready',
    list: 'notReady',
    words: 'NotReady',
    remedy: "Look at its kubelet's log, fix it, and verify again.",
  },
] as const;

export function conditionOf(nodes: readonly Node[]): { count: number; cordoned: string[]; notReady: string[] } {
  return {
    count: nodes.length,
    cordoned: nodes.filter((node) => node.cordoned).map(({ name }) => name),
    notReady: nodes.filter((node) => !node.ready).map(({ name }) => name),
  };
}

/** A node that was so before the run is not the run's doing. */
export function nodeProblems(now: Snapshot, before: Snapshot | undefined): Finding[] {
  return PROBLEMS.flatMap(({ code, list, words, remedy }) => {
    const already = new Set(conditionOf(before?.nodes ?? [])[list]);
    const names = conditionOf(now.nodes)[list];
    const [fresh, old] = [names.filter((name) => !already.has(name)), names.filter((name) => already.has(name))];
    return [
      fresh.length > 0 &&
        finding(code, { severity: 'blocker', message: `Still ${words}: ${listWords(fresh)}.`, remedy }),
      old.length > 0 && finding(code, { message: `Still ${words}, as before the run: ${listWords(old)}.` }),
    ].filter((each) => each !== false);
  });
}
