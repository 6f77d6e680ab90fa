import { homedir } from 'node:os';
import { foldersOf } from '../../ansible/inventory.js';
import { filesBeside } from '../../inventory/files-reached.js';
import { pick } from '../../model/collections.js';
import { attempt, KplanError } from '../../model/errors.js';
import type { Plan } from '../../plan/plan.js';
import { type Cluster, type ClusterView, sharesPin } from '../../repository/cluster.js';
import { isWithin } from '../../repository/files/paths.js';
import { type Repository, viewsOf } from '../../repository/repository.js';
import { leadingPin } from '../../run/playbook-folder.js';
import { requireInventory } from '../../workspace/record.js';
import { withoutSharedCheckout, type Workspace } from '../../workspace/workspace.js';
import { buildRunbook } from './build.js';
import { refuseImpossibleSplit } from './options.js';
import { playbookCalls } from './playbook-steps.js';
import type { RunbookOptions } from './request.js';
import type { Runbook, Word } from './runbook.js';
import { findSshFiles } from './ssh-files.js';

/** What the user typed that the runbook's kplan commands need too. */
export interface Typed {
  flags: readonly string[];
  /** They hold `-i` or `--cluster`. */
  namesCluster: boolean;
  kubeconfig?: string;
  context?: string;
}

function option(name: string, value: string): string[] {
  return value.startsWith('-') ? [`${name}=${value}`] : [name, value];
}

/** Always explicit: the repository may gain a cluster, and `apply --all` alone means every one. */
function naming(repository: Repository, { name, inventory }: Cluster): string[] {
  const isUnknown = attempt(() => repository.select(name), 'unknown-cluster') instanceof KplanError;
  return isUnknown ? inventory.flatMap((source) => option('--inventory', source)) : option('--cluster', name);
}

/** Among several clusters, kplan does not take kubectl's current context on trust. */
function connectionOf(repository: Repository, cluster: Cluster, typed: Typed): Word[] {
  const { kubeconfig, context = cluster.context } = typed;
  const named = [
    ...(kubeconfig === undefined ? [] : option('--kubeconfig', kubeconfig)),
    ...(context === undefined ? [] : option('--context', context)),
  ];
  return named.length === 0 && repository.clusters().length > 1 ? ['--context', { variable: 'KUBE_CONTEXT' }] : named;
}

/** For each run, the other clusters among whose files it edits one. */
function readersOf({ runs }: Plan, others: readonly ClusterView[]): string[][] {
  const files = others.map(({ tree, inventory }) => {
    const passed = inventory.extraVars.flatMap((each) =>
      typeof each === 'string'
        ? (/^@(.*)/.exec(each)?.[1] ?? [])
        : each.name === 'kube_version'
          ? (each.file ?? [])
          : [],
    );
    const beside = attempt(() => filesBeside(tree, inventory), 'unreadable-file', 'symlink-loop');
    // Files that cannot be listed may be any, and an edit may add a file to a folder.
    if (beside instanceof KplanError) return undefined;
    const folders = foldersOf(tree, inventory).flatMap((folder) => [`${folder}/group_vars`, `${folder}/host_vars`]);
    return [...beside, ...[...passed, ...folders].map((file) => tree.realPath(tree.locate(file)))];
  });
  return runs.map(({ edits }) => {
    const edited = edits.flatMap(({ kind, file }) => (kind === 'pin' ? [] : file));
    const reads = (at: number): boolean =>
      edited.some((each) => files[at]?.some((file) => isWithin(file, each) || isWithin(each, file)) ?? true);
    return others.flatMap(({ cluster }, at) => (reads(at) ? cluster.name : []));
  });
}

export async function makeRunbook(workspace: Workspace, options: RunbookOptions, typed: Typed): Promise<Runbook> {
  const { repository } = workspace;
  const cluster = requireInventory(repository.select(), 'write a runbook for');
  const planning = await workspace.plan(cluster, { callsOf: (after) => playbookCalls(cluster, options, after) });
  const { view } = planning.position.declared.inventory;
  refuseImpossibleSplit(options, planning.plan);
  const others = await viewsOf(repository, cluster);
  return buildRunbook({
    ...planning,
    view,
    knowledge: workspace.knowledge,
    options,
    invocation: withoutSharedCheckout(workspace.options.invocation, view),
    waivers: workspace.options.waivers,
    ...pick(repository, 'root', 'inGit', 'recordFile'),
    clusterFlags: [...(typed.namesCluster ? [] : naming(repository, cluster)), ...typed.flags],
    connection: connectionOf(repository, cluster, typed),
    neighbours: others.filter((other) => sharesPin(view, other)).map((other) => other.cluster.name),
    readers: readersOf(planning.plan, others),
    sshFiles: leadingPin(view.pins)?.kind === 'image' ? findSshFiles(homedir()) : [],
  });
}
