import type { Definition } from '../ansible/definition.js';
import type { Value } from '../ansible/value.js';
import { type AnyCode, codeHas } from '../findings/codes.js';
import type { Finding, Severity } from '../findings/finding.js';

/** What should become of a variable, before it is turned into characters. */
export type FixAction =
  | { kind: 'set'; definition: Definition; value: Value }
  | { kind: 'remove'; definition: Definition }
  | { kind: 'rename'; definition: Definition; to: string }
  /** In the file of the same scope as `beside`, else of `group`, else one that reaches `hosts` (default: all nodes). */
  | { kind: 'add'; variable: string; value: Value; beside?: Definition; group?: string; hosts?: readonly string[] };

/** What a check asks for: actions that are taken all together or not at all. */
export interface Fix extends Pick<Finding, 'fixedIn' | 'evidence'> {
  code: AnyCode;
  /** Of the finding that stands in for the changes where they are missing or cannot be made. */
  severity: Severity;
  /** One short line: the edits' reason, and the comment above an added variable. */
  reason: string;
  actions: FixAction[];
  /** It must reach the cluster in a run of its own, before the Kubernetes minor moves. */
  beforeMinor?: boolean;
  /** What it adds is marked, so that a later run can remove it. */
  isTemporary?: boolean;
}

/** A change to a file that a run needs. */
export interface Edit extends Pick<Finding, 'fixedIn' | 'evidence'> {
  kind: 'set' | 'add' | 'remove' | 'rename' | 'move-file' | 'pin';
  file: string;
  line?: number;
  variable?: string;
  from?: string;
  to?: string;
  reason: string;
  code: AnyCode;
  /** What the run risks without it. */
  severity: Severity;
  /** The whole line or lines as they should read; empty for a removal, and absent where they may hold a secret. */
  replacement?: string;
  /** For a pin that is not text: the commands that move it, which kplan prints and does not run. */
  commands?: string[][];
}

/** It moves the pin or `kube_version`, as every run does. Any other edit is a migration. */
export function movesVersion({ code }: Pick<Edit, 'code'>): boolean {
  return codeHas(code, 'movesVersion');
}
