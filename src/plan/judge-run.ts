import { isTrue } from '../ansible/value.js';
import type { Catalog, Release } from '../catalog/release.js';
import type { Mend } from '../edit/change.js';
import { startDraft, type Draft } from '../edit/draft.js';
import type { Finding } from '../findings/finding.js';
import { notChecked } from '../findings/registry.js';
import { minorsBetween } from '../model/version.js';
import type { ClusterView } from '../repository/cluster.js';
import { playbookCommand, withoutGivenVersion, type Invocation } from './command.js';
import { componentsOf, diffComponents } from './components.js';
import { editGroupNames } from './edits/group-edits.js';
import { editKubeVersion } from './edits/kube-version-edits.js';
import { editLeadingV, editTemplatesForLeadingV } from './edits/leading-v-edits.js';
import { byHandFor, editMends } from './edits/mend-edits.js';
import { editPins } from './edits/pin-edits.js';
import { Worksheet } from './edits/worksheet.js';
import { pointOf } from './graph.js';
import { findHazards, findMends, knownBroken } from './hazards/index.js';
import { nodeVersions } from './kube-version.js';
import type { Run, Running } from './plan.js';
import { describeSplit } from './route.js';
import { brokenRules } from './rules.js';
import {
  componentsGoingDown,
  downloadProblems,
  fixedChecksums,
  missingGroups,
  newerNodesRefused,
  placed,
} from './run-findings.js';
import type { Settings } from './settings.js';
import type { Step } from './step.js';

export interface RunRequest {
  catalog: Catalog;
  /** The files that the run is to be made from. */
  view: ClusterView;
  invocation: Invocation;
  before: Running;
  release: Release;
  kubeVersion: string;
  pending: boolean;
  /** The run before it in the plan, whose edits are laid over the view. */
  previous?: Run;
  /** `before` has the very inventory that the cluster last ran, and not merely the nearest one at hand. */
  exactBefore?: boolean;
  /** Makes it a run that changes settings only: those that must be in place before the run to this state. */
  preparesFor?: { release: Release; kubeVersion: string };
}

export function runningOf(settings: Settings, recordedPins?: Readonly<Record<string, string>>): Running {
  const { release, kubeVersion } = settings;
  return { tag: release.tag, kubeVersion, settings, components: componentsOf(settings, recordedPins) };
}

