import { codeHas } from '../../findings/codes.js';
import { type Finding, isBlocking, notChecked, type Report } from '../../findings/finding.js';
import { applyWaivers, type Waivers } from '../../findings/waivers.js';
import { isPastCuration, isTimeless } from '../../hazards/window.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy, pick } from '../../model/collections.js';
import { listWords } from '../../model/words.js';
import type { Plan } from '../../plan/plan.js';
import { firstRunOnly, reportOf } from '../../plan/summary.js';
import { lackingEdit, migrationsOf } from '../../run/lacking-edits.js';
import { missingEdits } from '../../run/run.js';

/** A run that is not pending yet is rehearsed with the edits that `apply` will write. */
export function assumesEdits({ runs: [run] }: Plan): boolean {
  return run !== undefined && !run.pending && missingEdits(run) !== undefined;
}

/** The rehearsal is of the edited files, so it would not show a bug that one of the edits avoids. */
function awaitedWorkarounds({ runs: [run] }: Plan): Finding[] {
  const edits = (run?.edits ?? []).filter(({ evidence, kind }) => evidence !== undefined && kind !== 'remove');
  return [...groupBy(edits, ({ code }) => code).values()].map(([edit]) => ({
    ...pick(edit, 'code', 'variable', 'file', 'fixedIn', 'evidence'),
    severity: 'warning',
    message: `This was rehearsed with ${edit.variable ?? 'a setting'} as \`kplan apply\` will write it. ${edit.reason}`,
    remedy: 'Make that edit before the run.',
  }));
}

/** What the plan adds to a rehearsal: a playbook that runs to its end can still do harm. */
export function fromPlan(plan: Plan, after: Settings, waivers: Waivers): Report {
  const own = assumesEdits(plan)
    ? awaitedWorkarounds(plan)
    : plan.runs
        .slice(0, 1)
        .flatMap(migrationsOf)
        .map((edit) => ({ ...lackingEdit(edit), replacement: undefined }));
  const ofEdits = applyWaivers({ findings: own }, waivers, plan.cluster.name).findings;
  const blockers = [...reportOf(firstRunOnly(plan)).findings, ...ofEdits].filter(
    ({ severity }) => severity === 'blocker',
  );
  // A release past the curated hazards may have fixed what the others are about.
  const isSure = ({ code }: Finding): boolean =>
    !isPastCuration(after) || codeHas(code, 'anyRelease') || isTimeless(after.knowledge, code);
  const doubted = [...new Set(blockers.filter((each) => isBlocking(each) && !isSure(each)).map(({ code }) => code))];
  const isOpen = doubted.some((code) => !codeHas(code, 'foretellsTask'));
  const doubt = `Whether the plan is right to block this run (${listWords(doubted)}): see \`kplan path\`.`;
  return {
    findings: [...blockers.filter(isSure), ...ofEdits.filter(({ severity }) => severity === 'warning')],
    notChecked: doubted.length > 0 ? [notChecked('past-curation', doubt, isOpen)] : [],
  };
}
