import type { Request } from '../../features/preflight/ask.js';
import { note } from '../output.js';
import { hintsFor, openWorkspace } from '../workspace.js';
import type { AskingFlags } from './flags.js';

export { askPreflight, askVerify, saveSnapshot, takeSnapshot } from '../../features/preflight/ask.js';
export { summaryRenderers } from '../summaries.js';
export { preflightForPrometheus } from '../../features/preflight/render/prometheus.js';
export { describeTaken, summarizePreflight, summarizeVerification } from '../../features/preflight/render/summary.js';

export async function requestFromFlags(flags: Omit<AskingFlags, 'json'>): Promise<Request> {
  const { kubeconfig, context, snapshot: files, timeout: timeoutSeconds } = flags;
  return {
    // These commands read the snapshot themselves, as they need all of it.
    workspace: await openWorkspace({ ...flags, snapshot: undefined }),
    source: { kubeconfig, context, files, timeoutSeconds, progress: note },
    recordCommand: hintsFor(flags).record,
  };
}
