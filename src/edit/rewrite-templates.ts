import type { Definition } from '../ansible/definition.js';
import { isTemplate } from '../ansible/jinja/render.js';
import { mapScalars, sameValue } from '../ansible/value.js';
import type { FixAction } from './edit.js';

type SetChange = Extract<FixAction, { kind: 'set' }>;

/** One change for each definition in which `rewrite` alters a template, at any depth. */
export function rewriteTemplates(
  definitions: readonly Definition[],
  rewrite: (template: string) => string,
): SetChange[] {
  return definitions.flatMap((definition): SetChange[] => {
    const value = mapScalars(definition.value, (scalar) =>
      typeof scalar === 'string' && isTemplate(scalar) ? rewrite(scalar) : scalar,
    );
    return sameValue(value, definition.value) ? [] : [{ kind: 'set', definition, value }];
  });
}

/** The same for what stands in each `{{ }}` and `{% %}`, so that plain text is left alone. */
export function rewriteTags(definitions: readonly Definition[], rewrite: (tag: string) => string): SetChange[] {
  return rewriteTemplates(definitions, (template) => template.replace(/\{[{%][^]*?[}%]\}/g, rewrite));
}
