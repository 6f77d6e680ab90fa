import { createRequire } from 'node:module';
import type * as AnsibleVault from 'ansible-vault';

export function isVault(text: string): boolean {
  return text.startsWith('$ANSIBLE_VAULT;');
}

const opened = new Map<string, string | undefined>();

/** Undefined when no password opens it. */
export function decryptVault(ciphertext: string, passwords: readonly string[]): string | undefined {
  for (const password of passwords) {
    // Deriving a key is slow on purpose, and a plan asks for the same value at every run.
    const key = `${password}\n${ciphertext}`;
    if (!opened.has(key)) opened.set(key, decrypt(ciphertext, password));
    const plaintext = opened.get(key);
    if (plaintext !== undefined) return plaintext;
  }
  return undefined;
}

function decrypt(ciphertext: string, password: string): string | undefined {
  // Loaded late: most plans decrypt nothing, and the crypto module is slow to start.
  const { Vault } = createRequire(import.meta.filename)('ansible-vault') as typeof AnsibleVault;
  try {
    return new Vault({ password }).decryptSync(ciphertext.trim().replace(/[ \t]/g, ''), undefined);
  } catch {
    return undefined;
  }
}
