import { isDeepStrictEqual } from 'node:util';
import type { LoadedState } from '../catalog/release.js';
import type { Fix } from '../edit/edit.js';
import type { PlaybookCalls, Transition } from '../hazards/transition.js';
import type { ClusterInventory } from '../inventory/cluster-inventory.js';
import { nodeVersions } from '../inventory/kube-version.js';
import type { Settings } from '../inventory/settings.js';
import { findFixes } from './checks/index.js';
import { withoutGivenVersion } from './command.js';
import { componentFixes } from './edits/component-edits.js';
import { Editor } from './edits/editor.js';
import { editFixes } from './edits/fix-edits.js';
import { editGroupNames } from './edits/group-edits.js';
import { editKubeVersion } from './edits/kube-version-edits.js';
import { editLeadingV, editTemplatesForLeadingV } from './edits/leading-v-edits.js';
import { editPins } from './edits/pin-edits.js';
import type { Invocation } from './playbook-folder.js';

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
  /** The run after this one, where this one gets no edit for it. */
  leadsTo?: LoadedState;
  /** The operator's component pins that the run may move. */
  unpin?: readonly string[];
  /** In place of one command with the cluster's own `ansibleArgs`. */
  callsOf?: (after: Settings) => PlaybookCalls;
}

export interface RunEdits {
  /** The files as they are, and as the edits leave them. */
  unedited: Settings;
  editor: Editor;
  fixes: Fix[];
  /** Some of the edits are for the next run. */
  preparesNext: boolean;
}

export function transitionOf({ inventory, callsOf }: RunRequest, before: Settings, after: Settings): Transition {
  const { ansibleArgs, addons } = inventory.view.cluster;
  return { before, after, addons, ...(callsOf?.(after) ?? { commandLines: [ansibleArgs] }) };
}

/** The fixes that must have reached the cluster before it goes from `from` to `to`. */
export function fixesBefore(request: RunRequest, from: Settings, to: LoadedState): Fix[] {
  return findFixes(transitionOf(request, from, from.at(to.release, to.kubeVersion)), 'before-minor');
}

/** Every playbook command's `kube_version` is edited, and one on kplan's own command line is left out. */
export function startingFiles(inventory: ClusterInventory, { release, kubeVersion }: LoadedState): Settings {
  const { tree, inventory: request, commandVersions = [] } = inventory.view;
  const onOtherCommands = commandVersions.filter((definition) => !request.extraVars.includes(definition));
  const extraVars = [...onOtherCommands, ...withoutGivenVersion(request.extraVars)];
  const settings = inventory.at(release, kubeVersion);
  return isDeepStrictEqual(extraVars, request.extraVars) ? settings : settings.over(tree, { ...request, extraVars });
}

/** Works out the edits of any one run, legal or not. It judges nothing. */
export function editRun(request: RunRequest): RunEdits {
  const { inventory, before, to, next, continues, unpin = [] } = request;
  const { view } = inventory;
  const unedited = continues ? before.at(to.release, to.kubeVersion) : startingFiles(inventory, to);
  const editor = new Editor(unedited);
  const makeFixes = (): Fix[] => editFixes(editor, () => findFixes(transitionOf(request, before, editor.settings)));
  // What -e sets needs its fixes too, and one that cannot be made is a finding.
  if (view.cluster.inventory.length === 0)
    return { unedited, editor, fixes: view.cluster.extraVars.length > 0 ? makeFixes() : [], preparesNext: false };

  editPins(editor, view.pins, continues ? before.release : view.release);
  // Groups come early: they decide which files load.
  editGroupNames(editor, view);
  editKubeVersion(editor, new Set(nodeVersions(before).map(({ version }) => version)).size > 1);
  editLeadingV(editor);
  editTemplatesForLeadingV(editor, before);
  editFixes(editor, () => componentFixes(before, editor.settings, unpin));
  const fixes = makeFixes();
  const forNext = next ? editFixes(editor, () => fixesBefore(request, editor.settings, next)) : [];
  return { unedited, editor, fixes, preparesNext: forNext.length > 0 };
}
