import { unsupported } from './error.js';
import type { Term } from './term.js';

export interface Call {
  positional: Term[];
  named: Map<string, Term>;
}

/** A filter, a test or a method. */
export type Callable<Result = Term> = (subject: Term, call: Call) => Result;

/** Binds arguments as Python does. One that we do not know may change the result, so it is refused. */
export function takes<Result>(
  names: readonly string[],
  body: (subject: Term, ...args: (Term | undefined)[]) => Result,
): Callable<Result> {
  return (subject, { positional, named }) => {
    const open = names.slice(positional.length);
    if (positional.length > names.length || [...named.keys()].some((name) => !open.includes(name))) {
      unsupported('one of the arguments of a filter, test or method');
    }
    return body(subject, ...positional, ...open.map((name) => named.get(name)));
  };
}

export function required(argument: Term | undefined): Term {
  return argument === undefined ? unsupported('a call that lacks an argument') : argument;
}

/** The allow-list: only a table's own entries can be reached from a template. */
export function lookUp<Entry>(table: Readonly<Record<string, Entry>>, kind: string, name: string): Entry {
  const short = name.replace(/^ansible\.(?:builtin|legacy)\./, '');
  const entry = Object.hasOwn(table, short) ? table[short] : undefined;
  return entry ?? unsupported(`the ${kind} ${name.slice(0, 60)}`);
}
