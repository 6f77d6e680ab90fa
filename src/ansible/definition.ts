import type { Span } from '../model/text.js';
import type { Value } from './value.js';
import type { YamlText } from './yaml.js';

/** How a definition is written, which decides how it is edited. */
export type Syntax =
  | { kind: 'yaml'; key: Span; written: YamlText; anchored?: YamlText; inFlow: boolean }
  /** `ini-host` is shell-split before it is typed; `ini-vars` is not. */
  | { kind: 'ini-host' | 'ini-vars'; key: Span; written: Span }
  /** Bare text in a Makefile, script, CI file or kplan.yaml: `written` holds exactly the value's characters. */
  | { kind: 'text'; written: Span }
  /** Cannot be edited; `why` completes "It cannot be edited, because ...". */
  | { kind: 'fixed'; why: string };

/** One place that gives a variable a value. */
export interface Definition {
  name: string;
  /** As written: templates are not rendered. */
  value: Value;
  /** Absent for `-e` on kplan's own command line. */
  file?: string;
  line?: number;
  scope: { kind: 'group' | 'host'; name: string } | { kind: 'extra' };
  syntax: Syntax;
  /** It was decrypted, so its value stays out of every output. */
  secret?: boolean;
}

/** The value that some hosts see for a variable. */
export interface Reading {
  name: string;
  /** `default` is a release's role default; the others describe the inventory. */
  status: 'set' | 'default' | 'unset' | 'encrypted' | 'unknown';
  /** Rendered. Present for `set`, and for a `default` that the catalog holds as a fact. */
  value?: Value;
  /** The definition that wins, whenever the inventory has one. */
  definition?: Definition;
  /** The other variables that its templates read, at any depth. */
  reads: string[];
  /** Why it is `unknown` or `encrypted`. */
  why?: string;
  /** Something decrypted or taken from the environment went into it: print it only if it is a version. */
  secret: boolean;
  /** Encrypted files that were not read and would outrank this reading. */
  outrankedBy: string[];
  hosts: string[];
}
