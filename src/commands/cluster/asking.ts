import type { Request } from '../../features/preflight/ask.js';
import { KplanError } from '../../model/errors.js';
import { progress } from '../output.js';
import { hintsFor, openWorkspace } from '../workspace.js';
import type { AskingFlags } from './flags.js';

export { askPreflight, askVerify, saveSnapshot, takeSnapshot } from '../../features/preflight/ask.js';
export { readPlaybook } from '../../workspace/playbooks.js';
export { summaryRenderers } from '../summaries.js';
export { preflightForPrometheus } from '../../features/preflight/render/prometheus.js';
export { describeTaken, summarizePreflight, summarizeVerification } from '../../features/preflight/render/summary.js';

export async function requestFromFlags(
  flags: Omit<AskingFlags, 'json'> & { nodes?: boolean },
  ansibleArgs: readonly string[] = [],
): Promise<Request> {
  if (ansibleArgs.length > 0 && !flags.nodes)
    throw new KplanError('usage', 'What follows -- is for Ansible, which runs only with --nodes.');
  const { kubeconfig, context, snapshot: files, timeout: timeoutSeconds } = flags;
  return {
    // These commands read the snapshot themselves, as they need all of it.
    workspace: await openWorkspace({ ...flags, snapshot: undefined }),
    source: { kubeconfig, context, files, timeoutSeconds, progress },
    recordCommand: hintsFor(flags).record,
    ansibleArgs: flags.nodes ? ansibleArgs : undefined,
  };
}
