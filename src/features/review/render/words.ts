import { type Finding, isBlocking } from '../../../findings/finding.js';
import { groupBy } from '../../../model/collections.js';
import { describeState } from '../../../model/state.js';
import { listWords, plural } from '../../../model/words.js';
import { countFindings, shareFindings } from '../../../render/findings.js';
import { BASES } from '../../../render/plan-words.js';
import { describeSettings } from '../../../render/setting-words.js';
import type { PlaybookCommand } from '../../../run/command.js';
import { isAuthorsClaim } from '../claims.js';
import type { ClusterReview, Review, ReviewFinding } from '../result.js';

export function allFindings({ findings, clusters }: Review): ReviewFinding[] {
  return [...findings, ...clusters.flatMap((cluster) => cluster.findings)];
}

/** Warnings first, so that none is cut from a long list. */
export function authorsClaims(review: Review): Finding[] {
  return allFindings(review)
    .filter(isAuthorsClaim)
    .sort((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'));
}

export function ownFindings({ findings }: { findings: readonly ReviewFinding[] }): ReviewFinding[] {
  return findings.filter((each) => !isAuthorsClaim(each));
}

/** It holds no text from the repository. */
export function describeVerdict(review: Review): string {
  const { clusters, clusterCount, findings, only } = review;
  if (only !== undefined) {
    const reach =
      clusters.length === 0 ? 'the change does not reach the chosen cluster' : 'only the chosen cluster was judged';
    return `${countFindings(allFindings(review))}; ${reach}`;
  }
  if (clusters.length === 0 && findings.length === 0) return `the change reaches no cluster (${clusterCount} found)`;
  const total = clusterCount + clusters.filter(({ change }) => change === 'removed').length;
  return `${countFindings(allFindings(review))}; the change reaches ${clusters.length} of ${plural(total, 'cluster')}`;
}

export function describeMove({ change, before, after }: ClusterReview, arrow: string): string {
  const [from, to] = [before && describeState(before), after && describeState(after)];
  const move = from === to || from === null || to === null ? (to ?? from ?? 'state unknown') : `${from} ${arrow} ${to}`;
  return change === 'upgrade' ? move : `${move} (${CHANGES[change]})`;
}

export const CHANGES: Readonly<Record<ClusterReview['change'], string>> = {
  upgrade: 'upgrade',
  settings: 'settings only',
  added: 'new cluster',
  removed: 'removed',
  reverted: 'revert',
  recorded: 'record only',
};

export function describeBasis({ basis, change, command }: ClusterReview): string | undefined {
  return change === 'upgrade' || (change === 'settings' && command !== null) ? BASES[basis] : undefined;
}

/** Those that fail come first. A change that fails is not to be merged, so no cluster has anything to run. */
export function failingFirst({ verdict, clusters }: Review): ClusterReview[] {
  const shown =
    verdict === 'fail'
      ? clusters.map((each) => ({
          ...each,
          command: undefined,
          commandBefore: undefined,
          drains: undefined,
          commandNote: undefined,
        }))
      : clusters;
  return shown.toSorted((a, b) => Number(b.findings.some(isBlocking)) - Number(a.findings.some(isBlocking)));
}

/** The finding with its replacement taken out of the sentence, for a format that shows that as a block. */
export function withoutReplacement(finding: ReviewFinding): ReviewFinding {
  const { remedy, replacement } = finding;
  return replacement && remedy?.endsWith(replacement)
    ? { ...finding, remedy: remedy.slice(0, -replacement.length).trimEnd() }
    : finding;
}

/** The findings of no one cluster, among them those that several share, and each cluster with the rest of its own. */
export function arranged(review: Review): { general: ReviewFinding[]; clusters: ClusterReview[] } {
  const clusters = failingFirst(review);
  const { shared, isShared } = shareFindings(
    clusters.map((cluster) => ({ name: cluster.name, findings: ownFindings(cluster) })),
  );
  return {
    general: [...ownFindings(review), ...shared],
    clusters: clusters.map((cluster) => ({ ...cluster, findings: cluster.findings.filter((each) => !isShared(each)) })),
  };
}

/** What changes, a line for each setting and for each kind of change to the hosts. */
export function listChanges({ settingChanges, hostChanges }: ClusterReview, verbose: boolean): string[] {
  const alike = groupBy(hostChanges, ({ change, groups, details }) => JSON.stringify([change, groups, details]));
  const hosts = [...alike.values()].map((group) => {
    const [{ change, groups, details }] = group;
    const names = listWords(
      group.map(({ host }) => host),
      verbose ? Infinity : 6,
    );
    const what = change === 'changed' ? [] : [`${change} ${change === 'added' ? 'to' : 'from'} ${listWords(groups)}`];
    return `${names}: ${[...what, ...details].join(', ')}`;
  });
  const shown =
    verbose || hosts.length <= 12
      ? hosts
      : [...hosts.slice(0, 12), `And ${hosts.length - 12} more changes of hosts: --verbose lists them`];
  return [...shown, ...describeSettings(settingChanges, verbose)];
}

export function commandsOf({ commandBefore, command }: ClusterReview): PlaybookCommand[] {
  return [commandBefore, command].flatMap((each) => each ?? []);
}

export function describeCommand({ drains, commandNote }: ClusterReview): string | undefined {
  return (
    [drains !== undefined && `It drains ${plural(drains, 'node')}.`, commandNote].filter(Boolean).join(' ') || undefined
  );
}
