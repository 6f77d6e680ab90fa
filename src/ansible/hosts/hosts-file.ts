import type { Finding } from '../../findings/finding.js';
import { KplanError } from '../../model/errors.js';
import type { Span } from '../../model/text.js';
import type { Definition } from '../definition.js';

/** What a hosts file says, in its order. */
export type Statement =
  /** `declared` is false for a mere mention, as under `[x:children]`. `written` is the name's place. */
  | { kind: 'group'; name: string; declared: boolean; line?: number; written?: Span }
  | { kind: 'host'; name: string; group: string; port?: Definition }
  | { kind: 'child'; parent: string; child: string; line?: number }
  | { kind: 'variable'; definition: Definition };

export interface HostsFile {
  file: string;
  statements: Statement[];
  findings: Finding[];
  /** It is what `ansible-inventory --list` printed. */
  listed?: boolean;
  /** Why its hosts are not known, and what to do: it is a script, a plugin or a vault. */
  unread?: string;
}

export function definitionsOf({ statements }: HostsFile): Definition[] {
  return statements.filter((each) => each.kind === 'variable').map(({ definition }) => definition);
}

/** The text of the line is left out, because a host line often holds a password. */
export function invalidHosts(file: string, line: number | undefined, cause: string): KplanError {
  const place = line === undefined ? file : `${file}:${line}`;
  return new KplanError('invalid-inventory', `${place}: ${cause}. Fix it; Ansible cannot read it either.`, file);
}
