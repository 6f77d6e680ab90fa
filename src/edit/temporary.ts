import type { Definition } from '../ansible/definition.js';
import type { Overlay } from '../model/overlay.js';
import { lineStart, type Splice } from '../model/splice.js';
import type { Fix } from './edit.js';

// kplan writes a comment above each variable that it adds. By that comment it knows its own lines again.

export function commentFor({ code, reason, isTemporary }: Pick<Fix, 'code' | 'reason' | 'isTemporary'>): string {
  return `kplan: ${isTemporary ? `temporary (${code}). ` : ''}${reason.replace(/\s+/g, ' ')}`;
}

function lineAbove(text: string, { syntax }: Definition): Splice | undefined {
  if (syntax.kind !== 'yaml' && syntax.kind !== 'ini-vars') return undefined;
  const end = lineStart(text, syntax.key.start);
  const start = lineStart(text, Math.max(end - 1, 0));
  return { start, end, text: text.slice(start, end) };
}

/** The code of the fix that wrote this line to remove it later. */
export function temporaryCode(tree: Overlay, definition: Definition): string | undefined {
  const { file, syntax } = definition;
  if (file === undefined || syntax.kind === 'fixed') return undefined;
  const above = lineAbove(tree.text(tree.base.realPath(file)), definition);
  return /^\s*# kplan: temporary \(([\w-]+)\)/.exec(above?.text ?? '')?.[1];
}

/** Takes kplan's own comment away with the variable that it explains. */
export function removeComment(text: string, definition: Definition): Splice[] {
  const above = lineAbove(text, definition);
  return above && /^\s*# kplan: /.test(above.text) ? [{ ...above, text: '' }] : [];
}

/** kplan wrote it, and says why in a comment. */
export function hasOwnComment(tree: Overlay, definition: Definition): boolean {
  const { file, syntax } = definition;
  return (
    file !== undefined &&
    syntax.kind !== 'fixed' &&
    removeComment(tree.text(tree.base.realPath(file)), definition).length > 0
  );
}
