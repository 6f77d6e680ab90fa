import { gzipSync } from 'node:zlib';
import { serialBatches } from '../../inventory/batches.js';
import { findRemovedApi } from '../../live/apis/removed.js';
import { namesItsOwnCluster, observe, readSource, type Source } from '../../live/observe.js';
import { readSnapshotFiles, serializeSnapshot } from '../../live/snapshot/file.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import { asKplanError, attempt, KplanError } from '../../model/errors.js';
import { sameState } from '../../model/state.js';
import { saveOutput } from '../../model/write-file.js';
import type { Cluster } from '../../repository/cluster.js';
import { ignoredRecord } from '../../repository/repository.js';
import type { snapshotSchema } from '../../schemas/cluster.js';
import type { Result } from '../../schemas/common.js';
import { historyEntry, readDetails, type TypedDetails, withHistory } from '../../workspace/history.js';
import { finishedEntry, ranWithout, requireInventory, saveEntry, withInventory } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { address, type Choice, lastRun, nextRun } from './address.js';
import { readAuditLogs } from './apis/audit-log.js';
import { readManifests } from './apis/manifests.js';
import { type AskedRun, headingOf } from './asked-run.js';
import { describeGaps } from './checks/gaps.js';
import { CONSEQUENCES, preflight, type Preflight } from './preflight.js';
import { type Verification, verify } from './verify.js';

// The three commands' reading and writing. What they decide is in preflight.ts and verify.ts.

export interface Request {
  workspace: Workspace;
  source: Source;
  /** `kplan record` with the user's flags for this cluster. */
  recordCommand: string;
}

export type Taken = Omit<Result<typeof snapshotSchema>, 'file'>;

function refuseSharedInput(...paths: (readonly string[] | undefined)[]): void {
  if (paths.flat().filter((path) => path === '-').length < 2) return;
  throw new KplanError('usage', 'Standard input can be read only once. Pass - to one flag, and files to the others.');
}

function look(
  { workspace, source, recordCommand }: Request,
  cluster: Cluster,
  choose: Choice,
): Promise<[AskedRun, Snapshot]> {
  return address({
    workspace,
    cluster,
    choose,
    recordCommand,
    read: () => observe(workspace.repository, cluster, source),
  });
}

export async function askPreflight(
  request: Request,
  options: { serial?: string; manifests?: readonly string[]; auditLogs?: readonly string[]; before?: string },
): Promise<Preflight> {
  const { serial } = options;
  refuseSharedInput(request.source.files, options.manifests, options.auditLogs);
  // Refuses a bad value before the cluster is read.
  if (serial !== undefined) serialBatches([], serial);
  const cluster = request.workspace.repository.select();
  const manifests = options.manifests && (await readManifests(options.manifests));
  const [asked, snapshot] = await look(request, cluster, nextRun);
  const auditLogs = options.auditLogs && (await readAuditLogs(options.auditLogs));
  const before = options.before === undefined ? undefined : await readSnapshotFiles([options.before]);
  refuseOtherCluster(options.before, before, snapshot);
  return preflight(asked, { snapshot, before, serial, manifests, auditLogs, findRemovedApi });
}

function refuseOtherCluster(file: string | undefined, before: Snapshot | undefined, now: Snapshot): void {
  if (before?.uid === undefined || now.uid === undefined || before.uid === now.uid) return;
  throw new KplanError(
    'wrong-cluster',
    `${file} is of another cluster: its UID is ${before.uid}, not ${now.uid}. Pass the snapshot of this one.`,
  );
}

export async function askVerify(
  request: Request,
  options: { before?: string; record?: boolean } & TypedDetails,
): Promise<Verification> {
  const { repository, catalog } = request.workspace;
  const files = options.before === undefined ? undefined : [options.before];
  refuseSharedInput(request.source.files, files);
  const cluster = repository.select();
  if (options.record) requireInventory(cluster, 'record');
  else if ((options.at ?? options.note) !== undefined)
    throw new KplanError('usage', '--at and --note go into the record. Pass --record too.');
  const details = readDetails(request.workspace, cluster, options, new Date());
  const before = files && (await readSnapshotFiles(files));
  const [asked, now] = await look(request, cluster, lastRun);
  refuseOtherCluster(options.before, before, now);
  const result = verify(asked, now, { before, record: options.record });
  if (!result.recorded) return result;
  const { run, after, position } = asked;
  const earlier = repository.record.get(cluster.name);
  const entry = {
    ...(await withInventory(repository, finishedEntry(position, after, earlier))),
    uid: now.uid ?? earlier?.uid,
  };
  // With no run to look for, the cluster shows nothing of a change of settings.
  const isSeen = result.confirmed && (run !== undefined || !earlier || !sameState(earlier, entry));
  const added = historyEntry(catalog, { entry, earlier, run }, isSeen ? 'verified' : 'stated', details);
  await saveEntry(repository, cluster.name, withHistory(entry, added));
  const more = [...(run ? ranWithout(run) : []), ...details.findings, ...(await ignoredRecord(repository))];
  return { ...result, findings: [...result.findings, ...more] };
}

/** A snapshot needs no plan, so it is taken even where none can be made. */
export async function takeSnapshot({ workspace, source, recordCommand }: Request): Promise<[Taken, text: string]> {
  const select = (): Cluster => workspace.repository.select();
  const chosen = namesItsOwnCluster(source) ? attempt(select, 'several-clusters') : select();
  const cluster = chosen instanceof KplanError ? undefined : chosen;
  const snapshot = await (cluster ? observe(workspace.repository, cluster, source) : readSource(source));
  const asked =
    cluster &&
    (await address({ workspace, cluster, choose: lastRun, recordCommand, read: async () => snapshot }).catch(
      asKplanError,
    ));
  if (asked instanceof KplanError)
    source.progress(`The snapshot names no run, because no plan can be made: ${asked.message}`);
  const heading = Array.isArray(asked) ? headingOf(...asked) : undefined;
  const { takenAt, uid, serverVersion, nodes, pods } = snapshot;
  const counts = { nodes: nodes.length, pods: pods.length };
  const notChecked = describeGaps(snapshot, CONSEQUENCES);
  return [
    { ...heading, observed: { takenAt, uid, serverVersion }, counts, findings: [], notChecked },
    serializeSnapshot(snapshot),
  ];
}

export function saveSnapshot(file: string, text: string): void {
  saveOutput(file, file.endsWith('.gz') ? gzipSync(text) : text, 'Choose another --output.');
}
