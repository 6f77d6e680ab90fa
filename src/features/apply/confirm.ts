import { isWaived } from '../../findings/waivers.js';
import type { Transition } from '../../hazards/transition.js';
import { KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { describeState, sameState } from '../../model/state.js';
import { describePlace, listWords } from '../../model/words.js';
import type { Run } from '../../run/run.js';
import { nameOf, planOver, type PreparedCluster } from './member.js';

/** Nothing may be left to do by hand, and planning again on the edited files must find the run complete. */
export function confirmRun(tree: Overlay, member: PreparedCluster, run: Run, outranked: KplanError | undefined): void {
  const unmade = run.manualEdits.find(({ waived }) => !waived);
  if (unmade) {
    const place = unmade.file === undefined ? '' : `${describePlace(unmade)}: `;
    const remedy = `Pass --ignore ${unmade.code} to write the rest. ${unmade.remedy}`;
    throw new KplanError('cannot-edit', `${place}${unmade.message}\nNothing was written. ${remedy}`);
  }
  if (outranked && !isWaived('vault-not-read', member.request.waivers, nameOf(member))) throw outranked;
  const [again] = planOver(tree, member).plan.runs;
  const left = again?.edits.find(({ commands }) => commands === undefined);
  if (again && sameState(again, member.target) && !left) return;
  throw new KplanError(
    'cannot-edit',
    `The edits would not leave ${nameOf(member)} at ${describeState(member.target)}: ` +
      `clusters that share a file need different values${left ? ` at ${describePlace(left)}` : ''}. Nothing was written.`,
  );
}

/** An unread vault may outrank an edited line, or set the very variable that is added because nothing seems to. */
export function outrankedEdits({ edits }: Run, { before, after }: Transition): KplanError | undefined {
  for (const variable of new Set(['kube_version', ...edits.flatMap((edit) => edit.variable ?? [])])) {
    const isAdded = edits.some((edit) => edit.kind === 'add' && edit.variable === variable);
    const files = new Set((isAdded ? before : after).read(variable).flatMap(({ outrankedBy }) => outrankedBy));
    if (files.size === 0) continue;
    return new KplanError(
      'cannot-edit',
      `${listWords([...files])} was not read, and could outrank the edit of ${variable}, or set it already. Nothing was written. ` +
        'Pass --vault-password-file, or --ignore vault-not-read if you know that it does not.',
    );
  }
  return undefined;
}
