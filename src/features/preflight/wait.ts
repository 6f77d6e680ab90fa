import { setTimeout as sleep } from 'node:timers/promises';
import { codeHas } from '../../findings/codes.js';
import { isBlocking } from '../../findings/finding.js';
import type { Source } from '../../live/observe.js';
import { asKplanError, KplanError } from '../../model/errors.js';
import { MILLISECONDS } from '../../model/time/periods.js';
import { listWords } from '../../model/words.js';
import { readDuration } from '../../repository/config/typed-values.js';
import type { Verification } from './verify.js';

const PAUSE_MS = 5000;

/** `--wait` in milliseconds. */
export function patienceOf(wait: string | undefined, { files }: Source): number {
  if (wait === undefined) return 0;
  if (files?.length)
    throw new KplanError('usage', 'A file does not change, so --wait needs the live cluster. Leave out --snapshot.');
  const minutes = readDuration(wait);
  if (minutes !== undefined) return minutes * MILLISECONDS;
  throw new KplanError('usage', `--wait ${JSON.stringify(wait)} is not a duration. Write it as 90s or 10m.`);
}

/** What may still end by itself. Undefined where nothing is wrong, or something that no wait cures. */
function awaited({ findings, components }: Verification): string | undefined {
  const blockers = findings.filter(isBlocking);
  // A kubelet shows its version at once, unlike a static pod.
  const isUnfinished = components.some(({ name, status }) => name === 'kubelet' && status === 'differs');
  if (blockers.length === 0 || isUnfinished || !blockers.every(({ code }) => codeHas(code, 'passesWithTime')))
    return undefined;
  return listWords([...new Set(blockers.map(({ code }) => code))]);
}

/** Asks until the cluster passes or the time is up. An API server that is restarting is waited for too. */
export async function untilSettled<Answer extends { result: Verification }>(
  deadline: number,
  progress: Source['progress'],
  ask: (progress: Source['progress']) => Promise<Answer>,
): Promise<Answer> {
  for (let said: string | undefined; ;) {
    const answer = await ask(said === undefined ? progress : () => {}).catch(asKplanError);
    const reason =
      answer instanceof KplanError
        ? answer.code === 'cluster-unreachable'
          ? answer.code
          : undefined
        : awaited(answer.result);
    if (reason === undefined || Date.now() >= deadline)
      return answer instanceof KplanError ? Promise.reject(answer) : answer;
    if (reason !== said) progress(`Waiting: ${(said = reason)}`);
    await sleep(Math.min(PAUSE_MS, deadline - Date.now()));
  }
}
