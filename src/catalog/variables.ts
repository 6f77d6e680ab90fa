import type { Json } from '../ansible/value.js';
import type { Release } from './release.js';

export function literalDefault(release: Release, variable: string): Json | undefined {
  return Object.hasOwn(release.defaults, variable) ? release.defaults[variable] : undefined;
}

/** Whether a role's defaults or vars name it. */
export function isDeclared(release: Release, variable: string): boolean {
  return Object.hasOwn(release.defaults, variable) || Object.hasOwn(release.templatedDefaults, variable);
}

/** Whether a task or a template reads it, itself or through other defaults. */
export function isRead(release: Release, variable: string): boolean {
  return isDeclared(release, variable)
    ? !release.unreadDefaults.includes(variable)
    : release.undeclaredReads.includes(variable);
}

/** What a variable's default reads, at any depth, not looking behind those that `follow` refuses. */
export function variablesBehind(
  { templatedDefaults }: Pick<Release, 'templatedDefaults'>,
  variable: string,
  follow: (name: string) => boolean = () => true,
): string[] {
  const found = new Set([variable]);
  for (const name of found) {
    const reads = Object.hasOwn(templatedDefaults, name) ? templatedDefaults[name] : undefined;
    for (const read of reads ?? []) if (follow(read)) found.add(read);
  }
  return [...found].slice(1);
}
