import { maskArguments, secretsInArguments } from '../ansible/masking.js';
import type { Report } from '../findings/finding.js';
import { Secrets } from '../model/secrets.js';
import { createTerminal, plain, type Terminal } from '../render/terminal.js';

let known = new Secrets();

/** Those that the running command has read. Whatever it prints passes through them. */
export function secrets(): Secrets {
  return known;
}

export function startOutput(argv: readonly string[]): void {
  known = new Secrets();
  known.add(secretsInArguments(argv));
  known.allow(maskArguments(argv));
}

function write(stream: NodeJS.WriteStream, text: string): void {
  stream.write(known.mask(text.endsWith('\n') ? text : `${text}\n`));
}

export function print(text: string): void {
  write(process.stdout, text);
}

/** Beside the result, on standard error. */
export function printAside(text: string): void {
  write(process.stderr, text);
}

/** Each string is masked by itself, so that the JSON stays valid. */
export function printValue(value: object): void {
  // The clusters of a fleet repeat one another's findings.
  const done = new Map<string, string>();
  const masked = (_: string, item: unknown): unknown =>
    typeof item === 'string' ? (done.get(item) ?? done.set(item, known.mask(item)).get(item)) : item;
  process.stdout.write(`${JSON.stringify(value, masked, 2)}\n`);
}

export function printJson<Result extends Report>(result: Result): void {
  printValue({ schemaVersion: 1, ...result });
}

/** Progress and diagnostics, which stay out of the result. */
export function note(text: string): void {
  printAside(plain(text));
}

export function terminal(): Terminal {
  const { isTTY, columns } = process.stdout;
  const colour = isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return createTerminal(colour, isTTY && columns ? Math.min(Math.max(columns, 60), 120) : 80);
}
