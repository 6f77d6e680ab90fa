import type { Value } from '../value.js';
import { attributeOf, itemAt, sliceOf } from './access.js';
import { spend } from './budget.js';
import { lookUp, type Call } from './callable.js';
import { TemplateError, unsupported } from './error.js';
import { FILTERS } from './filters.js';
import { callFunction, GLOBALS, variableLookedUp, type Environment } from './functions.js';
import { hasMethod, METHODS } from './methods.js';
import { calculate, compare } from './operators.js';
import type { Arguments, Expression } from './syntax.js';
import { disguise, isTruthy, keyOf, toTerm, Undefined, use, type Term } from './term.js';
import { TESTS } from './tests.js';

export interface Scope {
  /** An already rendered value. It may throw a `TemplateError`, whose `undefined` kind `default` catches. */
  variable(name: string): Value | undefined;
  /** Without it, `lookup('env')` is unsupported. */
  environment?: Environment;
}

export interface Context {
  scope: Scope;
  /** What `for` and `set` have bound. */
  locals: Map<string, Term>;
}

const NO_ELSE = new Undefined('an inline if has no else', true);

export function evaluate(node: Expression, context: Context): Term {
  spend();
  const valueOf = (child: Expression): Term => evaluate(child, context);
  switch (node.kind) {
    case 'constant':
      return toTerm(node.value);
    case 'variable':
      return readVariable(node.name, context);
    case 'list':
      return node.items.map(valueOf);
    case 'tuple':
      return disguise(node.items.map(valueOf), 'tuple');
    case 'map':
      return new Map(node.entries.map(([key, item]) => [keyOf(valueOf(key)), valueOf(item)]));
    case 'attribute':
      return attributeOf(valueOf(node.of), node.name);
    case 'item':
      return itemAt(valueOf(node.of), valueOf(node.key));
    case 'slice':
      return sliceOf(
        valueOf(node.of),
        node.bounds.map((bound) => (bound ? valueOf(bound) : null)),
      );
    case 'call':
      return call(node.of, node.args, context);
    case 'filter':
      return lookUp(FILTERS, 'filter', node.name)(valueOf(node.of), evaluateArguments(node.args, context));
    case 'test':
      return lookUp(TESTS, 'test', node.name)(valueOf(node.of), evaluateArguments(node.args, context));
    case 'not':
      return !isTruthy(valueOf(node.of));
    case 'negative':
      return calculate('-', 0, valueOf(node.of));
    case 'conditional':
      return isTruthy(valueOf(node.test)) ? valueOf(node.yes) : node.no ? valueOf(node.no) : NO_ELSE;
    case 'binary': {
      const left = valueOf(node.left);
      if (node.operator !== 'and' && node.operator !== 'or') return calculate(node.operator, left, valueOf(node.right));
      return isTruthy(left) === (node.operator === 'or') ? left : valueOf(node.right);
    }
    case 'compare': {
      let left = valueOf(node.first);
      return node.rest.every(([operator, right]) => compare(operator, left, (left = valueOf(right))));
    }
  }
}

function readVariable(name: string, { scope, locals }: Context): Term {
  const local = locals.get(name);
  if (local !== undefined) return local;
  try {
    const value = scope.variable(name);
    if (value !== undefined) return toTerm(value);
  } catch (error) {
    if (error instanceof TemplateError && error.kind === 'undefined') return new Undefined(error.message);
    throw error;
  }
  return GLOBALS.has(name) ? unsupported(`${name} as a value`) : new Undefined(`${name} is not defined`);
}

function evaluateArguments({ positional, named }: Arguments, context: Context): Call {
  return {
    positional: positional.map((argument) => evaluate(argument, context)),
    named: new Map(named.map(([name, argument]) => [name, evaluate(argument, context)])),
  };
}

function call(callee: Expression, args: Arguments, context: Context): Term {
  if (callee.kind === 'variable') {
    const given = evaluateArguments(args, context);
    const name = callee.name === 'lookup' ? variableLookedUp(given) : undefined;
    if (name !== undefined) return use(readVariable(name, { scope: context.scope, locals: new Map() }));
    return callFunction(callee.name, given, context.scope.environment);
  }
  if (callee.kind !== 'attribute') unsupported('this kind of call');
  const method = lookUp(METHODS, 'method', callee.name);
  const subject = use(evaluate(callee.of, context));
  if (!hasMethod(subject, callee.name)) throw new TemplateError('undefined', `a value has no method ${callee.name}`);
  return method(subject, evaluateArguments(args, context));
}
