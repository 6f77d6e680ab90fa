import type { Terminal } from './terminal.js';

export function diffForTerminal(diff: string, { paint }: Terminal): string {
  const colourOf = (line: string): string => {
    if (/^(diff |--- |\+\+\+ |rename |new file )/.test(line)) return paint('bold', line);
    return line.startsWith('+') ? paint('green', line) : line.startsWith('-') ? paint('red', line) : line;
  };
  return diff.replace(/\n$/, '').split('\n').map(colourOf).join('\n');
}
