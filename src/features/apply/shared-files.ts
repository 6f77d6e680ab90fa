import { foldersOf } from '../../ansible/inventory.js';
import { sameValue, type Value } from '../../ansible/value.js';
import { VarsFolder } from '../../ansible/vars-files.js';
import type { Release } from '../../catalog/release.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import { nodeVersions } from '../../inventory/kube-version.js';
import { onceRenamed } from '../../inventory/legacy-groups.js';
import { changedVariables } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { Cache } from '../../model/cache.js';
import { groupBy } from '../../model/collections.js';
import { KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { listWords } from '../../model/words.js';
import { afterFirstRun } from '../../plan/plan.js';
import type { Cluster, ClusterView } from '../../repository/cluster.js';
import type { Run } from '../../run/run.js';
import { planAfresh, type Planned } from './member.js';

const OWN_FILE_REMEDY =
  'Set that in a file which only one of them reads. Clusters on the same release can go together with --all.';

/** The version that a cluster's files name once the overlay is laid over them, if they name one. */
export function statedVersion(inventory: ClusterInventory, tree: Overlay, release: Release): string | undefined {
  const [oldest] = nodeVersions(onceRenamed(inventory.at(release).over(tree)));
  return oldest?.reading.definition ? oldest.version : undefined;
}

/** Do not migrate a shared file while another cluster still needs the old value, or has run that release with it. */
export function refuseForeignMigrations(
  before: Settings,
  cluster: Cluster,
  tree: Overlay,
  files: readonly string[],
): void {
  const after = before.over(tree);
  // A template may follow the version, but not be rewritten for another release's spelling of it.
  const written = (settings: Settings, name: string): Value => settings.definitions(name).map(({ value }) => value);
  const follows = (name: string): boolean =>
    name === 'kube_version' ||
    (before.read(name).some(({ reads }) => reads.includes('kube_version')) &&
      sameValue(written(before, name), written(after, name)));
  const sources = new Set(before.read('kube_version').flatMap(({ reads }) => reads));
  const changed = changedVariables(before, after).filter((name) => !follows(name) && !sources.has(name));
  if (changed.length === 0) return;
  throw new KplanError(
    'shared-file',
    `${listWords(files)} is shared with ${cluster.name}, which stays on ${before.tag}, and the edits would change its ${listWords(changed)}. ` +
      `Nothing was written. ${OWN_FILE_REMEDY}`,
  );
}

/** Nor may clusters that move between different releases hand each other their migrations. */
export function refuseCrossedMigrations(selected: readonly (Planned & { run: Run })[], tree: Overlay): void {
  const hopOf = ({ from, tag }: Run): string => `${from.tag} ${tag}`;
  const migrated = selected.flatMap(({ run }) =>
    run.edits.flatMap(({ variable }) => (variable && variable !== 'kube_version' ? { variable, hop: hopOf(run) } : [])),
  );
  const byHop = [...groupBy(migrated, ({ hop }) => hop)].map(([hop, own]) => ({
    hop,
    variables: [...new Set(own.map(({ variable }) => variable))],
  }));
  for (const member of selected) {
    const { plan, run } = member;
    const foreign = new Set(byHop.flatMap(({ hop, variables }) => (hop === hopOf(run) ? [] : variables)));
    if (foreign.size === 0) continue;
    const alone = afterFirstRun(planAfresh(member.request));
    const changed = changedVariables(alone, alone.over(tree), foreign);
    if (changed.length === 0) continue;
    throw new KplanError(
      'shared-file',
      `${plan.cluster.name} shares a file with a cluster on another release, whose edits would change its ${listWords(changed)}. ` +
        `Nothing was written. ${OWN_FILE_REMEDY}`,
    );
  }
}

/** Those that a run sets for the first time, to keep an old default. */
export function addedVariables({ edits }: Run, before: Settings): string[] {
  return edits.flatMap(({ kind, variable = '' }) =>
    kind === 'add' && variable !== 'kube_version' && !before.isSet(variable) ? variable : [],
  );
}

/** A default that is pinned for one cluster must not outrank what another has chosen. */
export function refuseOverriddenSettings(
  members: readonly Planned[],
  variables: readonly string[],
  tree: Overlay,
): void {
  const added = new Set(variables);
  for (const { plan, request } of added.size > 0 ? members : []) {
    const before = new ClusterInventory(request.knowledge, request.view, new Cache()).at(
      plan.start.release,
      plan.start.kubeVersion,
    );
    const chosen = before.names().filter((name) => added.has(name));
    if (chosen.length === 0) continue;
    const after = before.over(tree);
    const overridden = chosen.filter((name) => isOutranked(name, before, after));
    if (overridden.length === 0) continue;
    throw new KplanError(
      'shared-file',
      `${plan.cluster.name} sets its own ${listWords(overridden)}, which a line added to a shared file would outrank. ` +
        'Nothing was written. Set that for the other clusters in files which only they read.',
    );
  }
}

/** Another file wins now, with another value. An edit of the line itself is the cluster's own migration. */
function isOutranked(name: string, before: Settings, after: Settings): boolean {
  return before
    .read(name, before.clusterHosts)
    .some(({ definition: old, hosts }) =>
      after
        .read(name, hosts)
        .some(({ definition: now }) => old && now && now.file !== old.file && !sameValue(now.value, old.value)),
    );
}

/** A link of another cluster to a renamed file would be left dangling. */
export function refuseDanglingLinks(view: ClusterView, tree: Overlay): void {
  if (tree.moves.size === 0) return;
  for (const folder of foldersOf(view.tree, view.inventory)) {
    const groups = new VarsFolder({ tree: view.tree, request: view.inventory, cache: new Cache() }, folder, 'group');
    for (const name of groups.isEmpty ? [] : view.tree.list(groups.path)) {
      const path = `${groups.path}/${name}`;
      const target = view.tree.realPath(path);
      const isLink = target !== `${view.tree.realPath(groups.path)}/${name}`;
      if (!isLink || ![...tree.moves.keys()].some((from) => target === from || target.startsWith(`${from}/`))) continue;
      throw new KplanError(
        'shared-file',
        `${path} is a link to ${target}, which this run renames. Nothing was written. Rename the groups of both clusters by hand.`,
      );
    }
  }
}
