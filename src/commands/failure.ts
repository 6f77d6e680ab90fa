import { Errors } from '@oclif/core';
import { KplanError, messageOf } from '../model/errors.js';
import { plain } from '../render/terminal.js';
import { print } from './output.js';

function wantsJson(argv: readonly string[]): boolean {
  const own = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  return own.some(
    (word, at) => ['--json', '--format=json'].includes(word) || (word === 'json' && own[at - 1] === '--format'),
  );
}

function explain(error: unknown): KplanError {
  if (error instanceof KplanError) return error;
  if (error instanceof Errors.CLIError) return new KplanError('usage', error.message);
  const hint = 'This is a fault in kplan. Set KPLAN_DEBUG=1 for the details, and report them.';
  return new KplanError('internal-error', `${messageOf(error)}\n${hint}`);
}

export function reportFailure(error: unknown, argv: readonly string[]): void {
  const { code, message } = explain(error);
  if (process.env.KPLAN_DEBUG) console.error(error);
  process.stderr.write(`kplan: ${message.split('\n').map(plain).join('\n')}\n`);
  if (wantsJson(argv)) print(JSON.stringify({ error: { code, message } }, undefined, 2));
  process.exitCode = 2;
}
