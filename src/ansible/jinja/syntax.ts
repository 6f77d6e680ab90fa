import type { Value } from '../value.js';

export interface Arguments {
  positional: Expression[];
  named: [string, Expression][];
}

export type Expression =
  | { kind: 'constant'; value: Value }
  | { kind: 'variable'; name: string }
  | { kind: 'list' | 'tuple'; items: Expression[] }
  | { kind: 'map'; entries: [Expression, Expression][] }
  | { kind: 'attribute'; of: Expression; name: string }
  | { kind: 'item'; of: Expression; key: Expression }
  | { kind: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
  | { kind: 'call'; of: Expression; args: Arguments }
  | { kind: 'filter' | 'test'; of: Expression; name: string; args: Arguments }
  | { kind: 'not' | 'negative'; of: Expression }
  | { kind: 'binary'; operator: string; left: Expression; right: Expression }
  | { kind: 'compare'; first: Expression; rest: [operator: string, Expression][] }
  | { kind: 'conditional'; test: Expression; yes: Expression; no?: Expression };

export type Statement =
  | { kind: 'text'; text: string }
  | { kind: 'output'; value: Expression }
  | { kind: 'if'; test: Expression; yes: Statement[]; no: Statement[] }
  | { kind: 'for'; names: string[]; items: Expression; test?: Expression; body: Statement[]; empty: Statement[] }
  | { kind: 'set'; name: string; value: Expression };
