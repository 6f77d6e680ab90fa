import type { PlaybookCommand } from './command.js';

/** The same command line for `cluster` or `scale`, as a file or as the collection's playbook. */
export function withPlaybook({ cwd, argv }: PlaybookCommand, name: string): PlaybookCommand {
  return {
    cwd,
    argv: argv.map((word) =>
      word.replace(/^(kubernetes_sigs\.kubespray\.)?upgrade[-_]cluster(?=(?:\.yml)?$)/, `$1${name}`),
    ),
  };
}
