import { oneOf, possibly, type Reading, surely, valueIfKnown } from '../../ansible/reading.js';
import { isTrue, toText, type Value } from '../../ansible/value.js';
import type { ChecksumNeed } from '../../catalog/release.js';
import { hostsOf } from '../../hazards/conditions.js';
import { architecturesOf } from '../../inventory/architectures.js';
import type { Settings } from '../../inventory/settings.js';
import { listWords } from '../../model/words.js';
import { compareVersions, withoutV } from '../../model/version.js';

/** Most tables are looked up whether or not the cluster uses the component. These are not. */
const ONLY_WHEN: Readonly<Record<string, (settings: Settings) => boolean>> = {
  etcd_binary_checksums: (settings) =>
    !surely(settings.first('etcd_kubeadm_enabled'), isTrue) &&
    settings.read('etcd_deployment_type', hostsOf(settings, 'etcd')).some((each) => possibly(each, oneOf('host'))),
  containerd_archive_checksums: (settings) => !surely(settings.first('containerd_static_binary'), isTrue),
  containerd_static_archive_checksums: (settings) => possibly(settings.first('containerd_static_binary'), isTrue),
};

/** A variable such as `calico_ctl_version`, whose default is another version variable, follows that one's pin. */
function decidedBy({ variable }: ChecksumNeed, settings: Settings): string {
  const { templatedDefaults, versions } = settings.release;
  const [source, ...others] = templatedDefaults[variable] ?? [];
  const follows = source !== undefined && others.length === 0 && versions[source] === versions[variable];
  return follows && settings.definitions(variable).length === 0 ? source : variable;
}

function suppliedVersions(table: Value | undefined, architecture: string): string[] | undefined {
  if (!(table instanceof Map)) return undefined;
  const byArchitecture = [...table.values()].some((row) => row instanceof Map);
  const row = byArchitecture ? (table.get(architecture) ?? table.get('no_arch') ?? new Map()) : table;
  if (!(row instanceof Map) || row.has(architecture)) return undefined;
  return [...row].flatMap(([version, sum]) => (toText(sum) === '0' ? [] : withoutV(version)));
}

/** The versions that can be downloaded, oldest first; undefined where any can, or the inventory sees to it itself. */
export function versionsWithChecksum(variable: string, settings: Settings, used: boolean): string[] | undefined {
  const { release } = settings;
  const lists = release.checksumNeeds.flatMap((need) => {
    if (decidedBy(need, settings) !== variable || ONLY_WHEN[need.table]?.(settings) === false) return [];
    const isGiven = (name: string | undefined): boolean =>
      name !== undefined && settings.read(name, settings.clusterHosts).some(({ definition }) => definition);
    if (isGiven(need.via)) return [];
    const table = release.checksums[need.table];
    // A placeholder is no obstacle to a download that is switched off, and only other architectures have those.
    return (used ? architecturesOf(settings) : ['amd64' as const]).flatMap((architecture) => {
      const shipped = table?.any ?? table?.[architecture] ?? [];
      if (!isGiven(need.table)) return shipped.length > 0 ? [shipped] : [];
      const supplied = suppliedVersions(valueIfKnown(settings.first(need.table)), architecture);
      // The inventory's table takes the place of the release's, unless Ansible merges them.
      const kept = settings.draft.request.hashBehaviour === 'merge' ? shipped : [];
      return supplied ? [[...supplied, ...kept]] : [];
    });
  });
  const common = lists[0]?.filter((version) => lists.every((list) => list.includes(version)));
  return common && [...new Set(common)].sort(compareVersions);
}

/** The look-ups that depend on this version variable, with this cluster's settings. */
export function checksumNeedsOf(variable: string, settings: Settings): ChecksumNeed[] {
  return settings.release.checksumNeeds.filter(
    (need) => decidedBy(need, settings) === variable && ONLY_WHEN[need.table]?.(settings) !== false,
  );
}

/** What an inventory sets to supply the checksums of a version that the release does not list. */
export function checksumVariable(variable: string, settings: Settings): string | undefined {
  const names = [...new Set(checksumNeedsOf(variable, settings).map(({ via, table }) => via ?? table))];
  return names.length > 0 ? listWords(names, names.length) : undefined;
}

/** The inventory's checksums for one version of a component. One that is looked up in a table follows the version. */
export function fixedChecksums(variable: string, settings: Settings): string[] {
  const names = settings.release.checksumNeeds.flatMap((need) =>
    need.via !== undefined && settings.isSet(need.via) && decidedBy(need, settings) === variable ? need.via : [],
  );
  const isFixed = ({ definition, reads }: Reading): boolean =>
    definition !== undefined && !reads.some((name) => /_version$|_checksums$/.test(name));
  return [...new Set(names)].filter((name) => settings.read(name, settings.clusterHosts).some(isFixed));
}
