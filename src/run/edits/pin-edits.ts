import { posix } from 'node:path';
import { refOf } from '../../catalog/refs.js';
import type { Release } from '../../catalog/release.js';
import { type Cause, describeSplices } from '../../edit/describe.js';
import type { Edit } from '../../edit/edit.js';
import { type Finding, finding } from '../../findings/finding.js';
import { currentSpan } from '../../inventory/draft.js';
import type { Settings } from '../../inventory/settings.js';
import { withoutV } from '../../model/version.js';
import type { Pin } from '../../repository/cluster.js';
import { copyOf, movePin } from '../../repository/pins/move-pin.js';
import type { Editor } from './editor.js';

function risksOfMove(
  pin: Pin,
  from: Release | undefined,
  { knowledge, variables, clusterHosts, draft }: Settings,
): Finding[] {
  if (pin.folder === undefined) return [];
  const inFolder = (path: string): string => posix.join(draft.tree.realPath(pin.folder ?? '.'), path);
  if (pin.kind !== 'vendored') {
    const samples = ['inventory/sample/', 'inventory/local/'].map(inFolder);
    const files = [...draft.hostsFiles, ...variables.files(clusterHosts)].map(({ file = '' }) => file);
    const file = files.find((each) => samples.some((sample) => each.startsWith(sample)));
    const message =
      "This cluster reads upstream's sample inventory, which changes with the pin. The plan is made with the files as they are now.";
    const remedy = 'Copy them to an inventory folder of your own before the pin moves.';
    return file === undefined ? [] : [finding('inventory-moves-with-pin', { message, remedy, file })];
  }
  const { ref, keepsConfig } = copyOf(pin, from, knowledge);
  return [
    keepsConfig &&
      finding('copy-keeps-ansible-config', {
        file: inFolder('ansible.cfg'),
        message: "This ansible.cfg is not upstream's, so moving the copy leaves it as it is.",
        remedy: "Compare it with the new release's.",
      }),
    from &&
      ref !== refOf(from) &&
      finding('copy-equals-no-tag', {
        file: pin.file,
        message: `This copy equals no tag, and its move starts from ${ref}. git names each file that differs from that, and changes nothing while one is in the way.`,
        remedy: `If the copy was made from another commit, put that in place of ${ref} in the commands.`,
      }),
  ].flatMap((each) => each || []);
}

/** Moves every pin that does not name the run's release yet. `pinned` is what they name, where they agree. */
export function editPins(editor: Editor, pins: readonly Pin[], pinned: Release | undefined): void {
  const { release, knowledge } = editor.settings;
  const cause: Cause = { code: 'pin-not-moved', severity: 'warning', reason: `This run uses Kubespray ${release.tag}` };
  for (const pin of pins) {
    const from = pinned?.tag ?? knowledge.catalog.find(pin.ref)?.tag ?? pin.ref;
    if (from === release.tag) continue;
    const move = movePin(pin, release, pinned, knowledge);
    editor.findings.push(...risksOfMove(pin, pinned, editor.settings));
    const edit: Edit = { kind: 'pin', file: pin.file, line: pin.line, from, to: release.tag, ...cause };
    if ('commands' in move || !pin.written) {
      editor.edits.push({ ...edit, commands: 'commands' in move ? move.commands : [] });
      continue;
    }
    const { draft } = editor.settings;
    const file = draft.tree.base.realPath(pin.file);
    const splice = { file, ...currentSpan(draft.tree, file, pin.written), text: move.text };
    if (draft.tree.text(file).slice(splice.start, splice.end) === splice.text) continue;
    const splices = [
      splice,
      ...(pin.repeats ?? []).map((span) => ({
        file,
        ...currentSpan(draft.tree, file, span),
        text: withoutV(move.text),
      })),
    ];
    const byHand = { file, line: pin.line, remedy: `Set it to ${move.text} by hand.` };
    editor.attempt(cause, byHand, (settings) => ({
      settings: settings.over(draft.tree.withAll(splices)),
      edits: splices.map((each) => ({ ...edit, ...describeSplices(draft.tree, file, [each]) })),
    }));
  }
}
