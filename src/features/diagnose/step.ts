import { commandLine } from '../../render/plan-words.js';
import type { Result } from '../../schemas/common.js';
import type { diagnoseSchema } from '../../schemas/diagnose.js';

export type WayOn = Pick<Result<typeof diagnoseSchema>, 'advice' | 'resume'>;
export type Step = WayOn['resume'][number];

/** Its line leaves the shell in the working folder, for the next step. */
export function step(why: string, argv: string[], cwd: string = '.'): Step {
  const line = commandLine({ cwd, argv });
  return { cwd, argv, line: cwd === '.' ? line : `(${line})`, why };
}

export function shellStep(why: string, line: string): Step {
  return { cwd: '.', argv: ['sh', '-c', line], line, why };
}
