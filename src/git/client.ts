import { spawnSync } from 'node:child_process';
import { GitPluginError, simpleGit } from 'simple-git';
import { KplanError, messageOf } from '../model/errors.js';

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

export interface GitOptions {
  input?: string;
  /** Ends a command that has printed nothing for this long. */
  silenceMs?: number;
  /** Lets git ask for credentials on the terminal. */
  interactive?: boolean;
}

const MOST_OUTPUT = 256 * 1024 * 1024;

// A file system monitor is a program that the repository's own configuration names.
const NO_MONITOR = 'core.fsmonitor=false';

// In a hook these point at the hook's repository, whichever folder git is asked about.
const HOOK_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)$/;

function environmentFor(args: readonly string[], { interactive }: GitOptions): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !HOOK_VARIABLES.test(name))),
    GIT_OPTIONAL_LOCKS: '0',
    LC_ALL: 'C',
    ...(!interactive && { GIT_TERMINAL_PROMPT: '0' }),
    // A partial clone would otherwise go to the network for each object that it is asked about and lacks.
    ...(args.includes('--batch-check') && { GIT_NO_LAZY_FETCH: '1' }),
  };
}

function notRun(error: unknown, folder: string): KplanError {
  const cause = messageOf(error);
  if (/git ENOENT/.test(cause)) {
    return new KplanError('missing-program', `git is needed to read ${folder}, and is not on PATH. Install git.`);
  }
  if (/ENOBUFS/.test(cause)) {
    const remedy = "which is over kplan's limit. Move large files out of the inventory.";
    return new KplanError('limit-exceeded', `git printed more than 256 MiB in ${folder}, ${remedy}`);
  }
  return new KplanError('git-failed', `git could not be run in ${folder}: ${cause}`);
}

/** For a question whose answer may be "no". It rejects only when git cannot be run. */
export async function askGit(folder: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const env = environmentFor(args, options);
  let result: GitResult | undefined;
  try {
    await simpleGit({
      baseDir: folder,
      config: [NO_MONITOR],
      // The environment is the user's own, and may hold what git needs, such as safe.directory or an SSH command.
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      unsafe: { allowUnsafeFsMonitor: true, allowUnsafeConfigEnvCount: true },
      input: () => options.input,
      timeout: options.silenceMs === undefined ? undefined : { block: options.silenceMs },
      // Only a transfer can leave a helper behind that holds the output open. Elsewhere the wait for that delays the exit.
      completion: options.silenceMs === undefined ? { onExit: false } : undefined,
      errors(error, { exitCode, stdOut, stdErr }) {
        result = { ok: exitCode === 0, stdout: Buffer.concat(stdOut), stderr: Buffer.concat(stdErr).toString() };
        return exitCode >= 0 && !(error instanceof GitPluginError) ? undefined : error;
      },
    })
      .env(env)
      .raw([...args]);
  } catch (error) {
    throw notRun(error, folder);
  }
  return result!;
}

export function gitFailure(folder: string, { stderr }: Pick<GitResult, 'stderr'>): KplanError {
  return new KplanError('git-failed', `git cannot read the repository in ${folder}:\n${stderr.trim()}`);
}

export async function runGit(folder: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const result = await askGit(folder, args, options);
  if (!result.ok) throw gitFailure(folder, result);
  return result.stdout.toString();
}

/** The contents of objects, without those that the clone lacks. A `FileTree` is synchronous, and simple-git is not. */
export function readBlobs(folder: string, ids: readonly string[]): Map<string, Buffer> {
  if (ids.length === 0) return new Map();
  const args = ['-c', NO_MONITOR, 'cat-file', '--batch'];
  const options = { cwd: folder, env: environmentFor(args, {}), maxBuffer: MOST_OUTPUT, input: `${ids.join('\n')}\n` };
  const { error, status, stdout, stderr } = spawnSync('git', args, options);
  if (error) throw notRun(error, folder);
  if (status !== 0) throw gitFailure(folder, { stderr: stderr.toString() });
  const blobs = new Map<string, Buffer>();
  for (let at = 0; at < stdout.length;) {
    const start = stdout.indexOf('\n', at) + 1;
    const [id = '', , size] = stdout.toString('latin1', at, start - 1).split(' ');
    if (size !== undefined) blobs.set(id, stdout.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}
