import { finding, type Finding, type NotChecked, notChecked } from '../../findings/finding.js';
import { Cache } from '../../model/cache.js';
import { pick } from '../../model/collections.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import { plainState, sameState, type State } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import { drift } from '../../plan/drift.js';
import { findPosition } from '../../position/position.js';
import type { Cluster } from '../../repository/cluster.js';
import { vulnerabilitiesNotChecked } from '../../run/vulnerabilities.js';
import type { Change } from './change.js';
import { isRoutine, recordChange } from './claims.js';
import { type NextCommand, nextCommand, noCommand } from './next-command.js';
import { isRevert, pendingRunFindings } from './pending-run.js';
import { compareCluster, type Comparison, type ReviewContext } from './read-cluster.js';
import { reviewRebuilds } from './rebuilt.js';
import type { ClusterChange, ClusterReview, ReviewFinding } from './result.js';
import { type ReviewedRun, reviewRun } from './run-review.js';
import { reviewSettings, type SettingsReview } from './settings-review.js';

export interface Reviewed {
  cluster: ClusterReview;
  notChecked: NotChecked[];
}

const RELEASE_NOT_KNOWN = notChecked(
  'release-not-known',
  'The checks that depend on the Kubespray release, which no pin names. The change moves no version. `kplan init --from-tag TAG` saves the release.',
);

/** The pin where the release moves and the version does not, else the version, else whatever lost it. */
function findMove(change: Change, { earlier, declared, merged, wanted }: Comparison): ClusterReview['movedAt'] {
  const { view } = declared.inventory;
  const version = declared.settings.read('kube_version').flatMap(({ definition }) => definition ?? []);
  const lost = (earlier?.settings.read('kube_version') ?? []).map(({ definition }) => ({
    file: definition?.file,
    line: undefined,
  }));
  const pins = merged.tag === wanted.tag ? [] : view.pins;
  const places = [...pins, ...(merged.kubeVersion === wanted.kubeVersion ? [] : [...version, ...lost])];
  const real = places.flatMap(({ file, line }) => (file === undefined ? [] : { file: view.tree.realPath(file), line }));
  return real.find(({ file }) => change.changed.has(file));
}

function kindOf(comparison: Comparison, isNew: boolean, isAltered: boolean): ClusterChange {
  if (isNew) return 'added';
  if (isRevert(comparison)) return 'reverted';
  if (
    !sameState(comparison.start, comparison.wanted) &&
    (isAltered || !sameState(comparison.merged, comparison.wanted))
  )
    return 'upgrade';
  return isAltered ? 'settings' : 'recorded';
}

function endsOf(
  kind: ClusterChange,
  { start, merged, wanted, baseRecord, headRecord }: Comparison,
): [from: State, to: State] {
  if (kind === 'recorded') return [baseRecord ?? merged, headRecord ?? wanted];
  return [kind === 'reverted' ? merged : start, wanted];
}

function moveFindings(change: Change, before: Cluster | undefined, after: Cluster): Finding[] {
  if (!before || (before.name === after.name && before.inventory.join() === after.inventory.join())) return [];
  const losesRecord = change.base.record.has(before.name) && !change.head.record.has(after.name);
  const message = `It was ${before.name} at ${listWords(before.inventory)} before this change, and is judged as the same cluster.`;
  const remedy = losesRecord
    ? `Rename its entry in the record to ${after.name}, or later plans lose what it last ran, and take a pending run for done.`
    : undefined;
  return [
    finding('cluster-moved', { severity: losesRecord ? 'blocker' : 'info', message, remedy, file: after.inventory[0] }),
  ];
}

/** The checks of the run know a variable better than the lint does. */
function withMistakes(findings: readonly ReviewFinding[], mistakes: readonly Finding[]): ReviewFinding[] {
  const named = new Set(findings.flatMap(({ variable, severity }) => (severity === 'info' ? [] : (variable ?? []))));
  return [...findings, ...mistakes.filter(({ variable = '' }) => !named.has(variable))];
}

function whatToRun(
  kind: ClusterChange,
  comparison: Comparison,
  { isIdle }: SettingsReview,
  run: ReviewedRun,
): NextCommand {
  if (kind === 'reverted' || kind === 'recorded') return { command: null };
  return isIdle ? noCommand(comparison) : nextCommand(comparison, run, kind === 'added');
}

