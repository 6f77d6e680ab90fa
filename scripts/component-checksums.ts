import { toJson } from '../src/ansible/value.js';
import { loadRoles } from '../src/catalog/extract/roles.js';
import { GitSource } from '../src/catalog/git-source.js';
import type { Checksums } from '../src/knowledge/projects.js';
import { ARCHITECTURES } from '../src/model/state.js';
import { compareVersions, minorOf, withoutV } from '../src/model/version.js';

/** The downloads of components that have advisories, and whose address has not changed between releases. */
const TABLES = [
  'containerd_archive_checksums',
  'containerd_static_archive_checksums',
  'crio_archive_checksums',
  'etcd_binary_checksums',
  'runc_checksums',
];

/** The text of data/projects/checksums.json: the newest patch of each minor that any of these commits lists. */
export async function componentChecksums(clone: string, commits: readonly string[]): Promise<string> {
  const source = new GitSource(clone);
  const all: Checksums = Object.fromEntries(TABLES.map((table) => [table, {}]));
  for (const commit of commits) {
    const { values } = loadRoles(await source.snapshot(commit));
    for (const table of TABLES) {
      const rows = toJson(values.get(table) ?? null) as Partial<Record<string, Record<string, unknown>>> | null;
      for (const architecture of ARCHITECTURES) {
        for (const [version, sum] of Object.entries(rows?.[architecture] ?? {})) {
          const digest = /^(?:sha256:)?([\da-f]{64})$/.exec(String(sum))?.[1];
          if (digest) (all[table]![withoutV(version)] ??= {})[architecture] = digest;
        }
      }
    }
  }
  const tables = Object.entries(all).map(([table, rows]) => {
    const newest = new Map(
      Object.keys(rows!)
        .sort(compareVersions)
        .map((version) => [minorOf(version), version]),
    );
    return `"${table}":{\n${[...newest.values()].map((version) => `"${version}":${JSON.stringify(rows![version])}`).join(',\n')}\n}`;
  });
  return `{\n${tables.join(',\n')}\n}\n`;
}
