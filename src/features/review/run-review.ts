import type { LoadedState } from '../../catalog/release.js';
import type { Edit } from '../../edit/edit.js';
import { codeHas } from '../../findings/codes.js';
import { type Finding, identityOf, worstFirst } from '../../findings/finding.js';
import { isTimeless } from '../../hazards/window.js';
import { isWrittenAlike } from '../../inventory/readings.js';
import { sameState } from '../../model/state.js';
import type { Declared } from '../../position/declared.js';
import { reportOnFiles } from '../../position/inventory-report.js';
import { isAboutRelease } from '../../route/rules.js';
import { judgeUnedited } from '../../run/judge-run.js';
import { lackingEdit, migrationsOf } from '../../run/lacking-edits.js';
import type { Run } from '../../run/run.js';
import type { Comparison } from './read-cluster.js';
import type { ReviewFinding } from './result.js';

/** A review is read far from the clone that it was made in, so an absolute path in a command starts here. */
export const REPOSITORY_FOLDER = '/repo';

export interface ReviewedRun {
  run: Run;
  findings: ReviewFinding[];
  edits: Edit[];
}

/** Where a check objects to what an edit would have put right, the two are one finding, with the edit as its remedy. */
function withLackingEdits(run: Run): ReviewFinding[] {
  const lacking = migrationsOf(run).map(lackingEdit);
  const isSame = (a: Finding, b: Finding): boolean => a.code === b.code && a.variable === b.variable;
  return [
    ...run.findings.filter((each) => !lacking.some((edit) => isSame(each, edit))),
    ...lacking.map((edit) => ({
      ...edit,
      severity: worstFirst([edit, ...run.findings.filter((each) => isSame(each, edit))])[0]!.severity,
    })),
  ];
}

/** With a stand-in for half of the state, only what holds whatever that half is. */
function holdsAnyway({
  isReleaseUnread,
  isVersionUnread,
  start,
  wanted,
  before,
}: Comparison): (finding: Pick<Finding, 'code'>) => boolean {
  if (isReleaseUnread) return ({ code }) => codeHas(code, 'needsNoRelease') || isTimeless(before.knowledge, code);
  return isVersionUnread && start.tag !== wanted.tag ? isAboutRelease : () => true;
}

/** Judges the run that merging asks for, on the files as the change leaves them. No later `apply` makes its edits, so each one that it lacks is a finding. */
export function reviewRun(comparison: Comparison): ReviewedRun {
  const { before, isBeforeExact, declared, earlier, merged, wanted } = comparison;
  const judge = ({ inventory }: Declared, to: LoadedState): Run =>
    judgeUnedited({ inventory, invocation: { cwd: REPOSITORY_FOLDER }, before, isBeforeExact, to, pending: true }).run;
  const holds = holdsAnyway(comparison);
  const findingsOf = (run: Run): ReviewFinding[] => withLackingEdits(run).filter(holds);
  const run = judge(declared, wanted);
  const moves = !sameState(merged, wanted);

  // A change that asks for a run answers for everything that would fail it. Any other answers only for what it adds.
  const ofBase = earlier
    ? [...reportOnFiles(earlier).findings, ...(moves ? [] : findingsOf(judge(earlier, merged)))]
    : [];
  const isBaseWhole = !earlier?.inventory.view.notChecked.some(({ code }) => code === 'change-not-compared');
  const old = new Set(
    ofBase.filter(({ severity }) => severity !== 'blocker' || (!moves && isBaseWhole)).map(identityOf),
  );
  const isOld = (each: Finding): boolean =>
    earlier !== undefined &&
    old.has(identityOf(each)) &&
    (each.variable === undefined || isWrittenAlike(each.variable, earlier.settings, declared.settings));
  const aged = (each: ReviewFinding): ReviewFinding =>
    isOld(each) && each.severity !== 'info'
      ? { ...each, severity: 'info', message: `Already the case before this change: ${each.message}` }
      : each;
  return {
    run,
    findings: [...findingsOf(run), ...comparison.findings].map(aged),
    edits: migrationsOf(run).filter((edit) => holds(edit) && !isOld(lackingEdit(edit))),
  };
}
