import type { Settings } from '../inventory/settings.js';
import { describeInput } from '../live/input.js';
import { KplanError } from '../model/errors.js';
import { listWords } from '../model/words.js';
import type { TypedDetails } from '../workspace/history.js';
import { outcomeOf, type PlaybookLog } from './playbook-log.js';
import { readLog } from './read-log.js';

/** The schedule takes a recorded duration for that of a whole run, so a part of one would teach it too short a time. */
function whyNotWhole(log: PlaybookLog, nodes: readonly string[]): string | undefined {
  const outcome = outcomeOf(log);
  if (outcome !== 'finished') return `its last run ${outcome === 'failed' ? 'failed' : 'has not finished'}`;
  if (log.playbook !== 'upgrade' && log.playbook !== 'cluster') return 'its last run is not of the whole playbook';
  if (!log.hasStart) return 'it lacks the start of the run';
  const missing = nodes.filter((node) => !log.hosts.get(node)?.isUpgrading);
  if (missing.length > 0) return `its last run leaves out ${listWords(missing)}`;
  return log.seconds ? undefined : "it has no times, as Ansible's profile_tasks and log_path give them";
}

/** The details for the record, with the duration of the run in `--log`. That run must have upgraded every node. */
export async function withLoggedDuration(typed: TypedDetails, settings: Settings): Promise<TypedDetails> {
  if (typed.log === undefined) return typed;
  const log = await readLog(typed.log);
  const why = whyNotWhole(log, settings.hasHosts ? settings.hosts('k8s_cluster') : []);
  if (why === undefined) return { ...typed, duration: `${Math.ceil(log.seconds ?? 0)}s` };
  throw new KplanError(
    'usage',
    `${describeInput(typed.log)} does not give the duration, because ${why}. Nothing was recorded. See \`kplan diagnose\`, or pass --duration in place of --log.`,
  );
}
