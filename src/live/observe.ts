import { KplanError } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import type { Cluster } from '../repository/cluster.js';
import type { Repository } from '../repository/repository.js';
import { refuseOtherUid } from '../workspace/evidence.js';
import { readSnapshotFiles } from './snapshot/file.js';
import { connect, type Connection } from './snapshot/kubectl.js';
import { readLiveCluster } from './snapshot/live.js';
import { readServingCertificate } from './snapshot/serving-certificate.js';
import type { Snapshot } from './snapshot/snapshot.js';

/** Where to look: in files, or else through kubectl. */
export interface Source extends Connection {
  files?: readonly string[];
  progress: Progress;
  extent?: 'health';
}

export function namesItsOwnCluster({ files, kubeconfig, context }: Source): boolean {
  return Boolean(files?.length || kubeconfig || context);
}

export async function readSource(source: Source): Promise<Snapshot> {
  if (source.files?.length) return readSnapshotFiles(source.files);
  source.progress(
    `Reading the cluster of ${source.context ? `the context ${source.context}` : "kubectl's current context"}`,
  );
  const { get, directServer } = await connect(source);
  const snapshot = await readLiveCluster(get, source.progress, new Date(), source.extent);
  // Only once kubectl has trusted the server.
  return { ...snapshot, servingCertificate: await readServingCertificate(directServer) };
}

/** Reads a cluster of the repository, and refuses any other in its place. */
export async function observe(repository: Repository, cluster: Cluster, source: Source): Promise<Snapshot> {
  const own = { ...source, context: source.context || cluster.context };
  if (!namesItsOwnCluster(own) && repository.clusters().length > 1) {
    const cause = `The repository has several clusters, and nothing says that kubectl's current context is ${cluster.name}.`;
    throw new KplanError('context-needed', `${cause} Pass --context, or give the cluster a context in kplan.yaml.`);
  }
  const snapshot = await readSource(own);
  refuseOtherUid(repository.record, cluster, snapshot.uid);
  return snapshot;
}
