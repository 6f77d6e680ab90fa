import { type Option, withoutOptions } from '../../ansible/arguments.js';
import type { Edit } from '../../edit/edit.js';
import { type Finding, mergeReports, type Report } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import type { Settings } from '../../inventory/settings.js';
import type { Planning } from '../../plan/plan.js';
import type { Cluster } from '../../repository/cluster.js';
import type { PlaybookCommand } from '../../run/command.js';
import { sharedWithOld } from '../../workspace/addresses.js';
import type { Workspace } from '../../workspace/workspace.js';
import { carryToTarget, type FreedDefault } from './carry.js';
import { layOver, type NewFiles, newFiles } from './files.js';
import { newNames } from './hosts.js';
import { type JudgedInstall, judgeInstall } from './judge-install.js';
import { changedOnTheWay, filesLeftBehind, lostOnTheWay, namingOldHosts, notCarried } from './leftovers.js';
import { folderFor } from './name.js';

/** A cluster at the plan's target, beside the one that was planned. Nothing of it is on disk yet. */
export interface NewCluster extends Report, Pick<NewFiles, 'files' | 'hostsFile'> {
  cluster: Cluster;
  folder: string;
  settings: Settings;
  /** From the old cluster's files to these. */
  edits: Edit[];
  freed: FreedDefault[];
  /** What it still has in common with the old cluster. */
  mustDiffer: Finding[];
  command: PlaybookCommand;
}

/** They speak of the old cluster's hosts and of its upgrade, and `-e` is carried apart. */
const OLD_OPTIONS: readonly Option[] = [
  '--extra-vars',
  '--inventory',
  '--limit',
  '--tags',
  '--skip-tags',
  '--start-at-task',
  '--connection',
];

export function buildNewCluster(workspace: Workspace, planning: Planning, name: string): NewCluster {
  const { repository, options } = workspace;
  const { plan, position } = planning;
  const old = { name: plan.cluster.name, settings: position.declared.settings };
  const { view } = position.declared.inventory;
  const carried = carryToTarget(planning);
  const folder = folderFor(repository, old.settings, plan.cluster, name);
  const names = newNames(name, carried.settings);
  const { files, hostsFile, extraVars, leftOut } = newFiles(carried.settings, folder, names, old.name);
  const cluster: Cluster = {
    name,
    replaces: old.name,
    inventory: [hostsFile],
    extraVars,
    ansibleArgs: withoutOptions([...(view.accessArgs ?? []), ...plan.cluster.ansibleArgs], OLD_OPTIONS),
    architectures: plan.cluster.architectures,
  };
  const judge = (): JudgedInstall =>
    judgeInstall(workspace, view, cluster, layOver(repository.work, files), carried.settings);
  const first = judge();
  for (const [path, { bytes }] of first.settings.draft.tree.files)
    files.set(path, { origins: [], ...files.get(path), bytes });
  // Once more, so that the findings name the lines as they are written.
  const install = first.edits.length > 0 ? judge() : first;
  const { settings, command } = install;

  const copies = new Map(
    [...files].flatMap(([path, { origins, isGenerated }]) =>
      isGenerated ? [] : origins.map((origin) => [origin, path] as const),
    ),
  );
  const placed = <Placed extends { file?: string; variable?: string }>(each: Placed): Placed & { file: string } => {
    const file = copies.get(each.file ?? '') ?? settings.definitions(each.variable ?? '')[0]?.file ?? hostsFile;
    return { ...each, file, line: undefined };
  };
  const missing = [
    ...leftOut,
    ...lostOnTheWay(carried.settings, first.unedited, names),
    ...filesLeftBehind(carried.settings, plan.cluster),
  ];
  const findings = [
    ...[...carried.findings, ...changedOnTheWay(plan, settings)].map((each) =>
      each.file === undefined ? each : placed(each),
    ),
    ...notCarried(missing),
  ];
  // What they share is expected in a fresh copy. A review fails on it.
  const shared = sharedWithOld({ name, settings }, old).findings.map((each): Finding => ({
    ...each,
    severity: 'warning',
  }));
  return {
    ...applyWaivers(mergeReports([{ findings }, install]), options.waivers, name),
    cluster,
    folder,
    files,
    hostsFile,
    settings,
    command,
    edits: [
      ...carried.edits.flatMap((edit) =>
        edit.kind === 'move-file' ? [] : placed({ ...edit, replacement: undefined }),
      ),
      ...first.edits,
    ],
    freed: carried.freed,
    mustDiffer: [...shared, ...namingOldHosts(settings, old.settings, old.name)],
  };
}
