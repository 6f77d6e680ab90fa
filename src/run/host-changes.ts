import { type Finding, finding } from '../findings/finding.js';
import type { Transition } from '../hazards/transition.js';
import type { Settings } from '../inventory/settings.js';
import { listWords } from '../model/words.js';

export interface HostChanges {
  added: readonly string[];
  removed: readonly string[];
  /** The playbook that adds them. */
  playbook: 'cluster' | 'scale';
}

export function hostChanges(before: Settings, after: Settings): HostChanges {
  const lacking = (from: Settings, other: Settings): readonly string[] =>
    from.hasHosts && other.hasHosts ? from.variables.outside(from.clusterHosts, other.clusterHosts) : [];
  const added = lacking(after, before);
  const leads = (host: string): boolean =>
    ['kube_control_plane', 'etcd'].some((group) => after.hosts(group).includes(host));
  return { added, removed: lacking(before, after), playbook: added.some(leads) ? 'cluster' : 'scale' };
}

/** upgrade-cluster.yml neither adds a node nor removes one. */
export function hostsChanged({ before, after }: Transition): Finding[] {
  const { added, removed, playbook } = hostChanges(before, after);
  const about = (hosts: readonly string[], subject: string, remedy: string): Finding[] =>
    hosts.length > 0
      ? [
          finding('hosts-changed', {
            subject,
            message: `The inventory has ${subject} ${listWords(hosts)} since the last run, which upgrade-cluster.yml does not do.`,
            remedy,
          }),
        ]
      : [];
  return [
    ...about(
      added,
      'added',
      `Run ${playbook}.yml first, with the release and the version that the cluster runs, and note it with \`kplan record\`.`,
    ),
    ...about(
      removed,
      'removed',
      'Run remove-node.yml with an inventory that still has the host, unless that was done, and note it with `kplan record`.',
    ),
  ];
}
