import { mergeReports, type Report } from '../../findings/finding.js';
import { ClusterInventory } from '../../inventory/cluster-inventory.js';
import type { Settings } from '../../inventory/settings.js';
import type { Cluster } from '../../repository/cluster.js';
import { hostsToFillIn, sharedWithOld } from '../../workspace/addresses.js';
import type { Change } from './change.js';

/** Holds a cluster that a change reaches against the one that it replaces, and against those that replace it. */
export async function reviewRebuilds({ head }: Change, cluster: Cluster, own: Settings): Promise<Report> {
  const others = head.clusters.filter(({ name, replaces }) => name === cluster.replaces || replaces === cluster.name);
  const reports: Partial<Report>[] = [];
  for (const other of others) {
    const view = await head.revision.view(other);
    const release = view.release ?? own.release;
    const pair = [
      { name: cluster.name, settings: own },
      { name: other.name, settings: new ClusterInventory(own.knowledge, view).at(release, release.defaultKubeVersion) },
    ] as const;
    reports.push(other.name === cluster.replaces ? sharedWithOld(pair[0], pair[1]) : sharedWithOld(pair[1], pair[0]));
  }
  return mergeReports([...reports, { findings: cluster.replaces === undefined ? [] : hostsToFillIn(own) }]);
}
