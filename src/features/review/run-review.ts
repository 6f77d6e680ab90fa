import type { LoadedState } from '../../catalog/release.js';
import type { Edit } from '../../edit/edit.js';
import { codeHas } from '../../findings/codes.js';
import { finding, type Finding, identityOf, worstFirst } from '../../findings/finding.js';
import { isTimeless } from '../../hazards/window.js';
import { acceptedVersions } from '../../inventory/accepted.js';
import { isWrittenAlike } from '../../inventory/readings.js';
import { sameState } from '../../model/state.js';
import { minorOf } from '../../model/version.js';
import type { Declared } from '../../position/declared.js';
import { reportOnFiles } from '../../position/inventory-report.js';
import { isAboutRelease } from '../../route/rules.js';
import type { RunRequest } from '../../run/edit-run.js';
import { judgeUnedited } from '../../run/judge-run.js';
import { lackingEdit, migrationsOf } from '../../run/lacking-edits.js';
import type { Run } from '../../run/run.js';
import { findLimit, type Limit } from './limit.js';
import type { Comparison } from './read-cluster.js';
import type { ReviewFinding } from './result.js';

/** A review is read far from the clone that it was made in, so an absolute path in a command starts here. */
export const REPOSITORY_FOLDER = '/repo';

export interface ReviewedRun {
  run: Run;
  findings: ReviewFinding[];
  edits: Edit[];
  limit?: Limit;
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

/** With no record, the base's version is taken to have run. One that its release cannot install has not. */
function afterRepair(findings: readonly ReviewFinding[], { start, before, wanted }: Comparison): ReviewFinding[] {
  const isPatch = start.tag === wanted.tag && minorOf(start.kubeVersion) === minorOf(wanted.kubeVersion);
  const wentDown = findings.some(({ code }) => code === 'kube-downgrade');
  if (!wentDown || start.basis !== 'assumed' || acceptedVersions(start.release, before).includes(start.kubeVersion))
    return [...findings];
  const message = `${start.tag} cannot install ${start.kubeVersion}, so the cluster is taken not to run it.`;
  const remedy = 'Check what it runs with `kplan preflight`, and note that with `kplan record`.';
  const repair = finding('version-never-ran', {
    variable: 'kube_version',
    severity: isPatch ? 'info' : 'warning',
    message,
    remedy,
  });
  return [repair, ...findings.filter(({ code }) => code !== 'kube-downgrade')];
}

/** Judges the run that merging asks for, on the files as the change leaves them. No later `apply` makes its edits, so each one that it lacks is a finding. */
export function reviewRun(comparison: Comparison, asksForRun: boolean): ReviewedRun {
  const { before, isBeforeExact, declared, earlier, merged, wanted } = comparison;
  const judge = ({ inventory }: Declared, to: LoadedState, callsOf?: RunRequest['callsOf']): Run =>
    judgeUnedited({
      inventory,
      invocation: { cwd: REPOSITORY_FOLDER },
      before,
      isBeforeExact,
      to,
      pending: true,
      callsOf,
    }).run;
  const holds = holdsAnyway(comparison);
  const findingsOf = (run: Run): ReviewFinding[] => withLackingEdits(run).filter(holds);
  const run = judge(declared, wanted);
  const limit = asksForRun ? findLimit(comparison, run) : undefined;
  // Some bugs show only under a limit, and the whole run is then the better one.
  const isSafe = ({ pattern }: Limit): boolean => {
    const commandLines = [[...declared.inventory.view.cluster.ansibleArgs, '--limit', pattern]];
    const limited = judge(declared, wanted, () => ({ commandLines, earlierSteps: ['facts'] }));
    return limited.findings.every(
      (each) => each.severity === 'info' || run.findings.some((other) => identityOf(other) === identityOf(each)),
    );
  };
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
  // The run that is asked for meets its hazards, however old they are.
  const isMet = ({ code }: Finding): boolean =>
    asksForRun && before.knowledge.hazards.some((hazard) => hazard.code === code);
  const aged = (each: ReviewFinding): ReviewFinding =>
    isOld(each) && !isMet(each) && each.severity !== 'info'
      ? { ...each, severity: 'info', message: `Already the case before this change: ${each.message}` }
      : each;
  return {
    run,
    limit: limit && isSafe(limit) ? limit : undefined,
    findings: afterRepair([...findingsOf(run), ...comparison.findings].map(aged), comparison),
    edits: migrationsOf(run).filter((edit) => holds(edit) && (isMet(lackingEdit(edit)) || !isOld(lackingEdit(edit)))),
  };
}
