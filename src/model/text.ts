import { isUtf8 } from 'node:buffer';
import { KplanError } from './errors.js';

/** Offsets into a decoded text, end excluded. */
export interface Span {
  start: number;
  end: number;
}

export interface DecodedText {
  /** Without the byte order mark; line endings are as they were. */
  text: string;
  encoding: 'utf8' | 'utf16le' | 'utf16be' | 'latin1';
  bom: boolean;
}

/** `encodeText` gives the same bytes back, so an edit changes nothing but its own characters. */
export function decodeText(bytes: Buffer, file: string): DecodedText {
  const decoded = decodeByMark(bytes);
  if (decoded.text.includes('\0')) {
    throw new KplanError('binary-file', `${file} is a binary file, not text. Move it away, or save it as UTF-8.`);
  }
  return decoded;
}

function decodeByMark(bytes: Buffer): DecodedText {
  if (bytes.length >= 2 && bytes.length % 2 === 0) {
    const mark = bytes.readUInt16BE(0);
    if (mark === 0xfffe) return { text: bytes.toString('utf16le', 2), encoding: 'utf16le', bom: true };
    if (mark === 0xfeff) {
      return { text: Buffer.from(bytes).swap16().toString('utf16le', 2), encoding: 'utf16be', bom: true };
    }
  }
  if (!isUtf8(bytes)) return { text: bytes.toString('latin1'), encoding: 'latin1', bom: false };
  const bom = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  return { text: bytes.toString('utf8', bom ? 3 : 0), encoding: 'utf8', bom };
}

export function encodeText({ text, encoding, bom }: DecodedText): Buffer {
  const marked = bom ? `\uFEFF${text}` : text;
  return encoding === 'utf16be' ? Buffer.from(marked, 'utf16le').swap16() : Buffer.from(marked, encoding);
}

/** The 1-based line of an offset. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

export function refuseConflictMarkers(text: string, file: string): void {
  const marker = /^(<{7}|>{7})( |\r?$)/m.exec(text);
  if (!marker) return;
  throw new KplanError(
    'merge-conflict',
    `${file}:${lineAt(text, marker.index)} holds a merge-conflict marker. Finish the merge, then try again.`,
  );
}