/** `isAltered` is false where the change reaches the cluster through its record alone. */
export async function reviewCluster(
  change: Change,
  before: Cluster | undefined,
  after: Cluster,
  isAltered: boolean,
  context: ReviewContext,
): Promise<Reviewed> {
  const comparison = await compareCluster(change, before, after, context);
  const { start, merged, wanted, baseRecord, headRecord, isVersionUnread, isReleaseUnread, declared } = comparison;
  const kind = kindOf(comparison, !before && !baseRecord, isAltered);
  const hasRun = kind !== 'reverted' && kind !== 'recorded';
  const settings = reviewSettings(change, comparison);
  const reviewed = reviewRun(comparison, hasRun && kind !== 'added' && !settings.isIdle);
  const { run, edits } = reviewed;
  const findings = withMistakes(reviewed.findings, settings.findings);
  const movedAt = findMove(change, comparison);
  const rebuilds = await reviewRebuilds(change, after, declared.settings);
  const shown = ({ tag, kubeVersion }: State): State => ({
    tag: isReleaseUnread && !baseRecord ? 'unknown' : tag,
    kubeVersion: isVersionUnread || (isReleaseUnread && declared.status === 'unset') ? 'unknown' : kubeVersion,
  });
  const isRead = !isVersionUnread && !isReleaseUnread;
  const [from, to] = endsOf(kind, comparison);
  const isShown = hasRun && isRead && (kind === 'upgrade' || run.components.some((each) => each.from !== each.to));
  const vulnerabilities = isShown ? run.vulnerabilities : undefined;
  const placed = [...pendingRunFindings(comparison), ...findings, ...drift(comparison, wanted)].map((each) =>
    each.file === undefined && each.severity === 'blocker' ? { ...each, ...movedAt } : each,
  );
  return {
    cluster: {
      name: after.name,
      change: kind,
      before: kind === 'added' ? null : shown(from),
      after: shown(to),
      basis: isRead ? start.basis : 'assumed',
      components: isRead ? run.components.map((each) => (kind === 'added' ? { ...each, from: null } : each)) : [],
      findings: [
        ...recordChange(after.name, baseRecord, headRecord, isRoutine(baseRecord, headRecord, merged)),
        ...moveFindings(change, before, after),
        ...rebuilds.findings,
        ...placed,
      ],
      vulnerabilities,
      edits,
      ...pick(settings, 'settingChanges', 'hostChanges'),
      ...(!isReleaseUnread && whatToRun(kind, comparison, settings, reviewed)),
      movedAt,
    },
    notChecked: [
      ...comparison.notChecked,
      ...settings.notChecked,
      ...rebuilds.notChecked,
      ...(isReleaseUnread ? [RELEASE_NOT_KNOWN] : hasRun && !settings.isIdle ? run.notChecked : []),
      ...(isShown ? [vulnerabilitiesNotChecked(context.knowledge, context.waivers.today)] : []),
    ],
  };
}

/** Null where the base does not say. Nothing is concluded from it. */
async function lastState(change: Change, cluster: Cluster, context: ReviewContext): Promise<State | null> {
  const record = change.base.record.get(cluster.name);
  if (record) return plainState(record);
  const read = async (): Promise<State> => {
    const view = await change.base.revision.view(cluster);
    return plainState(
      findPosition({ knowledge: context.knowledge, waivers: context.waivers, cache: new Cache(), view }).start,
    );
  };
  const state = await read().catch(asKplanError);
  return state instanceof KplanError ? null : state;
}

export async function reviewRemoval(change: Change, cluster: Cluster, context: ReviewContext): Promise<Reviewed> {
  const { name, inventory } = cluster;
  const record = change.base.record.get(name);
  const removal = finding('cluster-removed', {
    message: `${listWords(inventory)} is not a cluster after this change, so no later change to it is reviewed. Its machines are not touched.`,
    remedy: 'If it still runs, keep its inventory, or list it in kplan.yaml.',
    file: inventory[0],
  });
  return {
    cluster: {
      name,
      change: 'removed',
      before: await lastState(change, cluster, context),
      after: null,
      basis: record ? 'recorded' : 'assumed',
      components: [],
      findings: [...recordChange(name, record, change.head.record.get(name), false), removal],
      edits: [],
      settingChanges: [],
      hostChanges: [],
      command: null,
    },
    notChecked: [],
  };
}
