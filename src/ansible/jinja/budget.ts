import { TemplateError } from './error.js';

const TEMPLATE_LIMITS = { steps: 2_000_000, size: 1_000_000, nesting: 100 } as const;

// One budget covers a value and all the variables that it reads, which come back in through `withBudget`.
let steps = 0;
let depth = 0;

function overBudget(what: string): never {
  throw new TemplateError('limit', `the template ${what}, which is over kplan's limit`);
}

export function spend(count: number = 1): void {
  steps += count;
  if (steps > TEMPLATE_LIMITS.steps) overBudget('takes too much work');
}

/** To be called before text or a list of this length is built, or at once after where it cannot be much longer. */
export function allot(length: number): void {
  if (length > TEMPLATE_LIMITS.size) overBudget('builds a value of more than a million characters or items');
  spend(length >> 3);
}

export function withBudget<Result>(work: () => Result): Result {
  if (depth === 0) steps = 0;
  if (depth >= TEMPLATE_LIMITS.nesting) overBudget('reads variables that are nested too deeply');
  depth++;
  try {
    return work();
  } catch (error) {
    // The stack ran out, as it does on a very long chain of operators or of repeats in a regular expression.
    if (error instanceof RangeError) overBudget('is nested too deeply');
    throw error;
  } finally {
    depth--;
  }
}
