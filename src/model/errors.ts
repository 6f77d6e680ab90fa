export type ErrorCode =
  | 'ansible-inventory-failed'
  | 'binary-file'
  | 'cannot-edit'
  | 'cluster-unreachable'
  | 'context-needed'
  | 'damaged-archive'
  | 'damaged-catalog'
  | 'data-not-refreshed'
  | 'dynamic-inventory'
  | 'encrypted-inventory'
  | 'file-changed'
  | 'git-failed'
  | 'internal-error'
  | 'invalid-ansible-config'
  | 'invalid-config'
  | 'invalid-inventory'
  | 'invalid-record'
  | 'invalid-snapshot'
  | 'invalid-version'
  | 'invalid-yaml'
  | 'inventory-in-submodule'
  | 'inventory-not-found'
  | 'limit-exceeded'
  | 'locked'
  | 'merge-conflict'
  | 'missing-program'
  | 'newer-format'
  | 'no-inventory'
  | 'no-legal-plan'
  | 'no-merge-base'
  | 'no-release-tags'
  | 'no-slot'
  | 'not-a-log'
  | 'not-a-repository'
  | 'nothing-compared'
  | 'previous-run-pending'
  | 'release-too-old'
  | 'run-fits-no-window'
  | 'run-half-made'
  | 'several-clusters'
  | 'shallow-clone'
  | 'shared-file'
  | 'shared-pin'
  | 'symlink-loop'
  | 'unknown-cluster'
  | 'unknown-ref'
  | 'unknown-release'
  | 'unknown-version'
  | 'unreadable-catalog'
  | 'unreadable-file'
  | 'unreadable-release'
  | 'unreadable-repository'
  | 'unwritable-catalog'
  | 'unwritable-file'
  | 'usage'
  | 'variable-cycle'
  | 'vault-password-script'
  | 'write-failed'
  | 'wrong-cluster';

/** kplan could not do the job: exit status 2. The message names the file, the cause and what to do. */
export class KplanError extends Error {
  override readonly name = 'KplanError';
  readonly code: ErrorCode;
  /** The file whose content is at fault. */
  readonly file: string | undefined;

  constructor(code: ErrorCode, message: string, file?: string) {
    super(message);
    this.code = code;
    this.file = file;
  }
}

export function hasCode(error: unknown, ...codes: readonly ErrorCode[]): error is KplanError {
  return error instanceof KplanError && codes.includes(error.code);
}

/** Gives an error with one of these codes as a value. Any other is thrown. */
export function attempt<Result>(action: () => Result, ...codes: readonly ErrorCode[]): Result | KplanError {
  try {
    return action();
  } catch (error) {
    if (hasCode(error, ...codes)) return error;
    throw error;
  }
}

/** Node's code for a failed system call, such as `ENOENT`. */
export function systemCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ELOOP: 'its symbolic links form a loop',
  ENOENT: 'it does not exist',
};

/** `cause` is a failed system call, or words that follow "cannot be read:". */
export function unreadable(path: string, cause: unknown): KplanError {
  const why = CAUSES[systemCode(cause)] ?? messageOf(cause);
  return new KplanError('unreadable-file', `${path} cannot be read: ${why}. Fix that, then try again.`);
}

/** Says on any error from `read` which file's content is at fault. */
export function aboutFile<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof KplanError ? new KplanError(error.code, error.message, file) : error;
  }
}

/** For code that reports bad input in its own way, such as one cluster of many. A bug is thrown again. */
export function asKplanError(error: unknown): KplanError {
  if (error instanceof KplanError && error.code !== 'missing-program') return error;
  throw error;
}

/** The codes that say that a file's content is wrong, and nothing about the rest of the repository. */
export const BAD_CONTENT: readonly ErrorCode[] = [
  'binary-file',
  'dynamic-inventory',
  'encrypted-inventory',
  'invalid-ansible-config',
  'invalid-config',
  'invalid-inventory',
  'invalid-record',
  'invalid-version',
  'invalid-yaml',
  'merge-conflict',
  'variable-cycle',
];
