import { isDeepStrictEqual } from 'node:util';
import { possibly } from '../ansible/reading.js';
import { isTrue } from '../ansible/value.js';
import { releaseNotes, stateAt } from '../catalog/refs.js';
import type { LoadedState } from '../catalog/release.js';
import type { Fix } from '../edit/edit.js';
import type { Finding } from '../findings/finding.js';
import type { Transition } from '../hazards/transition.js';
import type { ClusterInventory } from '../inventory/cluster-inventory.js';
import { diffComponents } from '../inventory/components.js';
import { nodeVersions } from '../inventory/kube-version.js';
import type { Settings } from '../inventory/settings.js';
import { plainState, sameState } from '../model/state.js';
import { minorsBetween } from '../model/version.js';
import { rolledOut, stillRunning, tooLate } from './before-minor.js';
import { findFixes, runChecks } from './checks/index.js';
import { playbookCall, printedCommand, withoutGivenVersion } from './command.js';
import { componentFixes } from './edits/component-edits.js';
import { Editor } from './edits/editor.js';
import { editFixes } from './edits/fix-edits.js';
import { editGroupNames } from './edits/group-edits.js';
import { editKubeVersion } from './edits/kube-version-edits.js';
import { editLeadingV, editTemplatesForLeadingV } from './edits/leading-v-edits.js';
import { editPins } from './edits/pin-edits.js';
import type { Invocation } from './playbook-folder.js';
import type { Run } from './run.js';
import { summariseVulnerabilities } from './vulnerabilities.js';

export interface RunRequest {
  /** The files that the run is made from. */
  inventory: ClusterInventory;
  invocation: Invocation;
  before: Settings;
  to: LoadedState;
  pending: boolean;
  /** `before` is where an earlier run of the plan ends, so it holds that run's edits. */
  continues?: boolean;
  /** `before` has the very inventory that the cluster last ran, and not merely the nearest one at hand. */
  isBeforeExact?: boolean;
  /** The run after this one. The fixes that must be in place before that starts are made here. */
  next?: LoadedState;
  /** The operator's component pins that the run may move. */
  unpin?: readonly string[];
}

export interface JudgedRun {
  run: Run;
  transition: Transition;
  /** One of its edits must be rolled out before the minor moves, which is a blocker among its findings. */
  needsSettingsRun: boolean;
}

/** Works out the edits of any one run, legal or not, and judges it on the inventory as they leave it. */
export function judgeRun(request: RunRequest): JudgedRun {
  const { inventory, before, to, next, continues, unpin = [] } = request;
  const { view } = inventory;
  const { ansibleArgs } = view.cluster;
  const unedited = continues ? before.at(to.release, to.kubeVersion) : startingFiles(inventory, to);
  const editor = new Editor(unedited);
  const earlyFixes = (from: Settings, after: Settings): Fix[] =>
    findFixes({ before: from, after, ansibleArgs }, 'before-minor');

  let fixes: Fix[] = [];
  let forNext: Fix[] = [];
  if (view.cluster.inventory.length > 0) {
    editPins(editor, view.pins, continues ? before.release : view.release);
    // Groups come early: they decide which files load.
    editGroupNames(editor, view);
    editKubeVersion(editor, new Set(nodeVersions(before).map(({ version }) => version)).size > 1);
    editLeadingV(editor);
    editTemplatesForLeadingV(editor, before);
    editFixes(editor, () => componentFixes(before, editor.settings, unpin));
    fixes = editFixes(editor, () => findFixes({ before, after: editor.settings, ansibleArgs }));
    if (next)
      forNext = editFixes(editor, () =>
        earlyFixes(editor.settings, editor.settings.at(next.release, next.kubeVersion)),
      );
  } else if (view.cluster.extraVars.length > 0) {
    // What -e sets needs its fixes too, and one that cannot be made is a finding.
    fixes = editFixes(editor, () => findFixes({ before, after: editor.settings, ansibleArgs }));
  }
  // Such a fix comes too late in a run that raises the minor, whether kplan or the user put it there.
  const raisesMinor = minorsBetween(before.kubeVersion, to.kubeVersion) > 0;
  const late = raisesMinor ? fixes.filter((fix) => fix.beforeMinor) : [];
  if (raisesMinor && late.length === 0 && request.isBeforeExact)
    late.push(...earlyFixes(before, before.at(to.release, to.kubeVersion)));

  const after = editor.settings;
  const transition = { before, after, ansibleArgs, addons: view.cluster.addons };
  const tooLateFindings = late.length > 0 ? late.map(tooLate) : raisesMinor ? stillRunning(before, after) : [];
  const rollsOut = next && !raisesMinor && forNext.length === 0 ? rolledOut(before, next) : [];
  const { findings, notChecked, oneTimeArgs } = runChecks(transition);
  const call = playbookCall(view, after, request.invocation);
  const run: Run = {
    ...stateAt(to.release, to.kubeVersion),
    kind: sameState(before, to) ? 'settings' : 'upgrade',
    pending: request.pending,
    from: plainState(before),
    command: printedCommand(call, oneTimeArgs),
    oneTimeArgs,
    releaseNotes: releaseNotes(after.knowledge.catalog.refs, before.release, after.release),
    edits: editor.edits.toSorted((a, b) => Number(a.kind === 'pin') - Number(b.kind === 'pin')),
    manualEdits: editor.manual,
    preparesFor: next && forNext.length > 0 ? plainState(next) : undefined,
    findings: [
      ...findings.map((each) => editor.onDisk(placed(each, after, unedited))),
      ...editor.findings,
      ...editor.manual,
      ...tooLateFindings,
      ...rollsOut,
      ...call.findings,
    ],
    notChecked,
    components: diffComponents(before, after),
    vulnerabilities: summariseVulnerabilities(before, after, transition.addons),
    drains: drainsOf(after),
  };
  return { run, transition, needsSettingsRun: tooLateFindings.length > 0 };
}

/** Every playbook command's `kube_version` is edited, and one on kplan's own command line is left out. */
function startingFiles(inventory: ClusterInventory, { release, kubeVersion }: LoadedState): Settings {
  const { tree, inventory: request, commandVersions = [] } = inventory.view;
  const onOtherCommands = commandVersions.filter((definition) => !request.extraVars.includes(definition));
  const extraVars = [...onOtherCommands, ...withoutGivenVersion(request.extraVars)];
  const settings = inventory.at(release, kubeVersion);
  return isDeepStrictEqual(extraVars, request.extraVars) ? settings : settings.over(tree, { ...request, extraVars });
}

/** Gives a finding about a variable the line that sets it. */
function placed(about: Finding, after: Settings, unedited: Settings): Finding {
  if (about.variable === undefined || about.file !== undefined || !after.isSet(about.variable)) return about;
  // Where hosts differ, a run is judged by those with the oldest version.
  const [oldest] = about.variable === 'kube_version' ? nodeVersions(unedited) : [];
  const hosts = oldest?.reading.definition ? oldest.reading.hosts : after.clusterHosts;
  const definition = after.read(about.variable, hosts).find((reading) => reading.definition)?.definition;
  return definition?.file === undefined ? about : { ...about, file: definition.file, line: definition.line };
}

function drainsOf(settings: Settings): number | undefined {
  if (!settings.hasHosts) return undefined;
  const drained = settings
    .read('drain_nodes')
    .filter((each) => possibly(each, (value) => value === undefined || isTrue(value)));
  return settings.hosts('k8s_cluster').length === 0 ? 0 : drained.reduce((total, { hosts }) => total + hosts.length, 0);
}
