import { joined } from '../model/collections.js';
import { isSecretName, revealsNothing, secretSpans } from '../model/secret-shapes.js';
import type { Definition } from './definition.js';
import { Encrypted, Float, toText, type Value, type ValueMap } from './value.js';

/** Beside a password, these say whose it is and where it is used. */
const BESIDE_A_SECRET = /^(?:registry|host|url|server|port|user|username|name|email)$/i;

function secretsOfEntries(map: ValueMap, isSecret: boolean): string[] {
  // As in a container's `env`.
  const isNamedSecret = isSecretName(toText(map.get('name') ?? ''));
  return [...map].flatMap(([key, item]) =>
    secretsIn(key, item, (isSecret && !BESIDE_A_SECRET.test(key)) || (isNamedSecret && key === 'value')),
  );
}

/** The one rule for what is a secret: whatever lies under a telling name, at any depth, and any text of a telling shape. */
export function secretsIn(name: string, value: Value, isUnderSecret: boolean = false): string[] {
  if (value === null || typeof value === 'boolean' || value instanceof Encrypted) return [];
  const isSecret = isUnderSecret || isSecretName(name);
  if (value instanceof Map) return secretsOfEntries(value, isSecret);
  if (Array.isArray(value)) {
    const flagBefore = (at: number): string => /^--([\w-]+)$/.exec(toText(value[at - 1] ?? ''))?.[1] ?? '';
    return value.flatMap((item, at) => secretsIn(flagBefore(at).replace('private-key', ''), item, isSecret));
  }
  const text = value instanceof Float ? value.source : toText(value);
  const inside = secretSpans(text).map(({ start, end }) => text.slice(start, end));
  return isSecret && !revealsNothing(text) ? [text, ...inside] : inside;
}

export function holdsSecret(name: string, value: Value): boolean {
  return secretsIn(name, value).length > 0;
}

/** All that was decrypted counts. */
export function secretsOf(definitions: readonly Definition[]): string[] {
  return joined(definitions.map(({ name, value, secret }) => secretsIn(name, value, secret)));
}
