import { Traced } from './traced.js';

const WORD = /(?:[^\s"'\\;&|]|\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*'|["'\\])+|[;&|]+/g;
const PIECE = /\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*'|[^"'\\]+|["'\\]/g;

function withoutEscapes(quoted: Traced): Traced {
  const kept = [...quoted.text.matchAll(/\\(["\\$`])|[^\\]+|\\/g)].map(({ 0: whole, 1: escaped, index }) =>
    quoted.slice(index + (escaped ? 1 : 0), index + whole.length),
  );
  return Traced.join(kept);
}

function unquoteWord(word: Traced): Traced {
  const pieces = [...word.text.matchAll(PIECE)].map(({ 0: text, index }) => {
    const piece = word.slice(index, index + text.length);
    if (text.length < 2) return piece;
    if (text.startsWith('\\')) return piece.slice(1);
    return text.startsWith('"') ? withoutEscapes(piece.unquote()) : piece.unquote();
  });
  return Traced.join(pieces);
}

/** The words of a line as a shell reads them, with `;`, `&&` and `|` as words of their own. */
export function splitWords(line: Traced): Traced[] {
  return [...line.text.matchAll(WORD)].map(({ 0: text, index }) => unquoteWord(line.slice(index, index + text.length)));
}

/** The line up to its comment. */
export function withoutComment(line: Traced): Traced {
  if (!line.text.includes('#')) return line;
  const comment = [...line.text.matchAll(WORD)].find(([word]) => /^@?#/.test(word));
  return comment ? line.slice(0, comment.index) : line;
}

/** The words of each command on a line. */
export function splitCommands(line: Traced): Traced[][] {
  const commands: Traced[][] = [[]];
  for (const word of splitWords(line)) {
    if (/^[;&|]+$/.test(word.text)) commands.push([]);
    else commands.at(-1)?.push(word);
  }
  return commands.filter((words) => words.length > 0);
}