/** Works out the edits of any one run, legal or not, and judges it on the inventory as they leave it. */
export function judgeRun(request: RunRequest): Run {
  const { catalog, view, before, release, kubeVersion, previous, preparesFor } = request;
  const draft = previous?.draft ?? draftOf(view);
  const sheet = new Worksheet(draft, before.settings.with(draft, release, kubeVersion));
  const stepTo = (settings: Settings): Step => ({
    catalog,
    before,
    after: runningOf(settings),
    ansibleArgs: view.cluster.ansibleArgs,
  });

  let early: Mend[] = [];
  if (view.cluster.inventory.length > 0) {
    editGroupNames(sheet);
    editKubeVersion(sheet, new Set(nodeVersions(before.settings).map(({ version }) => version)).size > 1);
    editLeadingV(sheet, catalog);
    editTemplatesForLeadingV(sheet, before.settings);
    early = editMends(sheet, () => findMends(stepTo(sheet.settings))).filter((mend) => mend.beforeMinor);
    if (preparesFor)
      editMends(sheet, () =>
        earlyMends(stepTo(sheet.settings.with(sheet.draft, preparesFor.release, preparesFor.kubeVersion))),
      );
    editPins(sheet, view.pins, previous?.release ?? view.release, catalog);
  }
  if (request.exactBefore && early.length === 0) {
    early = earlyMends(stepTo(before.settings.with(before.settings.variables.inventory, release, kubeVersion)));
  }
  const raisesMinor = minorsBetween(before.kubeVersion, kubeVersion) > 0;

  const step = stepTo(sheet.settings);
  const { after } = step;
  const hazards = findHazards(step);
  const components = diffComponents(before.components, after.components);
  const own = [
    ...ruleFindings(step),
    ...newerNodesRefused(after.settings),
    ...fixedChecksums(before, after),
    ...(sheet.unmade.some(({ code }) => code === 'legacy-group-names') ? [] : missingGroups(after.settings)),
    ...componentsGoingDown(components, release.tag),
    ...downloadProblems(after.settings),
    ...(view.cluster.inventory.length > 0 ? [] : findMends(step).map(asAdvice)),
  ].map((each) => placed(each, after.settings));
  const unknown = after.components.filter(({ version }) => version === null);
  const sameState = before.tag === release.tag && before.kubeVersion === kubeVersion;
  return {
    kind: sameState ? 'settings' : 'upgrade',
    pending: request.pending,
    tag: release.tag,
    kubeVersion,
    release,
    before,
    after,
    tree: sheet.draft.tree,
    draft: sheet.draft,
    command: playbookCommand(view, after.settings, request.invocation, hazards.oneTimeArgs),
    oneTimeArgs: hazards.oneTimeArgs,
    edits: sheet.edits,
    unmadeEdits: sheet.unmade,
    needsSettingsRun: raisesMinor && early.length > 0,
    findings: [
      ...[...own, ...hazards.findings].map((each) => sheet.onDisk(each)),
      ...sheet.findings,
      ...sheet.unmade,
      ...(raisesMinor ? early.map(tooLate) : []),
    ],
    notChecked: [
      ...unknown.map(({ name, why }) => notChecked('value-unknown', `The version of ${name}, because ${why}.`)),
      ...hazards.notChecked,
    ],
    components,
    drains: drainsOf(after.settings),
  };
}

export function draftOf(view: ClusterView): Draft {
  const { extraVars } = view.inventory;
  const onOtherCommands = (view.commandVersions ?? []).filter((definition) => !extraVars.includes(definition));
  return startDraft(view.tree, {
    ...view.inventory,
    extraVars: [...onOtherCommands, ...withoutGivenVersion(extraVars)],
  });
}

function earlyMends(step: Step): Mend[] {
  return findMends(step).filter((mend) => mend.beforeMinor);
}

function ruleFindings({ catalog, before, after }: Step): Finding[] {
  const [from, to] = [pointOf(before), pointOf(after)];
  const broken = [
    ...brokenRules(from, to, after.settings),
    knownBroken(to.release, to.kubeVersion, after.settings) ?? [],
  ].flat();
  const isJump = ({ code }: Finding): boolean => code === 'kube-minor-skipped' || code === 'kubespray-line-skipped';
  const split = broken.some(isJump) ? describeSplit(catalog, after.settings, from, to) : undefined;
  return broken.map((each) => (split !== undefined && isJump(each) ? { ...each, remedy: split } : each));
}

/** Without an inventory there is nothing to edit, and no telling whether the cluster needs it. */
function asAdvice(mend: Mend): Finding {
  const { variable, remedy } = byHandFor(mend);
  const severity = mend.severity === 'info' ? 'info' : 'warning';
  return { code: mend.code, severity, variable, message: `${mend.reason.replace(/\.$/, '')}.`, remedy };
}

function tooLate(mend: Mend): Finding {
  const { variable, file, line } = byHandFor(mend);
  const message = `${mend.reason.replace(/\.$/, '')}. That change must reach the cluster before the Kubernetes minor moves, not with it.`;
  const remedy =
    'Take the version change back, and roll this out in a run of its own first; `kplan path` then shows that run.';
  return { code: mend.code, severity: 'blocker', variable, file, line, message, remedy };
}

function drainsOf(settings: Settings): number | undefined {
  if (!settings.hasHosts) return undefined;
  const drained = settings.read('drain_nodes').filter(({ value }) => value === undefined || isTrue(value));
  return settings.hosts('k8s_cluster').length === 0 ? 0 : drained.reduce((total, { hosts }) => total + hosts.length, 0);
}
