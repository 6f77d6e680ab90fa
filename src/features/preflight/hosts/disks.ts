import { finding, type Finding } from '../../../findings/finding.js';
import { diffComponents } from '../../../inventory/components.js';
import type { Settings } from '../../../inventory/settings.js';
import type { ProbedHost } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { describeBytes, listWords } from '../../../model/words.js';

/** Below these shares of a file system, the kubelet's defaults evict pods. */
const KEPT_FREE: Record<string, number> = { kubelet: 0.1, images: 0.15 };

/** In bytes, by use. A program is downloaded to one folder and copied to another. */
function needsOf({ name, etcd }: ProbedHost, changed: readonly string[], after: Settings): Record<string, number> {
  const isIn = (group: string): boolean => after.variables.asSet(after.hosts(group)).has(name);
  const own = changed.filter((variable) => (variable === 'etcd_version' ? isIn('etcd') : isIn('k8s_cluster')));
  const total = (field: 'files' | 'images' | 'controlPlaneImages'): number =>
    own.reduce((sum, variable) => sum + (after.knowledge.nodes.megabytes[variable]?.[field] ?? 0) * 1024 ** 2, 0);
  return {
    downloads: total('files'),
    programs: total('files'),
    images: total('images') + (isIn('kube_control_plane') ? total('controlPlaneImages') : 0),
    // The etcd role copies the data folder and saves a snapshot.
    backups: 2 * (etcd?.size ?? 0),
  };
}

/** Free space against what this run brings. */
export function fullDisks(hosts: readonly ProbedHost[], before: Settings, after: Settings): Finding[] {
  const changed = [
    ...(before.kubeVersion === after.kubeVersion ? [] : ['kube_version']),
    ...diffComponents(before, after).flatMap(({ variable, from, to }) => (from === to ? [] : variable)),
  ];
  const nodes = after.variables.asSet(after.hosts('k8s_cluster'));
  const short = hosts.flatMap((host) => {
    const needs = needsOf(host, changed, after);
    return [...groupBy(Object.entries(host.disks), ([, { mount }]) => mount)].flatMap(([mount, uses]) => {
      const [[, { size, free }]] = uses;
      const need = uses.reduce((sum, [use]) => sum + (needs[use] ?? 0), 0);
      const reserve = nodes.has(host.name) ? size * Math.max(...uses.map(([use]) => KEPT_FREE[use] ?? 0)) : 0;
      const words = `${mount} on ${host.name} has ${describeBytes(free)} of ${describeBytes(size)} free${need > 0 ? `, and the run adds about ${describeBytes(need)}` : ''}`;
      return free < need + reserve ? [{ isFull: free < need, words }] : [];
    });
  });
  return [...groupBy(short, ({ isFull }) => isFull)].map(([isFull, group]) =>
    finding('disk-too-full', {
      severity: isFull ? 'blocker' : 'warning',
      message: `${isFull ? 'The run fills a disk' : "A disk falls below the kubelet's default limit for evicting pods"}: ${listWords(
        group.map(({ words }) => words),
        3,
      )}.`,
      remedy: 'Free some space: earlier downloads lie in local_release_dir, and old etcd backups in /var/backups.',
    }),
  );
}
