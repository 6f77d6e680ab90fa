import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WORK } from '../layout.js';

// What Ansible did and what the mirror served. Both records are part of a saved state.

export const JOURNAL = join(WORK, 'journal.jsonl');
export const REQUESTS = join(WORK, 'requests.jsonl');

/** From controller/callbacks/journal.py. */
export interface TaskResult {
  host: string;
  task: string;
  module: string;
  status: 'ok' | 'failed' | 'ignored';
  changedFiles: string[];
  register: string | null;
  /** Only of a task that failed or has a register. */
  answer: Record<string, unknown> | null;
}

/** From serve_mirror.py. */
export interface MirrorRequest {
  client: string;
  path: string;
  status: number;
}

function readLines<Line>(path: string): Line[] {
  const lines = readFileSync(path, 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line) as Line);
}

export function taskResults(): TaskResult[] {
  return readLines(JOURNAL);
}

export function failedTasks(): TaskResult[] {
  return taskResults().filter(({ status }) => status === 'failed');
}

export function mirrorRequests(): MirrorRequest[] {
  return readLines(REQUESTS);
}

export function clearJournal(): void {
  for (const path of [JOURNAL, REQUESTS]) writeFileSync(path, '');
}
