import { finding, type NotChecked, notChecked, type Report } from '../findings/finding.js';
import { versionOf } from '../inventory/components.js';
import { describeVersionsSeen, kubeletVersions } from '../inventory/seen-versions.js';
import type { Settings } from '../inventory/settings.js';
import type { SeenVersion } from '../repository/evidence.js';
import type { Run } from '../run/run.js';
import { plainVersion } from './snapshot/digest.js';
import type { Node, Snapshot } from './snapshot/snapshot.js';
import { describeState } from '../model/state.js';
import { listWords } from '../model/words.js';
import { componentVersionsSeen, controlPlaneVersions, isVersion, visibleComponents } from './seen-versions.js';

export type Progress = 'not-started' | 'partial' | 'done' | 'drifted' | 'unknown';

/** The run that a cluster is held against. Without one, `after` is `before`. */
export interface ExpectedRun {
  before: Settings;
  after: Settings;
  run?: Run;
}

export const UNSEEN_RUN: NotChecked = notChecked(
  'progress-not-checked',
  'Whether the run has been made: it changes no version that the cluster shows.',
);

/** Versions by the end of the run that they belong to. One that fits both is in none of these. */
interface Sorted {
  behind: SeenVersion[];
  ahead: SeenVersion[];
  stray: SeenVersion[];
}

function sortVersions(seenVersions: readonly SeenVersion[], from: string, to: string): Sorted {
  const only = (atFrom: boolean, atTo: boolean): SeenVersion[] =>
    seenVersions.filter((seen) => isVersion(seen, from) === atFrom && isVersion(seen, to) === atTo);
  return { behind: only(true, false), ahead: only(false, true), stray: only(false, false) };
}

function sortComponents(
  snapshot: Snapshot,
  nodes: readonly Node[],
  before: Settings,
  after: Settings,
): (Sorted & { expected: string })[] {
  return visibleComponents(before).flatMap((component) => {
    const [from, to] = [component.version, versionOf(after, component.variable)];
    if (!from || !to || !plainVersion(from) || !plainVersion(to)) return [];
    const sorted = sortVersions(componentVersionsSeen(snapshot, nodes, component), from, to);
    return [{ ...sorted, expected: from === to ? from : `${from} before the run and ${to} after it` }];
  });
}

/** Kubernetes' own version tells how far a run got. Where the run leaves it alone, the other components do. */
export function judgeProgress(
  snapshot: Snapshot,
  nodes: readonly Node[],
  asked: ExpectedRun,
): Report & { progress: Progress } {
  const { before, after } = asked;
  const seenVersions = [...controlPlaneVersions(snapshot), ...kubeletVersions(nodes)];
  const kubernetes = sortVersions(seenVersions, before.kubeVersion, after.kubeVersion);
  // The plan has the finding.
  if (kubernetes.stray.length > 0) return { progress: 'drifted', findings: [], notChecked: [] };
  if (seenVersions.length === 0) {
    const message =
      'Whether the cluster is at the start of the run: neither an API server nor a kubelet shows its version.';
    return { progress: 'unknown', findings: [], notChecked: [notChecked('progress-not-checked', message, true)] };
  }

  const components = sortComponents(snapshot, nodes, before, after);
  const findings = components
    .filter(({ stray }) => stray.length > 0)
    .map(({ stray, expected }) =>
      finding('component-differs', {
        message: `The plan expects ${expected}, but ${describeVersionsSeen(stray)}.`,
        remedy:
          'The run installs its own version, even an older one. Check the tag that the cluster last ran, and its pins.',
      }),
    );
  const distinctive: Sorted[] = before.kubeVersion === after.kubeVersion ? components : [kubernetes];
  const behind = distinctive.flatMap((sorted) => sorted.behind);
  const ahead = distinctive.flatMap((sorted) => sorted.ahead);
  const run = `The run to ${describeState(after)}`;
  if (ahead.length === 0) {
    const blind = behind.length === 0 && asked.run !== undefined;
    return { progress: 'not-started', findings, notChecked: blind ? [UNSEEN_RUN] : [] };
  }
  if (behind.length === 0) {
    const remedy = 'Run `kplan verify --record`. If the playbook did not reach its end, run it again first.';
    findings.unshift(finding('run-done', { message: `${run} looks done: ${describeVersionsSeen(ahead)}.`, remedy }));
    return { progress: 'done', findings, notChecked: [] };
  }
  const remaining = listWords([...new Set(behind.map(({ on, what }) => on ?? what))]);
  const message = `${run} is half done. Still to do: ${remaining}.`;
  const remedy =
    'Repeat this same run before any other. Uncordon its nodes first, or they are upgraded without a drain.';
  return { progress: 'partial', findings: [finding('run-partial', { message, remedy }), ...findings], notChecked: [] };
}
