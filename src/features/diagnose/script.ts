import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { shellSplit } from '../../ansible/shell-split.js';
import type { Preamble } from '../../log/playbook-log.js';
import { LIMITS } from '../../model/limits.js';
import { readBounded } from '../../model/read-file.js';
import { shellLine } from '../../model/shell.js';
import type { PlaybookCommand } from '../../run/command.js';

/** The runbook's script that made a log. A log is not trusted, so all of this is confirmed by the script itself. */
export interface Script {
  /** Starts it again. */
  argv: string[];
  /** For its `--done`. */
  step: string;
  /** Holds its virtual environments. Absolute. */
  workFolder: string;
  /** The step's playbook command, unless it has variables, such as those of secrets or of a container. */
  command?: PlaybookCommand;
}

function wordsOf(line: string): string[] {
  return shellSplit(line)?.map(({ text }) => text) ?? [];
}

function commandIn(script: string, folder: string, logged: string = ''): PlaybookCommand | undefined {
  const words = wordsOf(logged.replace(/^\+ (?:\((cd .*)\)$)?/, '$1'));
  const [cwd = '.', argv] = words[0] === 'cd' ? [words[1], words.slice(3)] : ['.', words];
  const isOwn = argv.includes('ansible-playbook') && script.includes(` ${shellLine(argv)}\n`);
  return isOwn ? { cwd: resolve(folder, cwd), argv } : undefined;
}

export function findScript({ step, command }: Preamble): Script | undefined {
  const [, path = '', ...options] = wordsOf(step?.script ?? '');
  if (!step || !/^[\w.-]+\/[\w-]+$/.test(step.id) || !isAbsolute(path) || !existsSync(path)) return undefined;
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > LIMITS.dataBytes) return undefined;
  const text = readBounded(path).toString();
  const [folder, work] = ['FOLDER', 'WORK'].map(
    (name) => wordsOf(new RegExp(`^${name}=(.*)`, 'm').exec(text)?.[1] ?? '')[0],
  );
  const hasRun = text.includes(`/${step.id.split('/')[0]}`);
  if (!/^#!.*\n# Written by kplan runbook /.test(text) || !folder || !work || !hasRun) return undefined;
  const kept =
    options
      .map((option) => (option === '-y' ? '--yes' : option))
      .join(' ')
      .match(/--yes|--skip (?:etcd|mirror|rehearse|traffic)/g) ?? [];
  return {
    argv: ['bash', path, ...kept.flatMap((option) => option.split(' '))],
    step: step.id,
    workFolder: resolve(folder, work),
    command: commandIn(text, folder, command),
  };
}
