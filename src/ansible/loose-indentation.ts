const OPENING = /^[ \t]*(?:- +)*(?:[^\s#'"[{][^\n#]*?:[ \t]+)?(?:[&!]\S+[ \t]+)*(?=[[{'"])/;
const BLOCK_TEXT = /^( *)(?:[^#\n]*[:-] +)(?:[&!]\S+ +)*[|>][-+\d]*\s*(?:#.*)?$/;
const TOKEN = /"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'|(?<=\s)#.*|[[\]{}]|[^\s,:[\]{}'"](?:[^\s,[\]{}:]|:(?=[^\s'"]))*/g;

/**
 * PyYAML lets a bracketed or quoted value go on at any indentation, and the `yaml` package does not. This puts each
 * such value on one line, with every character at the offset that it had.
 */
export function joinContinuedLines(text: string): string {
  let result = '';
  let textIndent: number | undefined;
  while (result.length < text.length) {
    const start = result.length;
    const lineBreak = text.indexOf('\n', start);
    const line = text.slice(start, lineBreak === -1 ? undefined : lineBreak + 1);
    if (textIndent !== undefined && line.trim() !== '' && line.search(/[^ ]/) <= textIndent) textIndent = undefined;
    const head = line.slice(0, 500);
    const lead = textIndent === undefined ? OPENING.exec(head)?.[0] : undefined;
    textIndent ??= BLOCK_TEXT.exec(head.trimEnd())?.[1]?.length;
    const value = lead === undefined ? undefined : onOneLine(text, start + lead.length);
    if (lead !== undefined && value === undefined) return text;
    result += lead === undefined ? line : lead + value;
  }
  return result;
}

/** Undefined where it is never closed. */
function onOneLine(text: string, start: number): string | undefined {
  let joined = '';
  let depth = 0;
  TOKEN.lastIndex = start;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [token] = match;
    joined +=
      text.slice(start + joined.length, match.index) + (token.startsWith('#') ? ' '.repeat(token.length) : token);
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth === 0) return joined.replace(/[\r\n]/g, ' ');
  }
  return undefined;
}
