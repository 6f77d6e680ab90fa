import { possibly } from '../ansible/reading.js';
import { isTrue } from '../ansible/value.js';
import { releaseNotes, stateAt } from '../catalog/refs.js';
import type { Finding } from '../findings/finding.js';
import type { Transition } from '../hazards/transition.js';
import { diffComponents } from '../inventory/components.js';
import { nodeVersions } from '../inventory/kube-version.js';
import { onceRenamed } from '../inventory/legacy-groups.js';
import type { Settings } from '../inventory/settings.js';
import { plainState, sameState } from '../model/state.js';
import { minorsBetween } from '../model/version.js';
import { rolledOut, stillRunning, tooLate } from './before-minor.js';
import { runChecks } from './checks/index.js';
import { playbookCall, printedCommand } from './command.js';
import { editRun, fixesBefore, type RunEdits, type RunRequest, transitionOf } from './edit-run.js';
import { onDisk } from './edits/editor.js';
import type { Run } from './run.js';
import { summariseVulnerabilities } from './vulnerabilities.js';

export interface JudgedRun {
  run: Run;
  transition: Transition;
  /** One of its edits must be rolled out before the minor moves, which is a blocker among its findings. */
  needsSettingsRun: boolean;
}

/** A fix that must precede a new minor comes too late in the run that raises it, whether kplan or the user put it there. */
function lateFixes(request: RunRequest, { fixes, editor }: RunEdits): Finding[] {
  const { before, to, isBeforeExact } = request;
  if (minorsBetween(before.kubeVersion, to.kubeVersion) <= 0) return [];
  const own = fixes.filter((fix) => fix.beforeMinor);
  const late = own.length === 0 && isBeforeExact ? fixesBefore(request, before, to) : own;
  return late.length > 0 ? late.map(tooLate) : stillRunning(before, editor.settings);
}

/** Judges the run on the inventory `after`, which may or may not have its edits. */
function judgeTransition(request: RunRequest, edited: RunEdits, after: Settings): JudgedRun {
  const { inventory, before, to, next = request.leadsTo } = request;
  const { editor, unedited, preparesNext } = edited;
  const transition = transitionOf(request, before, after);
  const late = lateFixes(request, edited);
  const keepsMinor = minorsBetween(before.kubeVersion, to.kubeVersion) <= 0;
  const { findings, notChecked, oneTimeArgs } = runChecks(transition);
  const call = playbookCall(inventory.view, after, request.invocation, before);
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
    preparesFor: next && preparesNext ? plainState(next) : undefined,
    findings: [
      ...findings.map((each) => onDisk(placed(each, after, unedited), after)),
      ...editor.findings,
      ...editor.manual,
      ...late,
      ...(next && keepsMinor && !preparesNext ? rolledOut(before, next) : []),
      ...call.findings,
    ],
    notChecked,
    components: diffComponents(before, after),
    vulnerabilities: summariseVulnerabilities(before, after, transition.addons),
    drains: drainsOf(after),
  };
  return { run, transition, needsSettingsRun: late.length > 0 };
}

/** As the run will be once `apply` has written its edits. */
export function judgeRun(request: RunRequest): JudgedRun {
  const edited = editRun(request);
  return judgeTransition(request, edited, edited.editor.settings);
}

/** As the run would be from the files as they stand. Its edits are then those that the files lack. */
export function judgeUnedited(request: RunRequest): JudgedRun {
  const edited = editRun(request);
  // Old group names are an edit of their own. Every variable that they hide would otherwise be a finding too.
  return judgeTransition(request, edited, onceRenamed(edited.unedited));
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

/** How many of these hosts a run drains. */
export function drainsOf(settings: Settings, among?: readonly string[]): number | undefined {
  if (!settings.hasHosts) return undefined;
  const nodes = settings.hosts('k8s_cluster');
  const hosts = among ? settings.variables.among(nodes, among) : nodes;
  const drained = settings
    .read('drain_nodes', hosts)
    .filter((each) => possibly(each, (value) => value === undefined || isTrue(value)));
  return hosts.length === 0 ? 0 : drained.reduce((total, each) => total + each.hosts.length, 0);
}
