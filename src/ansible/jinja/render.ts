import { memoize } from '../../model/cache.js';
import { Encrypted, Float, type Value } from '../value.js';
import { allot, spend, withBudget } from './budget.js';
import { evaluate, type Scope } from './evaluate.js';
import { execute, type Chunk } from './execute.js';
import { evaluateLiteral } from './literal.js';
import { joinTexts } from './methods.js';
import { parseTemplate } from './parse-template.js';
import { disguiseOf, printed, toValue } from './term.js';

export { TemplateError } from './error.js';
export type { Scope } from './evaluate.js';
export { variablesIn } from './mentions.js';

const parsed = memoize(parseTemplate);

export function isTemplate(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export function hasLookup(text: string): boolean {
  return /\b(?:lookup|query|q)\s*\(/.test(text);
}

/** Renders every template in a value as ansible-core 2.16 does, or throws a `TemplateError`. */
export function renderValue(value: Value, scope: Scope): Value {
  return withBudget(() => renderDeep(value, scope));
}

function renderDeep(value: Value, scope: Scope): Value {
  if (typeof value === 'string') return isTemplate(value) ? renderText(value, scope) : value;
  if (Array.isArray(value)) return value.map((item) => renderDeep(item, scope));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, renderDeep(item, scope)]));
  return value;
}

function renderText(template: string, scope: Scope): Value {
  allot(template.length);
  const statements = parsed(template);
  const context = { scope, locals: new Map() };
  const [first] = statements;
  if (first?.kind === 'output' && first.value.kind === 'variable' && /^\{\{\s*\w+\s*\}\}\n?$/.test(template)) {
    const term = evaluate(first.value, context);
    const keepsType = term === null || typeof term === 'number' || term instanceof Float || term instanceof Encrypted;
    return keepsType ? term : assemble([{ term, verbatim: false }], template);
  }
  const chunks: Chunk[] = [];
  execute(statements, context, chunks);
  return assemble(chunks, template);
}

function assemble(chunks: readonly Chunk[], template: string): Value {
  const only = chunks.length === 1 ? chunks[0] : undefined;
  if (only && (only.term instanceof Map || (Array.isArray(only.term) && disguiseOf(only.term) !== 'tuple'))) {
    return toValue(only.term);
  }
  const text = joinTexts(
    chunks.map(({ term }) => (term === null ? '' : printed(term))),
    '',
  );
  if (/^[[{]/.test(text)) spend(text.length);
  const value = only?.verbatim ? text : evaluateLiteral(text);
  if (typeof value !== 'string') return value;
  // Ansible gives back the final newlines that Jinja took.
  return value + '\n'.repeat(Math.max(finalNewlines(template) - finalNewlines(value), 0));
}

function finalNewlines(text: string): number {
  let count = 0;
  while (text[text.length - 1 - count] === '\n') count++;
  return count;
}
