import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LAB, LOGS, WORK } from '../layout.js';
import { put } from '../programs.js';
import type { Lab } from '../rig/lab.js';

// The scenarios leave fresh copies of the snapshots in test/fixtures among the logs.

function record(name: string, text: string): void {
  put(join(LOGS, 'recordings', name), text.replaceAll(LAB, '/lab'));
}

/** A snapshot of kplan's holds no secrets. */
export async function recordSnapshot(lab: Lab, name: string, ...flags: string[]): Promise<string> {
  const file = join(WORK, `${name}.json`);
  await lab.run('kplan', 'snapshot', '--output', file, ...flags);
  record(`${name}.json`, readFileSync(file, 'utf8'));
  return file;
}
