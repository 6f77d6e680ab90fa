import { isBlocking, type Finding } from '../../../findings/finding.js';
import { describePlace, listWords } from '../../../model/words.js';
import { annotate, type Annotation, forGithub, workflowCommand } from '../../../render/annotations.js';
import { isAuthorsClaim } from '../claims.js';
import type { ClusterReview, Review } from '../result.js';
import { describeMove, describeVerdict } from './words.js';

/** GitHub shows in the diff only what is on a changed file, so the line that moves a cluster gets its blockers too. */
function annotateMove(cluster: ClusterReview): Annotation[] {
  const { name, movedAt, findings } = cluster;
  const blockers = findings.filter(isBlocking);
  if (!movedAt || blockers.some(({ file }) => file === movedAt.file)) return [];
  const places = blockers.map((each) => `${each.code} at ${describePlace(each)}`);
  const message = `${describeMove(cluster, '->')}${blockers.length > 0 ? ` is blocked by ${listWords(places)}.` : ''}`;
  return [{ level: blockers.length > 0 ? 'error' : 'notice', title: `kplan: ${name}`, message, ...movedAt }];
}

export function reviewForGithub(review: Review, verbose: boolean): string {
  // A step may make only ten annotations of a level, so clusters that share a line share one.
  const shared = new Map<string, { finding: Finding; clusters: string[] }>();
  const placed = [
    ...review.findings.map((finding) => ({ finding, names: [] })),
    ...review.clusters.flatMap(({ name, findings, movedAt }) =>
      findings.map((finding) => ({
        finding: finding.file === undefined ? { ...finding, ...movedAt } : finding,
        names: [name],
      })),
    ),
  ];
  for (const { finding, names } of placed) {
    if (finding.severity === 'info' && !verbose && !isAuthorsClaim(finding)) continue;
    const key = JSON.stringify(finding);
    if (!shared.get(key)?.clusters.push(...names)) shared.set(key, { finding, clusters: [...names] });
  }
  const entries = [...shared.values()].sort(
    (a, b) => Number(isAuthorsClaim(b.finding)) - Number(isAuthorsClaim(a.finding)),
  );
  const annotations = [
    ...entries.map(({ finding, clusters }) => annotate(finding, clusters)),
    ...review.clusters.flatMap(annotateMove),
  ];
  return forGithub(annotations, review.notChecked, `kplan review: ${review.verdict}: ${describeVerdict(review)}.`);
}

export function failureForGithub(message: string): string {
  return workflowCommand({ level: 'error', title: 'kplan could not review this change', message });
}
