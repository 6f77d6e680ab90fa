import type { LoadedState } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { renewalOf } from '../inventory/certificates.js';
import { pinsOf } from '../inventory/components.js';
import { settingsToRecord } from '../inventory/recorded-settings.js';
import type { Settings } from '../inventory/settings.js';
import { pick } from '../model/collections.js';
import { KplanError } from '../model/errors.js';
import { recordCommand } from '../model/shell.js';
import { plainState, sameState } from '../model/state.js';
import { doubtAboutVersion, type Position } from '../position/position.js';
import type { Cluster, ClusterView } from '../repository/cluster.js';
import { CERTIFICATE_KINDS, type RecordEntry } from '../repository/record/record-entry.js';
import type { NoteOptions, Repository } from '../repository/repository.js';
import { isSameEntry, save } from '../repository/write/save.js';
import type { Run } from '../run/run.js';

/** The cluster's UID and its history outlive its states. */
function entryFor(running: Settings, earlier: RecordEntry | undefined): RecordEntry {
  return {
    ...plainState(running),
    commit: running.release.commit,
    uid: earlier?.uid,
    componentPins: pinsOf(running),
    settings: running.recorded?.settings ?? settingsToRecord(running),
    certificates: earlier?.certificates,
    history: earlier?.history,
  };
}

/** An entry, and the files to name in it if it names none yet. Naming them asks git, so it waits until the entry is written. */
export interface Unwritten {
  entry: RecordEntry;
  ran?: ClusterView;
}

/** The start, as `apply` and `init` note it. Files that were edited for a pending run do not show what ran. */
export function startEntry(position: Position, earlier: RecordEntry | undefined): Unwritten {
  const { start, before, witness, witnessed, earlierRun, prepared, pending } = position;
  const inventory = earlier && sameState(earlier, start) ? earlier.inventory : undefined;
  const entry = { ...entryFor(before, earlier), inventory };
  if (witness === 'record') return { entry };
  if (earlierRun || prepared) return { entry: { ...entry, settings: before.recorded?.settings } };
  const isAtStart = witness === 'commit' || (!position.earlier && !pending);
  return { entry, ran: isAtStart && !inventory ? witnessed.view : undefined };
}

/** The dates of what the run has renewed are no longer known. */
function unrenewed({ certificates = {} }: RecordEntry, before: Settings, after: Settings): RecordEntry['certificates'] {
  const kept = CERTIFICATE_KINDS.filter((kind) => certificates[kind] && renewalOf(kind, before, after) !== 'run');
  return kept.length > 0 ? pick(certificates, ...kept) : undefined;
}

/** The files as they are have run, to `state`. They are not named where they ask for another version. */
export function finishedEntry(
  { declared, before }: Position,
  state: LoadedState,
  earlier: RecordEntry | undefined,
): Unwritten {
  const isAtState = declared.status !== 'known' || declared.kubeVersion === state.kubeVersion;
  const after = declared.inventory.at(state.release, state.kubeVersion);
  const entry = entryFor(after, earlier);
  const hasMoved = earlier && !sameState(earlier, state);
  return {
    entry: hasMoved
      ? { ...entry, certificates: unrenewed(earlier, before.at(before.release, earlier.kubeVersion), after) }
      : entry,
    ran: isAtState ? declared.inventory.view : undefined,
  };
}

export async function withInventory(
  repository: Repository,
  { entry, ran }: Unwritten,
  options: NoteOptions = {},
): Promise<RecordEntry> {
  return ran ? { ...entry, inventory: await repository.noteInventory(ran, options) } : entry;
}

/** The record holds facts, so a version that Ansible may not have seen never reaches it. */
export function refuseGuess(position: Position): void {
  const doubt = doubtAboutVersion(position);
  if (doubt === undefined) return;
  const { name } = position.declared.inventory.view.cluster;
  throw new KplanError(
    'unknown-version',
    `The Kubernetes version of ${name} is not known, so nothing was written. ${doubt}\nOr say what the cluster runs: ${recordCommand(name)}`,
  );
}

/** Whether the record changed. */
export async function saveEntry(repository: Repository, name: string, entry: RecordEntry): Promise<boolean> {
  const changes = !isSameEntry(entry, repository.record.get(name));
  if (changes) await save(repository, new Map([[name, entry]]));
  return changes;
}

export function requireInventory(cluster: Cluster, job: string): Cluster {
  if (cluster.inventory.length > 0) return cluster;
  throw new KplanError('no-inventory', `No Kubespray inventory was found, so there is nothing to ${job}. Pass -i.`);
}

/** Once the record has moved on, no plan mentions the migrations of this run again. */
export function ranWithout({ edits }: Run): Finding[] {
  return edits.map(({ code, reason, variable, file, line, replacement }) => {
    const remedy = `Check the cluster${replacement ? `; the edit was: ${replacement.split('\n').at(-1)}` : '.'}`;
    return {
      code,
      severity: 'warning',
      message: `The run was made without an edit that it needed. ${reason}.`,
      remedy,
      variable,
      file,
      line,
    };
  });
}
