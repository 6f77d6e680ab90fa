/**
 * `undefined`: it reads something that is not set. `unsupported`: Ansible may render it, kplan does not.
 * `failed`: Ansible fails on it too. `limit`: too much work or output.
 */
export type TemplateErrorKind = 'undefined' | 'unsupported' | 'failed' | 'limit';

/** Its message never quotes a value, which may be secret. */
export class TemplateError extends Error {
  readonly kind: TemplateErrorKind;

  constructor(kind: TemplateErrorKind, message: string) {
    // It is an answer and not a fault, and a stack trace would cost more than the template did.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.name = 'TemplateError';
    this.kind = kind;
  }
}

export function unsupported(what: string): never {
  throw new TemplateError('unsupported', `kplan does not evaluate ${what}`);
}

export function fail(why: string): never {
  throw new TemplateError('failed', why);
}
