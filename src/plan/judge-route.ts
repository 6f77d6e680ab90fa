import type { LoadedState } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { holdsFor } from '../hazards/window.js';
import type { Settings } from '../inventory/settings.js';
import type { Hazard } from '../knowledge/hazard-schema.js';
import { sameState } from '../model/state.js';
import { minorOf } from '../model/version.js';
import { type RouteRequest, tryRoute } from '../route/route.js';
import { componentFixes, isStepTooLow } from '../run/edits/component-edits.js';
import type { JudgedRun } from '../run/judge-run.js';
import { missingEdits } from '../run/run.js';

export interface Judging {
  /** Judges the run that follows `previous`, or the first one. */
  judge: (previous: JudgedRun | undefined, to: LoadedState, next: LoadedState | undefined) => JudgedRun;
  /** The pending run, if there is one. */
  pending: readonly JudgedRun[];
  /** Where the route starts, on the files as they are. */
  present: Settings;
  /** Where the files are already, for a route that starts before them. No run can be made below it. */
  held?: LoadedState;
  unpin: readonly string[];
  blocks: (finding: Finding) => boolean;
}

/** The runs of a route, with the settings runs that it needs between them and after them. */
function judgeRoute(route: readonly LoadedState[], { judge, pending, present, held, unpin }: Judging): JudgedRun[] {
  const judged = [...pending];
  const takeStep = (): boolean => {
    const last = judged.at(-1);
    const state = last?.transition.after ?? present;
    if (componentFixes(state, state, unpin).length === 0 || !state.hasHosts) return false;
    const step = judge(last, last ? state : (held ?? state), undefined);
    // An edit that a person must make changes nothing here, and would be asked for again and again.
    const moves = step.run.components.some(({ from, to }) => from !== to);
    if (moves || step.run.manualEdits.length > 0) judged.push(step);
    return moves;
  };
  for (const [index, to] of route.entries()) {
    const judgeUpgrade = (): JudgedRun => judge(judged.at(-1), to, route[index + 1]);
    let upgrade = judgeUpgrade();
    while (isStepTooLow(upgrade.transition.before, upgrade.transition.after, unpin) && takeStep())
      upgrade = judgeUpgrade();
    if (upgrade.needsSettingsRun) {
      const settings = judge(judged.at(-1), (judged.length === 0 && held) || upgrade.transition.before, to);
      // Where the user has made its edits already, it is pending.
      settings.run.pending = judged.length === 0 && missingEdits(settings.run) === undefined;
      judged.push(settings);
      upgrade = judgeUpgrade();
    }
    judged.push(upgrade);
  }
  while (takeStep());
  return judged;
}

/** Where a release's bug blocks a run, another route to the same end is taken if it has fewer blockers. */
export function judgeBestRoute(route: readonly LoadedState[], routing: RouteRequest, judging: Judging): JudgedRun[] {
  const { pending, blocks, present } = judging;
  const blockersOf = (runs: readonly JudgedRun[]): Finding[] => runs.flatMap(({ run }) => run.findings.filter(blocks));
  const bugsOf = (runs: readonly JudgedRun[]): { bug: Hazard; minor: string }[] =>
    runs
      .slice(pending.length)
      .flatMap((judged) =>
        blockersOf([judged]).flatMap(({ code }) =>
          present.knowledge.hazards
            .filter((bug) => bug.code === code && bug.fires === 'bug')
            .map((bug) => ({ bug, minor: minorOf(judged.run.kubeVersion) })),
        ),
      );
  let best = judgeRoute(route, judging);
  const avoided: ((state: LoadedState) => boolean)[] = [];
  for (const { bug, minor } of bugsOf(best)) {
    const hasBug = ({ release }: LoadedState): boolean => holdsFor(bug, release) === true;
    // Some bugs come only with one Kubernetes minor, and then the tag itself need not be left.
    for (const avoids of [hasBug, (state: LoadedState) => hasBug(state) && minorOf(state.kubeVersion) === minor]) {
      const other = tryRoute({ ...routing, avoids: (state) => [...avoided, avoids].some((each) => each(state)) });
      const end = other?.at(-1);
      if (!other || !end || end.release.line !== route.at(-1)?.release.line) continue;
      if (other.every((state, index) => sameState(state, route[index] ?? routing.start))) continue;
      const runs = judgeRoute(other, judging);
      if (blockersOf(runs).length >= blockersOf(best).length) continue;
      best = runs;
      avoided.push(avoids);
      break;
    }
  }
  return best;
}
