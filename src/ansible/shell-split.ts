import type { Span } from '../model/text.js';

export interface ShellWord extends Span {
  text: string;
}

/** Python's `shlex.split(line, comments=True)`, with each word's place. Undefined when a quote is left open. */
export function shellSplit(line: string): ShellWord[] | undefined {
  const words: ShellWord[] = [];
  const piece = /[^ \t\r\n'"\\#]+|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/y;
  let at = 0;
  while (at < line.length && line[at] !== '#') {
    if (' \t\r\n'.includes(line.charAt(at))) {
      at++;
      continue;
    }
    const start = at;
    let text = '';
    piece.lastIndex = at;
    for (let match = piece.exec(line); match; match = piece.exec(line)) {
      text += match[1] ?? match[2]?.replace(/\\(["\\])/g, '$1') ?? match[3] ?? match[0];
      at = piece.lastIndex;
    }
    if (/['"\\]/.test(line.charAt(at))) return undefined;
    words.push({ text, start, end: at });
  }
  return words;
}
