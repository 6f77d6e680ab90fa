// The old cluster's variables at the target: the plan's edits, without what only a running cluster needs.
import type { Definition } from '../../ansible/definition.js';
import { possibly, valueIfKnown } from '../../ansible/reading.js';
import { isRead } from '../../catalog/release.js';
import { allDefinitions } from '../../edit/confirm.js';
import type { Cause } from '../../edit/describe.js';
import type { Edit, FixAction } from '../../edit/edit.js';
import { makeChanges } from '../../edit/make-changes.js';
import { rewriteTags } from '../../edit/rewrite-templates.js';
import { hasOwnComment, temporaryCode } from '../../edit/temporary.js';
import { type Finding, finding, isBlocking } from '../../findings/finding.js';
import { defaultSpelling, isEmpty, showValue, spelling } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { compareVersions } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { Planning } from '../../plan/plan.js';
import type { ClusterView } from '../../repository/cluster.js';
import { isFeatureInUse } from '../../run/checks/features.js';
import { runChecks } from '../../run/checks/index.js';
import { startingFiles } from '../../run/edit-run.js';
import { Editor } from '../../run/edits/editor.js';
import { byHandFor } from '../../run/edits/fix-edits.js';
import { lintSettings } from '../../run/lint/lint.js';

/** A default that an upgrade holds at its old value, and that a new cluster takes as the target has it. */
export interface FreedDefault {
  variable: string;
  /** Undefined for a value that is not shown. */
  held?: string;
}

export interface Carried {
  /** Over the old cluster's paths. It is never written there. */
  settings: Settings;
  edits: Edit[];
  freed: FreedDefault[];
  findings: Finding[];
}

/** Calico's old defaults are what its BGP features need, so they are no mere leftover where one is in use. */
const NEEDS_OLD_DEFAULTS: Partial<Record<string, (settings: Settings) => boolean>> = {
  'calico-default-vxlan': (settings) =>
    settings.hosts('calico_rr').length > 0 ||
    settings
      .names()
      .some((name) => /^peer_with_router$|^peers$|^calico_advertise_/.test(name) && isUsed(settings, name)),
};

function isUsed(settings: Settings, name: string): boolean {
  return settings.read(name).some((reading) => possibly(reading, (value) => !isEmpty(value) && value !== false));
}

function change(editor: Editor, actions: FixAction[], cause: Cause): void {
  if (actions.length > 0)
    editor.attempt(cause, byHandFor({ ...cause, actions }), (settings) => makeChanges(settings, actions, cause));
}

function remove(editor: Editor, definitions: readonly Definition[], cause: Cause): void {
  change(
    editor,
    definitions.map((definition) => ({ kind: 'remove', definition })),
    cause,
  );
}

function blockersOf(settings: Settings): number {
  return runChecks({ before: settings, after: settings }).findings.filter(isBlocking).length;
}

/** Steps between versions, and workarounds. One for a bug that the target has is written again for the new cluster. */
function removeTemporary(editor: Editor): void {
  const { variables, draft } = editor.settings;
  const temporary = allDefinitions(variables).filter((each) => temporaryCode(draft.tree, each) !== undefined);
  remove(editor, temporary, { code: 'variable-dead', severity: 'info', reason: 'Only an upgrade needs it' });
}

/** The defaults that kplan wrote out, in this plan or an earlier one, so that they would not change under a running cluster. */
function freeDefaults(editor: Editor): FreedDefault[] {
  return editor.settings.knowledge.hazards.flatMap(({ code, fix = [] }) => {
    const { settings } = editor;
    const names = fix.flatMap((rule) => ('keep' in rule && settings.isSet(rule.keep) ? rule.keep : []));
    const held = names.flatMap((name) => settings.definitions(name));
    // Some defaults go together, so one that the user chose holds the others.
    const isChosen = held.some((each) => !hasOwnComment(settings.draft.tree, each));
    if (held.length === 0 || isChosen || NEEDS_OLD_DEFAULTS[code]?.(settings)) return [];
    const trial = new Editor(settings);
    remove(trial, held, { code, severity: 'info', reason: 'Only a running cluster needs the old default' });
    if (trial.manual.length > 0 || blockersOf(trial.settings) > blockersOf(settings)) return [];
    editor.adopt(trial);
    return names.map((variable) => {
      const was = valueIfKnown(settings.first(variable));
      return { variable, held: was === undefined ? undefined : showValue(variable, was) };
    });
  });
}

