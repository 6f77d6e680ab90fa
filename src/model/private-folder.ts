import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** The folder may hold secrets, so it is removed however the work ends. */
export async function inPrivateFolder<Outcome>(
  purpose: string,
  work: (folder: string, signal: AbortSignal) => Promise<Outcome>,
): Promise<Outcome> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `kplan-${purpose}-`)));
  const stopping = new AbortController();
  const cleanUp = (): void => {
    stopping.abort();
    process.off('exit', cleanUp);
    for (const signal of SIGNALS) process.off(signal, onSignal);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.on('exit', cleanUp);
  try {
    return await work(folder, stopping.signal);
  } finally {
    cleanUp();
  }
}
