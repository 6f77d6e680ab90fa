import { finding, type Finding, mergeReports, notCheckedOfClusters, verdictOf } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import type { Environment } from '../../repository/ansible-config.js';
import type { Cluster, ClusterView } from '../../repository/cluster.js';
import { NO_CONFIG } from '../../repository/config/config.js';
import type { Evidence } from '../../repository/evidence.js';
import { folderOf, isWithin, under } from '../../repository/files/paths.js';
import { assignEvidence } from '../../workspace/evidence.js';
import { loadKnowledge } from '../../workspace/load-knowledge.js';
import { describeIdleWaivers, withWaiversOf } from '../../workspace/waivers.js';
import { type Change, type ChangeOptions, openChange } from './change.js';
import { addedWaivers, catalogChanges, recordChange } from './claims.js';
import { reviewCluster, type Reviewed, reviewRemoval } from './cluster-review.js';
import { hasSameRecord, isAltered, type Pair, pairClusters } from './pairs.js';
import type { ReviewContext } from './read-cluster.js';
import type { Review } from './result.js';

export interface ReviewOptions extends ChangeOptions, Omit<ReviewContext, 'knowledge'> {
  /** Takes what should be said beside the result. */
  note?: (text: string) => void;
  evidence?: Evidence;
}

/** Where kplan.yaml lists the clusters, a change to another inventory would otherwise pass silently. */
function unlistedClusters({ head, changed, reach, only }: Change): Finding[] {
  const { layout } = head.revision;
  if (layout.config.clusters.length === 0 || only !== undefined) return [];
  const listed = new Set(
    head.clusters.flatMap(({ inventory }) => inventory.map((source) => folderOf(layout.tree, source))),
  );
  const others = layout.survey.folders.filter(({ path }) => !listed.has(path));
  if (!others.some(({ path }) => [...changed].some((each) => isWithin(each, path === '.' ? '' : path)))) return [];
  return layout.discover().flatMap(({ cluster: { inventory } }) => {
    const [source = '.'] = inventory;
    const folder = folderOf(layout.tree, source);
    if (listed.has(folder) || ![source, under(layout.tree, folder, 'group_vars')].some((path) => reach.touches(path)))
      return [];
    const message = `The change reaches ${source}, which is not among the clusters of ${layout.config.file}, so it is not judged.`;
    return finding('cluster-not-listed', { message, remedy: 'List it there.', file: source });
  });
}

/** An entry for a cluster that is not there yet would be believed once it is. */
function strayRecordChanges({ base, head }: Change, pairs: readonly Pair[]): Finding[] {
  if (base.record === head.record) return [];
  const names = new Set(pairs.flatMap((pair) => [pair.base?.name, pair.head?.name]));
  const stray = [...head.record.keys()].filter((name) => !names.has(name));
  return stray.flatMap((name) => recordChange(name, base.record.get(name), head.record.get(name), false));
}

function isInCi(environment: Environment): boolean {
  return ['CI', 'GITHUB_ACTIONS', 'GITLAB_CI', 'JENKINS_URL', 'TF_BUILD'].some(
    (name) => !/^(?:|0|false)$/i.test(environment[name] ?? ''),
  );
}

/** The hook judges what is about to be committed, and on a clean checkout that is rightly nothing. */
function isHook({ base, environment }: Pick<ChangeOptions, 'base' | 'environment'>): boolean {
  return base === 'HEAD' && environment?.PRE_COMMIT === '1';
}

/** A review covers many clusters, so an error says which one it is about. */
function naming({ name }: Cluster): (error: unknown) => never {
  return (error) => {
    const { code, message } = asKplanError(error);
    throw new KplanError(code, `${name} cannot be reviewed. ${message}`);
  };
}

function viewsAsked({ head, only }: Change): Promise<ClusterView[]> {
  const asked = head.clusters.filter(({ name }) => (only ?? name) === name);
  return Promise.all(asked.map((cluster) => head.revision.view(cluster).catch(naming(cluster))));
}

async function reviewPairs(change: Change, pairs: readonly Pair[], context: ReviewContext): Promise<Reviewed[]> {
  const reviewed: Reviewed[] = [];
  for (const pair of pairs) {
    if (change.only !== undefined && pair.head?.name !== change.only) continue;
    const altered = await isAltered(change, pair);
    if (pair.head && (altered || !hasSameRecord(change, pair))) {
      reviewed.push(await reviewCluster(change, pair.base, pair.head, altered, context).catch(naming(pair.head)));
    } else if (pair.base && !pair.head) {
      reviewed.push(await reviewRemoval(change, pair.base, context));
    }
  }
  return reviewed;
}

/** Judges every cluster that the change from the merge base to the head reaches, and reads no other. */
export async function reviewChange(options: ReviewOptions): Promise<Review> {
  const change = await openChange(options);
  const pairs = await pairClusters(change);
  if (pairs.length === 0) {
    const remedy =
      'List the inventories in kplan.yaml (`kplan init -i PATH` starts one), or pass -i with a hosts file or its folder.';
    throw new KplanError(
      'no-inventory',
      `No Kubespray inventory was found in this repository, so nothing can be reviewed. ${remedy}`,
    );
  }
  const { config } = change.head.revision.layout;
  const knowledge = loadKnowledge(options.catalog);
  const evidenceOf =
    options.evidence &&
    assignEvidence({ knowledge, views: await viewsAsked(change), record: change.base.record }, options.evidence);
  const context = { ...options, knowledge, evidenceOf, waivers: withWaiversOf(config, options.waivers) };
  for (const text of describeIdleWaivers(context.waivers, knowledge, change.head.clusters)) options.note?.(text);
  const reviewed = await reviewPairs(change, change.changed.size > 0 ? pairs : [], context);
  if (change.isOnBase && reviewed.length === 0 && isInCi(options.environment ?? {}) && !isHook(options)) {
    throw new KplanError(
      'nothing-compared',
      `${options.head ?? 'What is checked out'} has no commit that ${options.base} lacks, so no change was seen. In CI that is never a pass. Check out the change or pass --head, and pass --base what it will be merged into.`,
    );
  }
  const judged = reviewed.map(({ cluster, notChecked }) =>
    applyWaivers({ ...cluster, notChecked }, context.waivers, cluster.name),
  );
  const baseConfig = change.base.revision.layout.config;
  const own = {
    findings: [
      ...addedWaivers(change.earlier.sharedStandIns.has(baseConfig.file ?? '') ? NO_CONFIG : baseConfig, config),
      ...catalogChanges(change, options.catalog),
      ...strayRecordChanges(change, pairs),
      ...unlistedClusters(change),
    ],
    notChecked: change.notChecked,
  };
  const { findings, notChecked } = applyWaivers(own, context.waivers);
  return {
    verdict: verdictOf(mergeReports([{ findings, notChecked }, ...judged])),
    base: { ref: options.base, commit: change.mergeBase },
    head: options.head === undefined ? null : { ref: options.head, commit: change.headCommit ?? '' },
    clusterCount: change.head.clusters.length,
    only: change.only,
    clusters: reviewed.map(({ cluster }, index) => ({ ...cluster, findings: judged[index]!.findings })),
    findings,
    notChecked: [...notChecked, ...notCheckedOfClusters(judged)],
  };
}
