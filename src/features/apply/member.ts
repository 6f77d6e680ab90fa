import { Cache } from '../../model/cache.js';
import { attempt, KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { plainState, sameState, type State } from '../../model/state.js';
import type { Planning } from '../../plan/plan.js';
import { planCluster } from '../../plan/planner.js';
import type { PlanRequest } from '../../plan/request.js';
import { firstRunOnly } from '../../plan/summary.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import type { Run } from '../../run/run.js';
import { refuseGuess, startEntry, type Unwritten } from '../../workspace/record.js';

/**
 * A cluster as its files are on disk. A fleet may have thousands, so this holds only plain data, and whatever needs the
 * inventory reads it again.
 */
export interface Planned extends Pick<Planning, 'plan' | 'isTooFarAhead'> {
  request: PlanRequest;
  /** Its record entry before the run. */
  start: Unwritten;
  /** Why its start is not sure enough to be recorded. */
  guess?: KplanError;
  /** The files that an earlier `apply` may have been writing. */
  inputs: string[];
}

/** A cluster that `apply` prepares a run for. */
export interface PreparedCluster extends Planned {
  target: State;
  /** The edits are for another cluster. Its own `apply` may add more to the same run. */
  isWaiting?: boolean;
}

/** What it parses is dropped with the result. */
export function planAfresh(request: PlanRequest): Planning {
  return planCluster({ ...request, takesChangeAlong: true, cache: new Cache() });
}

export function summarise(request: PlanRequest, { plan, position, isTooFarAhead }: Planning): Planned {
  const { settings, inventory } = position.declared;
  const places = [...settings.draft.hostsFiles, ...settings.variables.files(settings.clusterHosts), ...plan.pins];
  return {
    request,
    plan: firstRunOnly(plan),
    isTooFarAhead,
    start: startEntry(position, request.record),
    guess: attempt(() => refuseGuess(position), 'unknown-version') ?? undefined,
    inputs: [...places, ...(inventory.view.commandVersions ?? [])].flatMap(({ file }) => file ?? []),
  };
}

export function nameOf({ plan }: Pick<Planning, 'plan'>): string {
  return plan.cluster.name;
}

export function preparedEntry({ start: { entry }, plan, target, isWaiting }: PreparedCluster): RecordEntry {
  const kind = sameState(plan.start, target) ? 'settings' : 'upgrade';
  return { ...entry, prepared: { kind, ...plainState(target), waiting: isWaiting || undefined } };
}

/** The run that its own plan makes of the one that it waits with. Undefined where no plan leads on from there. */
export function awaitedRun(member: PreparedCluster): Run | undefined {
  const record = preparedEntry({ ...member, isWaiting: true });
  const planning = attempt(() => planAfresh({ ...member.request, record, fromTag: undefined }), 'no-legal-plan');
  return planning instanceof KplanError ? undefined : planning.plan.runs[0];
}

/** The cluster's one run, as it will be once the overlay and its record entry are written. */
export function planOver(tree: Overlay, member: PreparedCluster): Planning {
  const { request, plan } = member;
  const again = planAfresh({
    ...request,
    view: { ...request.view, tree },
    committed: request.committed ?? request.view,
    record: preparedEntry(member),
    fromTag: undefined,
    from: undefined,
    pendingOnly: true,
    next: plan.runs[0]?.preparesFor,
  });
  const findings = again.plan.findings.filter(({ code }) => code !== 'run-half-made');
  return { ...again, plan: { ...again.plan, start: plan.start, findings } };
}
