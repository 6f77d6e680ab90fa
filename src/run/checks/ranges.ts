import { type HeldRanges, rangesOf, sideOf } from '../../advisories/lookup.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import type { KubernetesRange } from '../../knowledge/projects.js';
import { finding, type Finding, notChecked, type NotChecked } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { type Installed, installedOn } from '../../inventory/installed.js';
import { compareVersions, minorOf, minorsBetween } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { CheckResult } from './check.js';

export function rangesFor(
  { projects }: Knowledge,
  { project, version }: Pick<Installed, 'project' | 'version'>,
): HeldRanges | undefined {
  return version === null ? undefined : rangesOf(projects.ranges, project, version);
}

export function describeRange({ min, max, noFloor }: KubernetesRange): string {
  if (max === undefined) return `${min} or later`;
  return min === undefined || noFloor ? `up to ${max}` : min === max ? max : `${min} to ${max}`;
}

/** The range that a Kubernetes version lies outside, the required one first. */
export function rangeLeft(held: HeldRanges | undefined, kubeVersion: string): KubernetesRange | undefined {
  return [held?.required, held?.tested].find((range) => range && sideOf(range, kubeVersion) !== 'within');
}

/** The oldest version, from the installed one on, that goes with all of these Kubernetes versions. */
export function spanning(
  knowledge: Knowledge,
  { project, version }: Pick<Installed, 'project' | 'version'>,
  kubeVersions: readonly string[],
): string | undefined {
  const rows = Object.hasOwn(knowledge.projects.ranges.projects, project)
    ? knowledge.projects.ranges.projects[project]!
    : [];
  const candidates = [...new Set(rows.map((row) => row.since ?? row.version))].sort(compareVersions);
  return candidates.find((candidate) => {
    const held = rangesFor(knowledge, { project, version: candidate });
    return compareVersions(candidate, version ?? '0') > 0 && kubeVersions.every((each) => !rangeLeft(held, each));
  });
}

export function adviseSpan(
  knowledge: Knowledge,
  installed: Pick<Installed, 'project' | 'version'>,
  from: string,
  to: string,
): string {
  const both = spanning(knowledge, installed, [from, to]);
  const minors = listWords([...new Set([from, to].map(minorOf))]);
  if (both !== undefined) return `Upgrade it to ${both} first, which goes with ${minors}.`;
  const later = spanning(knowledge, installed, [to]);
  return later === undefined
    ? `kplan knows no later version of it that goes with ${minorOf(to)}.`
    : `No version that kplan knows goes with both ${minors}. Upgrade it to ${later} with this run.`;
}

/** A required range that was left before is a blocker only for a run that moves further away. */
export function judgeRange(
  knowledge: Knowledge,
  installed: Installed,
  was: Installed | undefined,
  from: string,
  to: string,
): Finding[] {
  const range = rangeLeft(rangesFor(knowledge, installed), to);
  if (!range) return [];
  const { project, version, variable, file, line } = installed;
  const isAbove = sideOf(range, to) === 'above';
  const earlier = was && rangesFor(knowledge, was)?.[range.kind];
  const isOld = earlier !== undefined && sideOf(earlier, from) === sideOf(range, to);
  const isWorse = !isOld || (isAbove && minorsBetween(from, to) > 0);
  const needs = range.kind === 'required' ? 'requires' : 'is tested with';
  const where = isOld
    ? `The cluster is outside that already, and this run ${isAbove && isWorse ? 'goes on to' : 'has'}`
    : from === to
      ? 'The cluster has'
      : 'This run goes to';
  return [
    finding(range.kind === 'required' ? 'addon-requirement-broken' : 'addon-leaves-tested-range', {
      severity:
        range.kind === 'required' && isWorse
          ? 'blocker'
          : isAbove || !isOld || range.kind === 'required'
            ? 'warning'
            : 'info',
      subject: project,
      variable,
      file,
      line,
      message: `${project} ${version} ${needs} Kubernetes ${describeRange(range)}. ${where} ${minorOf(to)}.`,
      remedy: isAbove ? adviseSpan(knowledge, installed, from, to) : undefined,
      evidence: [range.url],
    }),
  ];
}

export function rangesNotChecked(knowledge: Knowledge, installed: readonly Installed[]): NotChecked[] {
  const names = installed
    .filter((each) => !rangesFor(knowledge, each))
    .map(({ project, version }) => `${project} ${version ?? ''}`.trim());
  return names.length > 0
    ? [
        notChecked(
          'addon-not-checked',
          `Which Kubernetes versions go with ${listWords(names, 20)}: kplan has no data for that.`,
        ),
      ]
    : [];
}

/** A component that may not skip a minor, and that this run takes as far as it can go. */
function isStepping({ components }: Knowledge, { variable, version }: Installed, was: Installed | undefined): boolean {
  const isLimited = components.some((kind) => kind.variable === variable && kind.oneMinorAtATime);
  return isLimited && !!version && !!was?.version && minorsBetween(was.version, version) === 1;
}

/** The versions that the user chose. Kubespray's own are in `ownPairings`. */
export function checkRanges({ before, after, addons }: Transition): CheckResult {
  const { knowledge } = after;
  const chosen = installedOn(after, addons).filter(({ source }) => source !== 'kubespray');
  if (chosen.length === 0) return {};
  const earlier = installedOn(before, addons);
  return {
    findings: chosen.flatMap((each) => {
      const was = earlier.find(({ project }) => project === each.project);
      const found = judgeRange(knowledge, each, was, before.kubeVersion, after.kubeVersion);
      const remedy =
        'It can move only one minor in a run, and this run moves it. Take it to the next minor in the run after this.';
      return isStepping(knowledge, each, was) ? found.map((one) => ({ ...one, remedy: one.remedy && remedy })) : found;
    }),
    notChecked: rangesNotChecked(
      knowledge,
      chosen.filter(
        ({ source, project }) => source === 'user' || Object.hasOwn(knowledge.projects.ranges.projects, project),
      ),
    ),
  };
}

/** One note for a whole plan, since nobody but upstream can act on it. */
export function ownPairings(transitions: readonly Transition[]): Finding[] {
  const first = new Map<string, string>();
  for (const [index, { after }] of transitions.entries()) {
    for (const each of installedOn(after).filter(
      ({ source, project }) => source === 'kubespray' && !first.has(project),
    )) {
      const range = rangeLeft(rangesFor(after.knowledge, each), after.kubeVersion);
      if (range)
        first.set(each.project, `${each.project} ${each.version} (${describeRange(range)}) in run ${index + 1}`);
    }
  }
  if (first.size === 0) return [];
  const message = `Kubespray itself pairs some components with a Kubernetes that their projects do not list, first ${listWords([...first.values()])}.`;
  return [finding('kubespray-pairing-untested', { message })];
}
