import type { Cause } from '../../edit/describe.js';
import { movesVersion, type Edit } from '../../edit/edit.js';
import type { Edited } from '../../edit/make-changes.js';
import type { Finding } from '../../findings/finding.js';
import type { Settings } from '../../inventory/settings.js';
import { CannotEdit } from '../../model/splice.js';
import { describeState } from '../../model/state.js';

/** An edit that a person must make. */
export interface ByHand extends Pick<Finding, 'variable' | 'file' | 'line'> {
  remedy: string;
}

/** Makes the edits of one run, one after the other. */
export class Editor {
  /** The inventory as the edits so far leave it. */
  settings: Settings;
  readonly edits: Edit[] = [];
  readonly findings: Finding[] = [];
  /** The findings that stand for edits which a person must make. */
  readonly manual: Finding[] = [];

  constructor(settings: Settings) {
    this.settings = settings;
  }

  adopt({ settings, edits }: Edited): void {
    this.settings = settings;
    this.edits.push(...edits);
  }

  /** Takes the result of `edit`, or says what to do by hand where it cannot be made. */
  attempt<Result extends Edited>(
    cause: Cause,
    byHand: ByHand,
    edit: (settings: Settings) => Result,
  ): Result | undefined {
    try {
      const result = edit(this.settings);
      this.adopt(result);
      return result;
    } catch (error) {
      if (!(error instanceof CannotEdit)) throw error;
      const message = `${cause.reason.replace(/\.$/, '')}. kplan cannot make this edit, because ${error.message}.`;
      const severity = cause.severity === 'info' ? 'warning' : cause.severity;
      const subject = movesVersion(cause) ? describeState(this.settings) : undefined;
      this.manual.push({ code: cause.code, severity, message, subject, ...onDisk(byHand, this.settings) });
      return undefined;
    }
  }
}

/** Earlier edits may have moved a line; the user opens the file as it is today. */
export function onDisk<Placed extends { file?: string; line?: number }>(placed: Placed, { draft }: Settings): Placed {
  const { file, line } = placed;
  return file === undefined || line === undefined ? placed : { ...placed, line: draft.tree.lineOnDisk(file, line) };
}
