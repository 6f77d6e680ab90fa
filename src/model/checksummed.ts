import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { KplanError, messageOf, systemCode } from './errors.js';
import { parseJson } from './json.js';
import { replaceFile } from './write-file.js';

/** A kind of JSON file that holds one value, with its format version and a checksum. */
export interface ChecksummedFormat {
  /** The field that holds the value. */
  key: string;
  version: number;
  /** Fields that come first, and tell what the file is. */
  heading?: Record<string, string>;
  /** What to do about a damaged file, as a sentence. */
  remedy: string;
}

function digestOf(content: unknown): string {
  // Loaded here, because most users have synced nothing and should not pay for it.
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256').update(JSON.stringify(content)).digest('hex');
}

export function checksummedText({ key, version, heading }: ChecksummedFormat, content: object): string {
  return `${JSON.stringify({ ...heading, formatVersion: version, sha256: digestOf(content), [key]: content })}\n`;
}

/** The same for a file that people review: each entry of a field of the content is on a line of its own. */
export function reviewableText({ key, version, heading }: ChecksummedFormat, content: object): string {
  const spread = (value: unknown, depth: number): string => {
    if (depth === 3 || typeof value !== 'object' || value === null) return JSON.stringify(value);
    const isList = Array.isArray(value);
    const lines = Object.entries(value)
      .filter(([, item]) => item !== undefined)
      .map(
        ([name, item]) =>
          `${'  '.repeat(depth + 1)}${isList ? '' : `${JSON.stringify(name)}: `}${spread(item, depth + 1)}`,
      );
    return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${'  '.repeat(depth)}${isList ? ']' : '}'}`;
  };
  return `${spread({ ...heading, formatVersion: version, sha256: digestOf(content), [key]: content }, 0)}\n`;
}

export function damagedFile({ remedy }: ChecksummedFormat, file: string, cause: string): KplanError {
  return new KplanError('damaged-catalog', `${file} is damaged: ${cause}. ${remedy}`);
}

export function parseChecksummed(format: ChecksummedFormat, file: string, text: string): unknown {
  const { key, version, heading = {} } = format;
  const top = parseJson(text) as Record<string, unknown> | null | undefined;
  if (top === undefined) throw damagedFile(format, file, 'it is not JSON, or is cut short');
  if (typeof top?.formatVersion !== 'number' || Object.entries(heading).some(([name, value]) => top[name] !== value))
    throw damagedFile(format, file, 'it was not written by `kplan catalog`');
  if (top.formatVersion > version) {
    const cause = `was written by a newer kplan (format ${top.formatVersion}; this one reads ${version})`;
    throw new KplanError('newer-format', `${file} ${cause}. Upgrade kplan. Or: ${format.remedy}`);
  }
  if (top.formatVersion !== version || !top[key]) throw damagedFile(format, file, `it does not hold ${key}`);
  if (top.sha256 !== digestOf(top[key])) throw damagedFile(format, file, 'its checksum does not match');
  return top[key];
}

/** From kplan's data folder. Undefined where the file is not there. */
export function readChecksummed(format: ChecksummedFormat, file: string): unknown {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw damagedFile(format, file, messageOf(error));
  }
  return parseChecksummed(format, file, text);
}

/** Into kplan's data folder. */
export function storeChecksummed(format: ChecksummedFormat, file: string, content: object): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, checksummedText(format, content));
  } catch (error) {
    const advice = 'Make room or allow it, or set KPLAN_DATA_DIR to another folder.';
    throw new KplanError('unwritable-catalog', `${file} cannot be written: ${messageOf(error)}. ${advice}`);
  }
}
