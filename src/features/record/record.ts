import { movesVersion } from '../../edit/edit.js';
import { withLoggedDuration } from '../../log/duration.js';
import { KplanError } from '../../model/errors.js';
import { recordCommand } from '../../model/shell.js';
import { describeState, plainState, sameState, type State } from '../../model/state.js';
import { afterFirstRun, type Planning } from '../../plan/plan.js';
import type { Position } from '../../position/position.js';
import type { RecordEntry } from '../../repository/record/record-entry.js';
import { ignoredRecord } from '../../repository/repository.js';
import { missingEdits } from '../../run/run.js';
import type { Result } from '../../schemas/common.js';
import type { recordSchema } from '../../schemas/plan.js';
import { historyEntry, readDetails, type TypedDetails, withHistory } from '../../workspace/history.js';
import {
  finishedEntry,
  ranWithout,
  refuseGuess,
  requireInventory,
  saveEntry,
  startEntry,
  type Unwritten,
  withInventory,
} from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';

export type Recorded = Result<typeof recordSchema>;

/** On the operator's word: the pending run is done, or with both start flags, the cluster is at that state. */
export async function recordCluster(workspace: Workspace, typed: TypedDetails, now: Date): Promise<Recorded> {
  const { repository, options } = workspace;
  const cluster = requireInventory(repository.select(), 'record');

  const earlier = repository.record.get(cluster.name);
  const isGiven = options.fromTag !== undefined && options.from !== undefined;
  const planning = await workspace.plan(cluster, { pendingOnly: true, ...(isGiven && { record: undefined }) });
  const { plan, position } = planning;
  const [run] = isGiven ? [] : plan.runs;
  if (!isGiven) refuseUnclear(workspace, planning);
  const details = readDetails(workspace, cluster, await withLoggedDuration(typed, afterFirstRun(planning)), now);

  const entry = await withInventory(
    repository,
    isGiven ? givenEntry(position, earlier) : finishedEntry(position, run ?? position.start, earlier),
  );
  const added = historyEntry(workspace.catalog, { entry, earlier, run }, 'stated', details);
  const changed = await saveEntry(repository, cluster.name, withHistory(entry, added));
  const relevant = plan.findings.filter(
    ({ code }) => isGiven && (code === 'start-not-accepted' || code === 'repository-behind'),
  );
  const from = earlier ?? run?.from;
  return {
    cluster: cluster.name,
    file: repository.recordFile,
    changed,
    from: from ? plainState(from) : null,
    to: plainState(entry),
    history: added ?? null,
    findings: [...relevant, ...(run ? ranWithout(run) : []), ...details.findings, ...(await ignoredRecord(repository))],
    notChecked: [],
  };
}

/** Files that ask for a later state need not have the pins and settings that ran. */
function givenEntry(position: Position, earlier: RecordEntry | undefined): Unwritten {
  const { start, pending } = position;
  const finished = finishedEntry(position, start, earlier);
  // To give up a prepared run says nothing new about the last one.
  if (earlier?.inventory && sameState(earlier, start) && (pending || earlier.prepared))
    return { entry: { ...earlier, prepared: undefined } };
  if (!pending) return finished;
  return {
    ...startEntry(position, undefined),
    entry: { ...finished.entry, componentPins: undefined, settings: undefined },
  };
}

function refuseUnclear({ options }: Workspace, { plan, position, isTooFarAhead }: Planning): void {
  const { start, pending, declared } = position;
  const [run] = plan.runs;
  const howToSet = ({ tag, kubeVersion }: State): string =>
    `If the cluster does run that: ${recordCommand(plan.cluster.name, tag, kubeVersion)}`;
  if (isTooFarAhead && pending) {
    const cause = `The repository names ${describeState(pending)}, and no run leads there from ${describeState(start)}.`;
    throw new KplanError('no-legal-plan', `${cause} \`kplan path\` shows the way.\n${howToSet(pending)}`);
  }
  if (run && (options.fromTag ?? options.from) !== undefined) {
    const ask =
      'Leave out --from-tag and --from to note that it is done, or give both to set the record to that state.';
    throw new KplanError('usage', `The run to ${describeState(run)} is pending. ${ask}`);
  }
  refuseGuess(position);
  // An edit by hand of a version that cannot be read may well have been made.
  const manualEdits = declared.status === 'unknown' ? [] : (run?.manualEdits.filter(movesVersion) ?? []);
  const missing = run && missingEdits({ edits: run.edits.filter(movesVersion), manualEdits });
  if (!missing) return;
  const cause = `The run to ${describeState(run)} still needs ${missing}, so it cannot have been run from here.`;
  throw new KplanError('run-half-made', `${cause} \`kplan apply\` shows what is missing.\n${howToSet(run)}`);
}
