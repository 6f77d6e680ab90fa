import { stateAt } from '../../catalog/refs.js';
import type { LoadedState } from '../../catalog/release.js';
import type { Finding } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import type { PlaybookCalls, Transition } from '../../hazards/transition.js';
import type { Settings } from '../../inventory/settings.js';
import type { PlaybookLog } from '../../log/playbook-log.js';
import { attempt, KplanError } from '../../model/errors.js';
import type { State } from '../../model/state.js';
import { parseKubeVersion } from '../../model/version.js';
import { planCluster } from '../../plan/planner.js';
import type { PlanRequest } from '../../plan/request.js';
import { findPosition, type Position } from '../../position/position.js';
import type { Cluster, ClusterView } from '../../repository/cluster.js';
import { isGiven } from '../../route/target.js';
import { judgeUnedited } from '../../run/judge-run.js';
import { lackingEdit, migrationsOf } from '../../run/lacking-edits.js';
import type { Invocation } from '../../run/playbook-folder.js';
import type { Run } from '../../run/run.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The run that a log is of, as the files stand. It may be one that no plan would make. */
export interface LoggedRun {
  cluster: Cluster;
  view: ClusterView;
  invocation: Invocation;
  /** Of the repository. Absolute. */
  root: string;
  run: Run;
  transition: Transition;
  settings: Settings;
  /** With the edits that the files lack. */
  findings: Finding[];
  /** The version that the playbook would install now. */
  declaredVersion?: string;
  /** The findings of the same run with other command lines. */
  judge: (calls: PlaybookCalls) => Finding[];
}

/** What the flags leave open, a runbook's title of the run may say. */
function withTitle(request: PlanRequest, { preamble }: PlaybookLog): PlanRequest {
  const { fromTag, from, target, knowledge } = request;
  const states = [...(preamble.title ?? '').matchAll(/(\S+) \/ (\d+\.\d+\.\d+)/g)].map(
    ([, tag = '', kubeVersion = '']): State => ({ tag, kubeVersion }),
  );
  const [start, end = start] = states;
  const isOpen = (fromTag ?? from ?? target.tag ?? target.kubeVersion) === undefined;
  if (!start || !isOpen || !states.every(({ tag }) => knowledge.catalog.find(tag))) return request;
  return { ...request, fromTag: start.tag, from: start.kubeVersion, target: end ?? {} };
}

/** The run that is pending is the one that ran. Without one, the flags and then the log say where it went. */
function endOf(request: PlanRequest, position: Position, { kubeVersion: logged, playbook }: PlaybookLog): LoadedState {
  const { target, knowledge } = request;
  const { start, pending } = position;
  const named = target.tag === undefined ? undefined : knowledge.catalog.load(target.tag);
  const version = logged ?? (target.kubeVersion === undefined ? undefined : parseKubeVersion(target.kubeVersion));
  if (named && version) return stateAt(named, version);
  const isAimed = isGiven(target) && playbook !== 'cluster';
  if (!pending && !isAimed) return stateAt(named ?? start.release, version ?? start.kubeVersion);
  const planning = attempt(() => planCluster({ ...request, pendingOnly: Boolean(pending) }), 'no-legal-plan');
  const planned =
    planning instanceof KplanError || planning.isTooFarAhead ? undefined : planning.plan.runs.at(pending ? 0 : -1);
  const { release, kubeVersion } = planned ?? pending ?? stateAt(named ?? start.release, start.kubeVersion);
  return stateAt(release, version ?? kubeVersion);
}

export async function findLoggedRun(workspace: Workspace, cluster: Cluster, log: PlaybookLog): Promise<LoggedRun> {
  let request = withTitle(await workspace.request(cluster), log);
  const found = attempt(() => findPosition(request), 'unknown-release');
  // Where nothing says what ran before, the target's release is enough to know its bugs.
  if (found instanceof KplanError) request = { ...request, fromTag: request.fromTag ?? request.target.tag };
  const position = found instanceof KplanError ? findPosition(request) : found;
  const { before, isBeforeExact, declared } = position;
  const { inventory } = declared;
  const { invocation, waivers } = request;
  const to = endOf(request, position, log);
  const judge = (calls?: PlaybookCalls): Pick<LoggedRun, 'run' | 'transition' | 'findings'> => {
    const callsOf = calls && ((): PlaybookCalls => calls);
    const { run, transition } = judgeUnedited({
      inventory,
      invocation,
      before,
      isBeforeExact,
      to,
      pending: true,
      callsOf,
    });
    const findings = [...run.findings, ...migrationsOf(run).map(lackingEdit)];
    return { run, transition, findings: applyWaivers({ findings }, waivers, cluster.name).findings };
  };
  const judged = judge();
  return {
    ...judged,
    cluster,
    view: inventory.view,
    invocation,
    root: workspace.repository.root,
    settings: judged.transition.after,
    declaredVersion: declared.status === 'known' ? declared.kubeVersion : undefined,
    judge: (calls) => judge(calls).findings,
  };
}
