import type { Fix } from '../../edit/edit.js';
import { mergeReports, type Report } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { hazardsOnRun } from '../../hazards/window.js';
import type { Settings } from '../../inventory/settings.js';
import { withRealBooleans } from '../../inventory/switches.js';
import { checkCharts } from './charts.js';
import type { Check } from './check.js';
import { checkCommandLines } from './command-lines.js';
import { checkGroups } from './groups.js';
import { checkHazards, judgeHazards } from './hazards.js';
import { checkKubernetesOptions } from './kubernetes-options.js';
import { checkMembers } from './members.js';
import { checkMirrors } from './mirrors.js';
import { checkNewerTag } from './newer-tag.js';
import { spentWorkarounds } from '../fixes/workarounds.js';
import { checkNodes } from './nodes.js';
import { checkOperatingSystems } from './operating-system.js';
import { checkLeftBehind, checkPins } from './pins.js';
import { checkMinorSkips } from './component-steps.js';
import { checkRanges } from './ranges.js';
import { checkReleaseChanges } from './release-changes.js';
import { checkRequirements } from './requirements.js';
import { checkSwitchedOff } from './switched-off.js';
import { checkSwitches } from './switches.js';
import {
  checkComponents,
  checkDownloads,
  checkFixedChecksums,
  checkNewerNodes,
  checkPlanningRules,
} from './versions.js';

/** Every command judges a run by this list. Curated hazards come before derived checks, as they say it better. */
const CHECKS: readonly Check[] = [
  checkPlanningRules,
  checkNewerNodes,
  checkFixedChecksums,
  checkGroups,
  checkMembers,
  checkCommandLines,
  checkComponents,
  checkDownloads,
  checkHazards,
  checkNewerTag,
  checkOperatingSystems,
  checkNodes,
  checkKubernetesOptions,
  checkRequirements,
  checkPins,
  checkLeftBehind,
  checkMinorSkips,
  checkRanges,
  checkCharts,
  checkMirrors,
  checkSwitches,
  checkSwitchedOff,
  checkReleaseChanges,
];

export function runChecks(transition: Transition): Report & { oneTimeArgs: string[] } {
  const covered = new Set<string>();
  const results = CHECKS.map((check) => {
    const result = check(transition, covered);
    for (const name of result.covers ?? []) covered.add(name);
    return result;
  });
  return {
    ...mergeReports(results),
    oneTimeArgs: withRealBooleans(
      results.flatMap(({ oneTimeArgs = [] }) => oneTimeArgs),
      transition.after.release,
    ),
  };
}

/** For a plan with no run: what the evidence says against the present state. */
export function checkEvidence(present: Settings): Report {
  const transition = { before: present, after: present };
  return mergeReports([checkOperatingSystems, checkNodes, checkRanges, checkCharts].map((check) => check(transition)));
}

/** The fixes that a run still needs. It is asked after every edit, so it runs only the checks that have such fixes. */
export function findFixes(transition: Transition, which: 'all' | 'before-minor' = 'all'): Fix[] {
  const isWanted = ({ beforeMinor }: { beforeMinor?: boolean }): boolean => which === 'all' || beforeMinor === true;
  const onRun = hazardsOnRun(transition);
  const hazards = transition.after.knowledge.cache.get(onRun, which, () =>
    onRun.filter((hazard) => (hazard.fix ?? hazard.workaround) && isWanted(hazard)),
  );
  const results = [
    judgeHazards(transition, hazards),
    checkKubernetesOptions(transition),
    { fixes: spentWorkarounds(transition.after) },
  ];
  return results.flatMap(({ fixes = [] }) => fixes.filter(isWanted));
}
