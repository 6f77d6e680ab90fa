import type { Report } from '../findings/finding.js';
import { createTerminal, plain, type Terminal } from '../render/terminal.js';

export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson<Result extends Report>(result: Result): void {
  print(JSON.stringify({ schemaVersion: 1, ...result }, undefined, 2));
}

/** Progress and diagnostics, which stay out of the result. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function terminal(): Terminal {
  const { isTTY, columns } = process.stdout;
  const colour = isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return createTerminal(colour, isTTY && columns ? Math.min(Math.max(columns, 60), 120) : 80);
}
