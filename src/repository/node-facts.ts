import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Cache } from '../model/cache.js';
import { KplanError, unreadable } from '../model/errors.js';
import { parseJson } from '../model/json.js';
import { readBounded } from '../model/read-file.js';
import { decodeText } from '../model/text.js';

/** Ansible's facts of one host, named as variables are. */
export interface HostFacts {
  ansible_distribution?: string;
  ansible_distribution_version?: string;
  ansible_pkg_mgr?: string;
  ansible_kernel?: string;
  ansible_architecture?: string;
  ansible_memtotal_mb?: number;
  ansible_all_ipv4_addresses?: unknown;
  ansible_all_ipv6_addresses?: unknown;
  ansible_default_ipv4?: { address?: unknown };
  ansible_default_ipv6?: { address?: unknown };
  ansible_hostname?: unknown;
  ansible_fqdn?: unknown;
  ansible_service_mgr?: unknown;
  ansible_cmdline?: Record<string, unknown>;
}

export type FactsOf = (host: string) => HostFacts | undefined;

const MUST_BE_TEXT = /^ansible_(?:distribution(?:_version)?|kernel|architecture)$/;

/** From ansible-core 2.19 a cache wraps a value that Ansible has tagged, as it does with the facts that it deprecates. */
function untagged(value: unknown, depth: number = 0): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || depth > 4) return value;
  if ('__ansible_type' in value && 'value' in value) return untagged(value.value, depth + 1);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, untagged(item, depth + 1)]));
}

function readFactsFile(file: string): HostFacts {
  const top = parseJson(decodeText(readBounded(file), file)) as { __payload__?: unknown } | undefined;
  const parsed = (typeof top?.__payload__ === 'string' ? untagged(parseJson(top.__payload__)) : top) as
    { ansible_facts?: object } | undefined;
  const facts = Object.entries(parsed?.ansible_facts ?? parsed ?? {}).filter(([name]) => name.startsWith('ansible_'));
  if (facts.length > 0 && facts.every(([name, value]) => typeof value === 'string' || !MUST_BE_TEXT.test(name)))
    return Object.fromEntries(facts);
  throw new KplanError(
    'unreadable-file',
    `${file} does not hold Ansible's facts. Gather them again, or remove it.`,
    file,
  );
}

/** A `jsonfile` fact cache, or what `ansible -m setup --tree` wrote: one file for each host, named after it. */
export function openFacts(folder: string): FactsOf {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw unreadable(`--facts ${folder}`, 'it is not a folder');
  const names = new Set(readdirSync(folder));
  const cache = new Cache();
  const writtenAt = (file: string): number => statSync(file).mtimeMs;
  return (host) =>
    cache.get(names, host, () => {
      // From ansible-core 2.19 a cache puts its format before the name, and leaves the files of an older Ansible alone.
      const files = [`s1_${host}`, host].filter((name) => names.has(name)).map((name) => join(folder, name));
      const [newest] = files.sort((a, b) => writtenAt(b) - writtenAt(a));
      return newest === undefined ? undefined : readFactsFile(newest);
    });
}
