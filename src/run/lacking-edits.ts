import { type Edit, movesVersion } from '../edit/edit.js';
import type { Finding } from '../findings/finding.js';
import { shellLine } from '../model/shell.js';
import type { Run } from './run.js';

function instruction({ kind, variable, from, to, replacement, commands }: Edit): string {
  if (kind === 'move-file') return `Move it: ${shellLine(['git', 'mv', from ?? '', to ?? ''])}`;
  if (kind === 'remove') return `Remove ${variable}.`;
  if (replacement === undefined)
    return commands ? commands.map(shellLine).join(' && ') : '`kplan apply` makes this edit.';
  return `${kind === 'add' ? 'Add' : 'Replace it with'}: ${replacement}`;
}

/** An edit that the files lack although their run is due. */
export function lackingEdit(edit: Edit): Finding & { replacement?: string } {
  const { code, severity, reason, variable, file, line, kind, fixedIn, evidence } = edit;
  const replacement = kind === 'remove' ? undefined : edit.replacement;
  return {
    code,
    severity,
    message: `${reason.replace(/\.$/, '')}.`,
    remedy: instruction(edit),
    variable,
    file,
    line,
    fixedIn,
    evidence,
    replacement,
  };
}

/** The head's own version is the run's, so an edit of that only says that some nodes are further than others. */
export function migrationsOf({ edits }: Run): Edit[] {
  return edits.filter((edit) => !movesVersion(edit));
}
