import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { KplanError } from './errors.js';

/** Offsets into a decoded text, end excluded. */
export interface Span {
  start: number;
  end: number;
}

/** UTF-8, unless a byte order mark names another encoding. The mark is dropped, and line endings are kept. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const text = legacyHookDecode(bytes);
  if (!text.includes('\0')) return text;
  throw new KplanError('binary-file', `${file} is a binary file, not text. Move it away, or save it as UTF-8.`, file);
}

/** With the encoding and the byte order mark of `original`. */
export function encodeLike(text: string, original: Uint8Array): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** A lone carriage return ends a line too, as in YAML and Python. Offsets stay the same. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r(?!\n)/g, '\n');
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
    file,
  );
}

export function shortDigest(text: string): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex').slice(0, 10);
}
