import { openCatalog } from '../../catalog/open.js';
import { notChecked, type NotChecked } from '../../findings/finding.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import { observe, readSource, type Source } from '../../live/observe.js';
import { seenIn } from '../../live/seen.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import type { PlaybookLog } from '../../log/playbook-log.js';
import { attempt, hasCode, KplanError, type ErrorCode } from '../../model/errors.js';
import { loadKnowledge } from '../../workspace/load-knowledge.js';
import type { Workspace } from '../../workspace/workspace.js';
import { findLoggedRun, type LoggedRun } from './logged-run.js';
import { findScript, type Script } from './script.js';

export interface Request {
  open: () => Promise<Workspace>;
  /** Undefined where no cluster is to be asked. */
  source?: Source;
  /** A flag names a tag. */
  namesRelease: boolean;
  /** The user's flags, for the kplan commands that are printed. */
  clusterFlags: string[];
}

/** All that a diagnosis is made from. Only the log is sure to be there. */
export interface Gathered {
  log: PlaybookLog;
  knowledge: Knowledge;
  run?: LoggedRun;
  snapshot?: Snapshot;
  /** The snapshot was taken just now. A file may be from before the run. */
  isLive: boolean;
  script?: Script;
  clusterFlags: string[];
  /** What points kubectl at the cluster. */
  connection: string[];
  notChecked: NotChecked[];
}

/** The user has mistyped something. Any other fault of the repository must not keep the log from being read. */
const MISTYPED: readonly ErrorCode[] = [
  'usage',
  'unknown-cluster',
  'unknown-ref',
  'inventory-not-found',
  'invalid-snapshot',
  'damaged-archive',
  'wrong-cluster',
];

export async function gather(log: PlaybookLog, request: Request): Promise<Gathered> {
  const { source, clusterFlags } = request;
  const gaps: NotChecked[] = [];
  const withoutRun = (error: unknown): undefined => {
    if (!(error instanceof KplanError) || MISTYPED.includes(error.code)) throw error;
    if (request.namesRelease && error.code === 'unknown-release') throw error;
    const why =
      error.code === 'unknown-release'
        ? 'Run this in the inventory repository, or pass -i, --from-tag and --to-tag.'
        : error.message;
    gaps.push(notChecked('run-not-known', `The release and the inventory, so known bugs and the next command. ${why}`));
  };
  // After a failed upgrade the API server may well be down.
  const withoutCluster = (error: unknown): undefined => {
    if (!hasCode(error, 'cluster-unreachable', 'missing-program', 'context-needed')) throw error;
    gaps.push(notChecked('cluster-not-read', `The nodes' present state. ${error.message.split('\n')[0]}`));
  };

  const workspace = await request.open().catch(withoutRun);
  const chosen = workspace && attempt(() => workspace.selectOrNone(), 'several-clusters');
  const cluster = chosen instanceof KplanError ? withoutRun(chosen) : chosen;
  const reading = source && (cluster ? observe(workspace!.repository, cluster, source) : readSource(source));
  const snapshot = await reading?.catch(withoutCluster);
  if (cluster && snapshot) workspace!.addEvidence(cluster.name, { seen: seenIn(snapshot) });
  const run = cluster && (await findLoggedRun(workspace!, cluster, log).catch(withoutRun));
  const options = { kubeconfig: source?.kubeconfig, context: source?.context ?? cluster?.context };
  return {
    log,
    knowledge: workspace?.knowledge ?? loadKnowledge(openCatalog()),
    run,
    snapshot,
    isLive: snapshot !== undefined && !source?.files,
    script: findScript(log.preamble),
    clusterFlags,
    connection: Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
    notChecked: gaps,
  };
}
