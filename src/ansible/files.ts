import { posix } from 'node:path';
import type { Finding } from '../findings/finding.js';
import { finding } from '../findings/registry.js';
import { KplanError } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { decodeText, type DecodedText } from '../model/text.js';
import { decryptVault, isVault } from './vault.js';

export interface AnsibleText {
  text: string;
  encoding: DecodedText['encoding'];
  bom: boolean;
  /** It was decrypted. */
  secret: boolean;
  findings: Finding[];
}

/** Undefined for a vault that no password opens. */
export function readAnsibleText(bytes: Buffer, file: string, passwords: readonly string[]): AnsibleText | undefined {
  const { text, encoding, bom } = decodeText(bytes, file);
  if (isVault(text)) {
    const plaintext = decryptVault(text, passwords);
    return plaintext === undefined ? undefined : { text: plaintext, encoding, bom: false, secret: true, findings: [] };
  }
  if (encoding === 'utf8') return { text, encoding, bom, secret: false, findings: [] };
  const misread = finding('ansible-misreads-file', {
    file,
    message: `This file is ${encoding === 'latin1' ? 'not valid UTF-8' : 'UTF-16'}, which Ansible refuses or misreads.`,
    remedy: 'Save it as UTF-8. kplan reads it as if you had.',
  });
  return { text, encoding, bom, secret: false, findings: [misread] };
}

let parsed = new WeakMap<Buffer, Map<string, unknown>>();

/** Between the clusters of a fleet, whose files the tree keeps, and whose parsed forms are many times larger. */
export function forgetParsedFiles(): void {
  parsed = new WeakMap();
}

/** A plan reads the inventory again after each edit; only the files that changed are parsed again. */
export function parseOnce<Result>(bytes: Buffer, key: string, parse: () => Result): Result {
  const results = parsed.get(bytes) ?? new Map<string, unknown>();
  parsed.set(bytes, results);
  if (!results.has(key)) results.set(key, parse());
  return results.get(key) as Result;
}

/** The files below a folder, in name order, among the entries that `accept` takes. */
export function walkFolder(
  tree: FileTree,
  folder: string,
  accept: (name: string, kind: 'file' | 'directory') => boolean,
  above: readonly string[] = [],
): string[] {
  const real = tree.realPath(folder);
  if (above.includes(real)) {
    throw new KplanError('symlink-loop', `${folder} is a link to a folder that holds it. Remove the link.`);
  }
  return tree.list(folder).flatMap((name) => {
    const path = posix.join(folder, name);
    const kind = tree.kind(path);
    if (kind === 'missing' || !accept(name, kind)) return [];
    return kind === 'file' ? [path] : walkFolder(tree, path, accept, [...above, real]);
  });
}
