import type { Definition } from '../../ansible/definition.js';
import { parseInline } from '../../ansible/extra-vars.js';
import type { LoadedState } from '../../catalog/release.js';
import type { Edit } from '../../edit/edit.js';
import { type Finding, mergeReports, type Report } from '../../findings/finding.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import type { Settings } from '../../inventory/settings.js';
import type { Condition, Hazard } from '../../knowledge/hazard-schema.js';
import { groupBy } from '../../model/collections.js';
import type { FileTree } from '../../model/file-tree.js';
import { readDeclared } from '../../position/declared.js';
import { reportOnFiles } from '../../position/inventory-report.js';
import { allPinsOf, type Cluster, type ClusterView } from '../../repository/cluster.js';
import type { PlaybookCommand } from '../../run/command.js';
import { judgeRun } from '../../run/judge-run.js';
import { withPlaybook } from '../../run/other-playbook.js';
import type { Workspace } from '../../workspace/workspace.js';
import { withoutSharedCheckout } from '../../workspace/workspace.js';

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

export interface JudgedInstall extends Report {
  /** The files as they were given, and with the edits. */
  unedited: Settings;
  settings: Settings;
  /** Workarounds for the target's own bugs. */
  edits: Edit[];
  command: PlaybookCommand;
}

/**
 * The checks of a run that changes nothing, without those that only a running cluster meets. The cluster's own pin in
 * kplan.yaml outranks whatever `oldView` has, and nothing is known of its machines.
 */
export function judgeInstall(
  { repository, knowledge, options }: Workspace,
  oldView: ClusterView,
  cluster: Cluster,
  tree: FileTree,
  { release, kubeVersion }: LoadedState,
): JudgedInstall {
  const extraVars = cluster.extraVars.flatMap((each) => asListed(each, repository.configFile));
  const request = {
    ...oldView.inventory,
    sources: cluster.inventory,
    playbookFolders: [],
    extraVars,
    listings: undefined,
  };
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
  const invocation = withoutSharedCheckout(options.invocation, { ...oldView, outranked: { pins: allPinsOf(oldView) } });
  const unedited = inventory.at(release, kubeVersion);
  const { run, transition } = judgeRun({ inventory, invocation, before: unedited, to: unedited, pending: true });
  const hazards = groupBy(knowledge.hazards, ({ code }) => code);
  const isMet = ({ code }: Pick<Finding, 'code'>): boolean => !hazards.get(code)?.every(isOfUpgrade);
  const own = { findings: run.findings.filter(isMet), notChecked: run.notChecked.filter(isMet) };
  return {
    ...mergeReports([reportOnFiles(readDeclared(inventory, release, options.waivers)), own]),
    unedited,
    settings: transition.after,
    edits: run.edits,
    command: withPlaybook(run.command, 'cluster'),
  };
}
