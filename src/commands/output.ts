import { maskArguments, secretsInArguments } from '../ansible/masking.js';
import { type Report, type Verdict, verdictOf } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import type { Step } from '../model/progress.js';
import { Secrets } from '../model/secrets.js';
import { createTerminal, plain, progressLine, type Terminal } from '../render/terminal.js';

let known = new Secrets();
let hasBar = false;
let lastStepAt = -Infinity;

/** Those that the running command has read. Whatever it prints passes through them. */
export function secrets(): Secrets {
  return known;
}

export function startOutput(argv: readonly string[]): void {
  known = new Secrets();
  lastStepAt = -Infinity;
  known.add(secretsInArguments(argv));
  known.allow(maskArguments(argv));
}

function clearBar(): void {
  if (hasBar) process.stderr.write('\r\x1b[K');
  hasBar = false;
}

function write(stream: NodeJS.WriteStream, text: string): void {
  clearBar();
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
  clearBar();
  process.stdout.write(`${JSON.stringify(value, masked, 2)}\n`);
}

/** Diagnostics, which stay out of the result. */
export function note(text: string): void {
  printAside(plain(text));
}

const MS_BETWEEN_LOGGED_STEPS = 15_000;

/** Steps are a bar on a terminal, and in a log a line now and then. */
export function progress(text: string, step?: Step): void {
  const { isTTY, columns } = process.stderr;
  if (!step) return note(text);
  if (isTTY && process.env.TERM !== 'dumb') {
    process.stderr.write(`\r\x1b[K${progressLine(known.mask(text), step, columns || 80)}`);
    hasBar = true;
  } else if (performance.now() - lastStepAt >= MS_BETWEEN_LOGGED_STEPS) {
    lastStepAt = performance.now();
    note(text);
  }
}

export function terminal(): Terminal {
  const { isTTY, columns } = process.stdout;
  const colour = isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return createTerminal(colour, isTTY && columns ? Math.min(Math.max(columns, 60), 120) : 80);
}

/** The ways to show a result, by format. The first is the default, and `json` is the result itself unless it is given. */
export type Renderers<Result> = Record<string, (result: Result) => Shown | Promise<Shown>>;

/** Text, or a value that is printed as JSON. */
type Shown = string | object;

/** The exit status of a result: 1 where it has a blocker. */
export function statusOf(result: Report & { verdict?: Verdict }): number {
  return Number((result.verdict ?? verdictOf(result)) === 'fail');
}

/** Every command ends here: it prints its result in the chosen format, and sets its exit status. */
export async function answer<Result extends object>(
  result: Result,
  format: string | undefined,
  renderers: Renderers<Result>,
  status: number = 0,
): Promise<void> {
  // Set first, so that it holds even where the reader of the output has gone.
  process.exitCode = status;
  const shown = await (renderers[format ?? Object.keys(renderers)[0]!] ?? ((whole) => whole))(result);
  if (typeof shown !== 'string') printValue(format === 'json' ? { schemaVersion: 1, ...shown } : shown);
  else if (shown !== '') print(shown);
}

/** For the commands that stand before or after a run. What they could not check must not let the next command start. */
export async function answerAsGate<Result extends Report & { verdict: Verdict }>(
  result: Result,
  format: string | undefined,
  renderers: Renderers<Result>,
  whenIncomplete: number = 2,
): Promise<void> {
  const isIncomplete = result.verdict === 'incomplete';
  await answer(result, format, renderers, isIncomplete ? whenIncomplete : statusOf(result));
  if (!isIncomplete) return;
  const codes = new Set(result.notChecked.flatMap(({ code, affectsVerdict }) => (affectsVerdict ? code : [])));
  const flags = [...codes].map((code) => `--ignore ${code}`).join(' ');
  note(
    `kplan: Supply what was not checked, or the permission to read it. To accept the gap, pass ${flags}, or waive that in kplan.yaml.`,
  );
}

/** For a script, where stars in place of a secret would do something else than was meant. */
export function unmasked(script: string): string {
  if (known.mask(script) === script) return script;
  throw new KplanError(
    'usage',
    'A word of the script equals a secret of the inventory, so it is not printed. Change that secret, or take it out of the vault if it is none.',
  );
}
