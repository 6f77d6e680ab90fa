import { maskArguments } from '../ansible/masking.js';
import { diagnose, type Diagnosis } from '../features/diagnose/diagnose.js';
import { gather } from '../features/diagnose/gather.js';
import { readLog } from '../log/read-log.js';
import { KplanError } from '../model/errors.js';
import type { AskingFlags } from './cluster/flags.js';
import { progress } from './output.js';
import { openWorkspace, repeatedFlags } from './workspace.js';

export { diagnosisForMarkdown } from '../features/diagnose/render/markdown.js';
export { diagnosisForTerminal } from '../features/diagnose/render/terminal.js';

export async function diagnoseFromFlags(
  path: string,
  flags: Omit<AskingFlags, 'json'> & { live?: boolean },
): Promise<Diagnosis> {
  const { kubeconfig, context, snapshot: files, timeout: timeoutSeconds, live } = flags;
  if (path === '-' && files?.includes('-'))
    throw new KplanError('usage', 'Standard input can be read only once. Pass the log or the snapshot as a file.');
  const log = await readLog(path);
  const asks = live || (kubeconfig ?? context ?? files) !== undefined;
  return diagnose(
    await gather(log, {
      open: () => openWorkspace({ ...flags, snapshot: undefined }),
      source: asks ? { kubeconfig, context, files, timeoutSeconds, progress } : undefined,
      namesRelease: (flags['from-tag'] ?? flags['to-tag']) !== undefined,
      clusterFlags: maskArguments(repeatedFlags(flags, 'cluster', 'waivers')),
    }),
  );
}
