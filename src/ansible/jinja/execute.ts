import { spend } from './budget.js';
import { fail } from './error.js';
import { evaluate, type Context } from './evaluate.js';
import type { Expression, Statement } from './syntax.js';
import { isTruthy, itemsOf, type Term } from './term.js';

/** One piece of output. `verbatim` text is never turned into a list, a map or a boolean. */
export interface Chunk {
  term: Term;
  verbatim: boolean;
}

export function execute(statements: readonly Statement[], context: Context, output: Chunk[]): void {
  for (const statement of statements) {
    spend(4);
    if (statement.kind === 'text') {
      output.push({ term: statement.text, verbatim: false });
    } else if (statement.kind === 'output') {
      output.push({ term: evaluate(statement.value, context), verbatim: isVerbatim(statement.value, context) });
    } else if (statement.kind === 'if') {
      execute(isTruthy(evaluate(statement.test, context)) ? statement.yes : statement.no, context, output);
    } else if (statement.kind === 'set') {
      context.locals.set(statement.name, evaluate(statement.value, context));
    } else {
      loop(statement, context, output);
    }
  }
}

function isVerbatim(node: Expression, context: Context): boolean {
  if (node.kind === 'filter') return /^(?:ansible\.builtin\.)?(?:string|to_json)$/.test(node.name);
  if (node.kind !== 'conditional') return false;
  const taken = isTruthy(evaluate(node.test, context)) ? node.yes : node.no;
  return taken !== undefined && isVerbatim(taken, context);
}

function loop(
  { names, items, test, body, empty }: Statement & { kind: 'for' },
  context: Context,
  output: Chunk[],
): void {
  const inner = (): Context => {
    spend(10 + context.locals.size);
    return { scope: context.scope, locals: new Map(context.locals) };
  };
  const bind = (item: Term): Context => {
    const parts = names.length > 1 ? itemsOf(item) : [item];
    if (parts.length !== names.length) fail('a loop unpacks the wrong number of values');
    const round = inner();
    names.forEach((name, index) => round.locals.set(name, parts[index] ?? null));
    return round;
  };
  const rounds = itemsOf(evaluate(items, context)).filter((item) => !test || isTruthy(evaluate(test, bind(item))));
  if (rounds.length === 0) execute(empty, inner(), output);
  for (const [index, item] of rounds.entries()) {
    const round = bind(item);
    round.locals.set('loop', loopState(rounds, index));
    execute(body, round, output);
  }
}

function loopState(rounds: readonly Term[], index: number): Term {
  const { length } = rounds;
  const state = { index: index + 1, index0: index, revindex: length - index, revindex0: length - index - 1, length };
  const ends = { first: index === 0, last: index === length - 1, depth: 1, depth0: 0 };
  const entries = Object.entries({ ...state, ...ends, previtem: rounds[index - 1], nextitem: rounds[index + 1] });
  return new Map(entries.filter((entry): entry is [string, Term] => entry[1] !== undefined));
}
