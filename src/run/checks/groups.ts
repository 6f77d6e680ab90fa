import { RENAMED_GROUPS } from '../../ansible/membership.js';
import { isUnknown, oneOf, possibly } from '../../ansible/reading.js';
import { isTrue } from '../../ansible/value.js';
import { finding, type Finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { needsNewGroupNames } from '../../inventory/legacy-groups.js';
import { unknownValue } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import type { CheckResult } from './check.js';

/** The groups that the plays of a release address must have hosts. Old group names have a fix of their own. */
function incompleteGroup(settings: Settings): Finding[] {
  const { release, variables } = settings;
  if (needsNewGroupNames(settings)) return [];
  const spelled = (group: string): string =>
    release.grouping === 'none' ? ([...RENAMED_GROUPS].find(([, now]) => now === group)?.[0] ?? group) : group;
  const lacking = ['kube_control_plane', 'k8s_cluster'].filter((group) => {
    const members = variables.groups.get(spelled(group)) ?? [];
    return members.length === 0 || variables.outside(settings.hosts(group), members).length > 0;
  });
  return lacking.slice(0, 1).map((group) =>
    finding('group-missing', {
      subject: group,
      message: `The plays of ${release.tag} address the group ${spelled(group)}, which is empty or lacks some of the nodes.`,
      remedy: `Add the group ${spelled(group)} to the hosts file, with ${group === 'k8s_cluster' ? 'the control-plane and worker groups as its children' : 'the control-plane nodes'}.`,
    }),
  );
}

function etcdMembers({ before, after }: Transition): Finding[] {
  const count = after.hosts('etcd').length;
  const byKubeadm =
    possibly(after.first('etcd_deployment_type'), oneOf('kubeadm')) ||
    possibly(after.first('etcd_kubeadm_enabled'), isTrue);
  if (count === 0 && !byKubeadm) {
    const message = 'The group etcd is empty, and kubeadm does not manage etcd, so Kubespray stops.';
    return [
      finding('group-missing', {
        subject: 'etcd',
        message,
        remedy: "Add the group etcd to the hosts file, with the cluster's etcd members.",
      }),
    ];
  }
  if (count === 0 || count % 2 === 1 || possibly(after.first('ignore_assert_errors'), isTrue)) return [];
  // A cluster that already runs with such a group has a way past the assertion that its inventory does not show.
  const severity = before.hosts('etcd').length === count ? 'warning' : 'blocker';
  const message = `The group etcd has ${count} hosts, and Kubespray stops on an even number.`;
  return [
    finding('etcd-members-even', {
      severity,
      message,
      remedy: 'Add or remove a member, or set ignore_assert_errors while you do.',
    }),
  ];
}

export function checkGroups(transition: Transition): CheckResult {
  const { after } = transition;
  if (!after.hasHosts) return {};
  const file = after.draft.hostsFiles.find(({ statements }) => statements.length > 0)?.file;
  const count = after.hosts('etcd').length;
  const excuses = (
    count === 0 ? ['etcd_deployment_type', 'etcd_kubeadm_enabled'] : count % 2 === 0 ? ['ignore_assert_errors'] : []
  ).map((name) => after.first(name));
  return {
    findings: [...incompleteGroup(after), ...etcdMembers(transition)].map((each) => ({
      ...each,
      file,
    })),
    notChecked: excuses.filter(isUnknown).map((reading) => unknownValue(reading, true)),
  };
}
