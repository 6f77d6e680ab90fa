import { posix } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { structuredPatch, type StructuredPatchHunk } from 'diff';
import { walkFolder } from '../ansible/files.js';
import { maskFile } from '../ansible/masking.js';
import type { FileTree } from '../model/file-tree.js';
import type { Overlay } from '../model/overlay.js';
import { shellWord } from '../model/shell.js';
import { decodeText } from '../model/text.js';
import { fromRoot } from '../repository/files/paths.js';
import type { Repository } from '../repository/repository.js';
import { afterMoves, type FileMove, type FileWrite } from '../repository/write/transaction.js';

export function filesMoved(tree: FileTree, moves: readonly FileMove[]): string[] {
  return moves.flatMap(({ from }) =>
    tree.kind(from) === 'file' || tree.realPath(from) !== from ? from : walkFolder(tree, from),
  );
}

/** As git writes a name that has a tab, a quote or a backslash in it. */
function quoted(path: string): string {
  return /[\t\n"\\]/.test(path) ? JSON.stringify(path) : path;
}

/** A unified diff with paths from the repository's root, as git's own are. */
export function unifiedDiff(
  repository: Repository,
  writes: readonly FileWrite[],
  moves: readonly FileMove[],
): { diff: string; caveats: string[] } {
  const caveats = new Set<string>();
  const root = posix.relative(repository.cwd, repository.root);
  if (root !== '')
    caveats.add(`The paths are from the repository's root: apply it with \`git -C ${shellWord(root)} apply\`.`);
  const byPath = new Map(writes.map((write) => [write.path, write]));
  const patches = [...new Set([...byPath.keys(), ...filesMoved(repository.work, moves)])].map((path) => {
    const write = byPath.get(path);
    const [from = '', to = ''] = [path, afterMoves(path, moves)].map((each) => fromRoot(each, repository) ?? each);
    const isNew = write !== undefined && write.before === undefined;
    const [a, b] = [quoted(`a/${isNew ? to : from}`), quoted(`b/${to}`)];
    const renames = to === from ? [] : [`rename from ${quoted(from)}`, `rename to ${quoted(to)}`];
    const body = write ? [`--- ${isNew ? '/dev/null' : a}`, `+++ ${b}`, ...hunks(write, caveats)] : [];
    return `${[`diff --git ${a} ${b}`, ...(isNew ? ['new file mode 100644'] : renames), ...body].join('\n')}\n`;
  });
  return { diff: patches.join('').replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g, '\uFFFD'), caveats: [...caveats] };
}

/** A patch holds the byte order mark as part of the first line. */
function textOf(bytes: Buffer = Buffer.alloc(0), path: string): string {
  return (getBOMEncoding(bytes) ? '\uFEFF' : '') + decodeText(bytes, path);
}

/** The parts of a hunk between its unchanged lines that hold a secret. A changed one is starred out. */
function withoutSecrets(
  hunk: StructuredPatchHunk,
  masked: { before: string[]; after: string[] },
): StructuredPatchHunk[] {
  let { oldStart, newStart } = hunk;
  const open = (): StructuredPatchHunk => ({ oldStart, newStart, oldLines: 0, newLines: 0, lines: [] });
  const parts = [open()];
  for (const line of hunk.lines) {
    const [mark = '', part] = [line[0], parts.at(-1)!];
    const [inOld, inNew] = [Number(' -'.includes(mark)), Number(' +'.includes(mark))];
    const shown = mark === '\\' ? line : mark + (inOld ? masked.before[oldStart - 1] : masked.after[newStart - 1]);
    oldStart += inOld;
    newStart += inNew;
    if (mark === ' ' && shown !== line) parts.push(open());
    else Object.assign(part, { oldLines: part.oldLines + inOld, newLines: part.newLines + inNew }).lines.push(shown);
  }
  return parts.filter(({ lines }) => lines.some((line) => /^[-+]/.test(line)));
}

function hunks({ path, before, after }: FileWrite, caveats: Set<string>): string[] {
  const [was, now] = [textOf(before, path), textOf(after, path)];
  const linesOf = (text: string): string[] =>
    (text.startsWith('\uFEFF') ? `\uFEFF${maskFile(text.slice(1), path)}` : maskFile(text, path)).split('\n');
  const masked = { before: linesOf(was), after: linesOf(now) };
  const whole = structuredPatch(path, path, was, now, '', '', { context: 3 }).hunks;
  const original = new Set(whole.flatMap(({ lines }) => lines));
  return whole
    .flatMap((hunk) => withoutSecrets(hunk, masked))
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
      if (lines.some((line) => !original.has(line)))
        caveats.add('A changed line holds a secret, which is starred out, so do not apply this diff.');
      const isAtEnd = was === '' || oldStart + oldLines > was.replace(/\n$/, '').split('\n').length;
      if (!isAtEnd && !lines.at(-1)?.startsWith(' '))
        caveats.add('A line with a secret is left out of the context, so `git apply` needs --unidiff-zero.');
      // An empty range is named by the line before it.
      const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
      return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...lines];
    });
}

/** The files whose bytes the edits have changed. */
export function writesOf(tree: Overlay): FileWrite[] {
  return [...tree.files]
    .map(([path, { bytes, original, isNew }]): FileWrite => ({
      path,
      before: isNew ? undefined : original,
      after: bytes,
    }))
    .filter(({ before, after }) => !before?.equals(after));
}
