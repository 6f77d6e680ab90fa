import { withoutOptions } from '../../ansible/arguments.js';
import type { Definition } from '../../ansible/definition.js';
import { parseInline } from '../../ansible/extra-vars.js';
import type { Edit } from '../../edit/edit.js';
import { type Finding, finding, mergeReports, type Report } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import type { Settings } from '../../inventory/settings.js';
import type { Condition, Hazard } from '../../knowledge/hazard-schema.js';
import { groupBy } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import type { Planning } from '../../plan/plan.js';
import { type Declared, readDeclared } from '../../position/declared.js';
import { reportOnFiles } from '../../position/inventory-report.js';
import { allPinsOf, type Cluster } from '../../repository/cluster.js';
import type { PlaybookCommand } from '../../run/command.js';
import { judgeRun } from '../../run/judge-run.js';
import { withPlaybook } from '../../run/other-playbook.js';
import type { Run } from '../../run/run.js';
import { sharedWithOld } from '../../workspace/addresses.js';
import type { Workspace } from '../../workspace/workspace.js';
import { withoutSharedCheckout } from '../../workspace/workspace.js';
import { carryToTarget, type FreedDefault } from './carry.js';
import { layOver, type NewFiles, newFiles } from './files.js';
import { newNames } from './hosts.js';
import { filesLeftBehind, namingOldHosts, notCarried } from './leftovers.js';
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

/** Whether a hazard is about the running cluster or the upgrade playbook. In doubt a blocker stays. */
function isOfUpgrade({ code, severity, when, evidence }: Hazard): boolean {
  const asksOfPast = (condition: Condition): boolean =>
    'var' in condition
      ? condition.before === true
      : 'all' in condition
        ? condition.all.some(asksOfPast)
        : 'any' in condition && condition.any.every(asksOfPast);
  const files = evidence.filter((each) => /^(?:v[\d.]+|master):/.test(each));
  const namesUpgrade =
    code.includes('upgrade') || (files.length > 0 && files.every((file) => file.includes('upgrade')));
  return when.some(asksOfPast) || (severity !== 'blocker' && namesUpgrade);
}

/** As kplan.yaml will give it. Plain text would count as `-e` on kplan's own command line. */
function asListed(argument: string, file: string): (string | Definition)[] {
  if (argument.startsWith('@')) return [argument];
  const syntax = { kind: 'fixed', why: 'it is not written yet' } as const;
  return parseInline(argument).map(([name, value]) => ({ name, value, file, scope: { kind: 'extra' }, syntax }));
}

export function buildNewCluster(workspace: Workspace, planning: Planning, name: string): NewCluster {
  const { repository, knowledge, options } = workspace;
  const { plan, position } = planning;
  const old = plan.cluster;
  const { view: oldView } = position.declared.inventory;
  const carried = carryToTarget(planning);
  const { release, kubeVersion } = carried.settings;
  const folder = folderFor(repository, position.declared.settings, old, name);
  const names = newNames(name, carried.settings);
  const { files, hostsFile, extraVars, leftOut } = newFiles(carried.settings, folder, names, old.name);
  const cluster: Cluster = {
    name,
    replaces: old.name,
    inventory: [hostsFile],
    extraVars,
    ansibleArgs: withoutOptions(
      [...(oldView.accessArgs ?? []), ...old.ansibleArgs],
      ['--extra-vars', '--inventory', '--limit', '--tags', '--skip-tags', '--start-at-task', '--connection'],
    ),
    architectures: old.architectures,
  };
  // Its own pin in kplan.yaml outranks whatever the old cluster has, and its machines are not known yet.
  const judge = (): { run: Run; declared: Declared; after: Settings } => {
    const request = {
      ...oldView.inventory,
      sources: [hostsFile],
      playbookFolders: [],
      extraVars: extraVars.flatMap((each) => asListed(each, repository.configFile)),
      listings: undefined,
    };
    const tree = layOver(repository.work, files);
    const view = {
      cluster,
      tree,
      inventory: request,
      pins: [],
      release,
      ansibleConfig: oldView.ansibleConfig,
      findings: [],
      notChecked: [],
    };
    const inventory = new ClusterInventory(knowledge, view);
    const invocation = withoutSharedCheckout(options.invocation, {
      ...oldView,
      outranked: { pins: [...allPinsOf(oldView)] },
    });
    const before = inventory.at(release, kubeVersion);
    const { run, transition } = judgeRun({ inventory, invocation, before, to: before, pending: true });
    return { run, declared: readDeclared(inventory, release, options.waivers), after: transition.after };
  };
  const first = judge();
  for (const [path, { bytes }] of first.after.draft.tree.files)
    files.set(path, { origins: [], ...files.get(path), bytes });
  const { run, declared, after: settings } = first.run.edits.length > 0 ? judge() : first;

  const ofUpgrade = new Set(
    [...groupBy(knowledge.hazards, ({ code }) => code)].flatMap(([code, forms]) =>
      forms.every(isOfUpgrade) ? code : [],
    ),
  );
  const missing = [
    ...new Set([
      ...leftOut,
      ...notCarried(carried.settings, first.declared.settings, names),
      ...filesLeftBehind(carried.settings, old),
    ]),
  ];
  const remedy = 'Add them by hand. kplan writes no secret in plain text, and copies no file but those of variables.';
  const shared = sharedWithOld({ name, settings }, { name: old.name, settings: position.declared.settings });
  const report = mergeReports([
    { findings: carried.findings },
    {
      findings:
        missing.length > 0
          ? [finding('rebuild-not-carried', { message: `Not carried over: ${listWords(missing, 20)}.`, remedy })]
          : [],
    },
    reportOnFiles(declared),
    {
      findings: run.findings.filter(({ code }) => !ofUpgrade.has(code)),
      notChecked: run.notChecked.filter(({ code }) => !ofUpgrade.has(code)),
    },
  ]);
  const copies = new Map(
    [...files].flatMap(([path, { origins, isGenerated }]) =>
      isGenerated ? [] : origins.map((origin) => [origin, path] as const),
    ),
  );
  const generated = (edit: Edit): string | undefined =>
    edit.variable === undefined ? undefined : settings.definitions(edit.variable)[0]?.file;
  const edits = carried.edits.flatMap((edit) => {
    const file = copies.get(edit.file) ?? (edit.kind === 'remove' ? undefined : generated(edit));
    return edit.kind === 'move-file'
      ? []
      : {
          ...edit,
          file: file ?? (edit.variable === undefined ? hostsFile : repository.configFile),
          line: undefined,
          replacement: undefined,
        };
  });
  return {
    ...applyWaivers(report, options.waivers, name),
    cluster,
    folder,
    files,
    hostsFile,
    settings,
    edits: [...edits, ...first.run.edits],
    freed: carried.freed,
    // They are expected in a copy, and become blockers in a review.
    mustDiffer: [
      ...shared.findings.map((each): Finding => ({ ...each, severity: 'warning' })),
      ...namingOldHosts(settings, position.declared.settings, old.name),
    ],
    command: withPlaybook(run.command, 'cluster'),
  };
}
