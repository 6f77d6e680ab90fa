import { gzipSync } from 'node:zlib';
import { serialBatches } from '../../inventory/batches.js';
import { findRemovedApi } from '../../live/apis/removed.js';
import { hostFailures } from '../../live/health/hosts.js';
import { namesItsOwnCluster, observe, readSource, type Source } from '../../live/observe.js';
import { readSnapshotFiles, serializeSnapshot } from '../../live/snapshot/file.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import { withLoggedDuration } from '../../log/duration.js';
import { asKplanError, attempt, KplanError } from '../../model/errors.js';
import { sameState } from '../../model/state.js';
import { saveOutput } from '../../model/write-file.js';
import type { Position } from '../../position/position.js';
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
import { probeHosts } from './hosts/probe.js';
import { CONSEQUENCES, preflight, type Preflight } from './preflight.js';
import { type Verification, verify } from './verify.js';
import { patienceOf, untilSettled } from './wait.js';

// The three commands' reading and writing. What they decide is in preflight.ts and verify.ts.

export interface Request {
  workspace: Workspace;
  source: Source;
  /** `kplan record` with the user's flags for this cluster. */
  recordCommand: string;
  /** With it the hosts are asked too, and Ansible gets these arguments. */
  ansibleArgs?: readonly string[];
}

export type Taken = Omit<Result<typeof snapshotSchema>, 'file'>;

function refuseSharedInput(...paths: (readonly string[] | undefined)[]): void {
  if (paths.flat().filter((path) => path === '-').length < 2) return;
  throw new KplanError('usage', 'Standard input can be read only once. Pass - to one flag, and files to the others.');
}

/** The cluster is asked first, so that no host is contacted for another one. */
async function withHosts(
  { workspace, source, ansibleArgs }: Request,
  snapshot: Snapshot,
  position: Position | undefined,
): Promise<Snapshot> {
  if (ansibleArgs === undefined) return snapshot;
  if (!position)
    throw new KplanError('no-inventory', '--nodes needs an inventory. Pass it with -i, or name its cluster.');
  source.progress('Asking the hosts through Ansible');
  return { ...snapshot, hosts: await probeHosts(position, workspace.options.invocation, ansibleArgs) };
}

function look(request: Request, cluster: Cluster, choose: Choice): Promise<[AskedRun, Snapshot]> {
  const { workspace, source, recordCommand } = request;
  return address({
    workspace,
    cluster,
    choose,
    recordCommand,
    read: async (position) => withHosts(request, await observe(workspace.repository, cluster, source), position),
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
  return preflight(asked, { snapshot, before, now: new Date(), serial, manifests, auditLogs, findRemovedApi });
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
  options: { before?: string; record?: boolean; wait?: string } & TypedDetails,
): Promise<Verification> {
  const { repository, catalog } = request.workspace;
  const files = options.before === undefined ? undefined : [options.before];
  refuseSharedInput(request.source.files, files, options.log === undefined ? undefined : [options.log]);
  const cluster = repository.select();
  if (options.record) requireInventory(cluster, 'record');
  else if ((options.at ?? options.note ?? options.log) !== undefined)
    throw new KplanError('usage', '--at, --note and --log go into the record. Pass --record too.');
  const deadline = Date.now() + patienceOf(options.wait, request.source);
  // Refuses bad details before the wait.
  readDetails(request.workspace, cluster, options, new Date());
  const before = files && (await readSnapshotFiles(files));
  const { asked, now, result } = await untilSettled(deadline, request.source.progress, async (progress) => {
    const [asked, now] = await look({ ...request, source: { ...request.source, progress } }, cluster, lastRun);
    refuseOtherCluster(options.before, before, now);
    return { asked, now, result: verify(asked, now, { before, record: options.record, time: new Date() }) };
  });
  if (!result.recorded) return result;
  const { run, after, position } = asked;
  const details = readDetails(request.workspace, cluster, await withLoggedDuration(options, after), new Date());

  const earlier = repository.record.get(cluster.name);
  const finished = await withInventory(repository, finishedEntry(position, after, earlier));
  const dates = {
    ...finished.certificates,
    ...Object.fromEntries(result.certificates.map(({ kind, ends }) => [kind, ends.replace('.000', '')])),
  };
  const entry = {
    ...finished,
    uid: now.uid ?? earlier?.uid,
    certificates: Object.keys(dates).length > 0 ? dates : undefined,
  };
  // With no run to look for, the cluster shows nothing of a change of settings.
  const isSeen = result.confirmed && (run !== undefined || !earlier || !sameState(earlier, entry));
  const added = historyEntry(catalog, { entry, earlier, run }, isSeen ? 'verified' : 'stated', details);
  await saveEntry(repository, cluster.name, withHistory(entry, added));
  const more = [...(run ? ranWithout(run) : []), ...details.findings, ...(await ignoredRecord(repository))];
  return { ...result, findings: [...result.findings, ...more] };
}

/** A snapshot needs no plan, so it is taken even where none can be made. */
export async function takeSnapshot(request: Request): Promise<[Taken, text: string]> {
  const { workspace, source, recordCommand, ansibleArgs } = request;
  const select = (): Cluster => workspace.repository.select();
  const chosen = namesItsOwnCluster(source) ? attempt(select, 'several-clusters') : select();
  const cluster = chosen instanceof KplanError ? undefined : chosen;
  const position =
    ansibleArgs && cluster && (await workspace.plan(cluster, { pendingOnly: true, target: {} })).position;
  const snapshot = await withHosts(
    request,
    await (cluster ? observe(workspace.repository, cluster, source) : readSource(source)),
    position,
  );
  const asked =
    cluster &&
    (await address({ workspace, cluster, choose: lastRun, recordCommand, read: async () => snapshot }).catch(
      asKplanError,
    ));
  if (asked instanceof KplanError)
    source.progress(`The snapshot names no run, because no plan can be made: ${asked.message}`);
  const heading = Array.isArray(asked) ? headingOf(...asked) : undefined;
  const { takenAt, uid, serverVersion, nodes, pods } = snapshot;
  const answered = snapshot.hosts.filter(({ failure }) => !failure).length;
  const counts = { nodes: nodes.length, pods: pods.length, hosts: snapshot.hosts.length > 0 ? answered : undefined };
  const notChecked = describeGaps(snapshot, CONSEQUENCES);
  return [
    {
      ...heading,
      observed: { takenAt, uid, serverVersion },
      counts,
      findings: hostFailures(snapshot.hosts),
      notChecked,
    },
    serializeSnapshot(snapshot),
  ];
}

export function saveSnapshot(file: string, text: string): void {
  saveOutput(file, file.endsWith('.gz') ? gzipSync(text) : text, 'Choose another --output.');
}
