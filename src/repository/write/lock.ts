import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KplanError, messageOf } from '../../model/errors.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGXFSZ'] as const;
const PATIENCE_MS = 10_000;

/** Runs `work` while no other kplan writes to this repository, and where no signal can cut it short. */
export async function exclusively<Result>(lock: string, work: () => Result): Promise<Result> {
  for (let waited = 0; ; waited += 50) {
    // A listener makes Node hold a signal back until the synchronous work is done.
    const hold = (): void => {};
    for (const signal of SIGNALS) process.on(signal, hold);
    try {
      if (acquire(lock)) {
        try {
          return work();
        } finally {
          rmSync(lock, { force: true });
        }
      }
    } finally {
      for (const signal of SIGNALS) process.off(signal, hold);
    }
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    if (waited >= PATIENCE_MS) {
      throw new KplanError(
        'locked',
        `Another kplan holds ${lock}. Wait for it, or remove that file if none is running.`,
      );
    }
    await sleep(50);
  }
}

function acquire(lock: string): boolean {
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    rmSync(lock, { force: true });
    throw new KplanError('write-failed', `${lock} could not be written (${messageOf(error)}). Nothing was changed.`);
  }
}

function isAbandoned(lock: string): boolean {
  try {
    // A fresh lock may just have changed hands.
    if (Date.now() - statSync(lock).mtimeMs < 2000) return false;
    const holder = Number(readFileSync(lock, 'utf8'));
    // Signal 0 only asks whether the process is there.
    return !(holder > 0) || !process.kill(holder, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