/** Takes out what the target no longer reads, and names what had an effect on the old cluster. */
function removeDead(editor: Editor, view: ClusterView, old: Settings): Finding[] {
  const { settings } = editor;
  const dead = lintSettings(settings, view, settings.names()).filter(
    ({ finding: { code } }) => code === 'variable-dead',
  );
  const removable = dead.flatMap(({ definition, isRemovable }) => (isRemovable ? definition : []));
  // A line that cannot be taken out, as an alias needs it, does no harm.
  const trial = new Editor(settings);
  remove(trial, removable, { code: 'variable-dead', severity: 'info', reason: `${settings.tag} does not read it` });
  editor.adopt(trial);
  const lost = [...new Set(dead.map(({ definition }) => definition.name))].filter(
    (name) =>
      isRead(old.release, name) &&
      isUsed(old, name) &&
      isFeatureInUse(name, old) &&
      old
        .read(name)
        .some((each) => each.definition && spelling(valueIfKnown(each)) !== defaultSpelling(old.release, name)),
  );
  if (lost.length === 0) return [];
  const message = `${settings.tag} does not read ${listWords(lost, 20)}, so the new cluster lacks what ${lost.length > 1 ? 'they set' : 'it sets'} up on the old one.`;
  return [
    finding('rebuild-setting-lost', {
      message,
      remedy: 'Install or configure that some other way, where it is still needed.',
    }),
  ];
}

/** The filters that moved to ansible.utils, as Kubespray's own templates call them from this line on. */
const MOVED_FILTERS = {
  since: '2.25',
  pattern: /(\|\s*)(?:ansible\.netcommon\.)?(ip(?:addr|math|wrap|subnet|v4|v6)|nthhost|next_nth_usable)\b/g,
};

/** Old samples use the short names, which only some versions of ansible.netcommon pass on. */
function renameFilters(editor: Editor): void {
  const { release, variables } = editor.settings;
  if (compareVersions(release.line, MOVED_FILTERS.since) < 0) return;
  const actions = rewriteTags(allDefinitions(variables), (tag) =>
    tag.replace(MOVED_FILTERS.pattern, '$1ansible.utils.$2'),
  );
  change(editor, actions, {
    code: 'rebuild-filter-renamed',
    severity: 'info',
    reason: 'The address filters are in ansible.utils',
  });
}

/** One edit for each variable that several runs set, and none for a line that was added and taken out again. */
function netEdits(edits: readonly Edit[]): Edit[] {
  const chains = groupBy(
    edits.filter(({ kind }) => kind !== 'pin'),
    (edit) => (edit.variable === undefined ? edit : `${edit.file} ${edit.variable}`),
  );
  return [...chains.values()].flatMap((chain): Edit[] => {
    const [[first], last] = [chain, chain.at(-1)!];
    if (last.kind === 'remove') return first.kind === 'add' ? [] : [last];
    return chain.slice(1).every(({ kind }) => kind === 'set') && first.kind !== 'rename'
      ? [{ ...last, kind: first.kind, from: first.from }]
      : chain;
  });
}

export function carryToTarget({ plan, position, transitions }: Planning): Carried {
  const { inventory } = position.declared;
  const editor = new Editor(transitions.at(-1)?.after ?? startingFiles(inventory, plan.start));
  removeTemporary(editor);
  const freed = freeDefaults(editor);
  const lost = removeDead(editor, inventory.view, position.before);
  renameFilters(editor);
  return {
    settings: editor.settings,
    edits: netEdits([...plan.runs.flatMap(({ edits }) => edits), ...editor.edits]),
    freed,
    findings: [...editor.manual, ...lost],
  };
}
