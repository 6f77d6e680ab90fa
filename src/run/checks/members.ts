import { type Finding, finding } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { LEADING } from '../../inventory/changes.js';
import { placeOf } from '../../inventory/readings.js';
import type { Settings } from '../../inventory/settings.js';
import { listWords, plural } from '../../model/words.js';
import { isIn, movedAddress } from '../host-changes.js';
import type { CheckResult } from './check.js';

const ONE_AT_A_TIME =
  'Replace one at a time, each in its own pull requests: append the new host and run cluster.yml, run remove-node.yml for the old one, then take that out of the inventory. Note each with `kplan record`.';

function lostMembers(group: (typeof LEADING)[number], before: Settings, after: Settings): Finding | undefined {
  const [was, now] = [before.hosts(group), after.hosts(group)];
  const gone = before.variables.outside(was, now);
  const kept = was.length - gone.length;
  if (group === 'kube_control_plane' && kept === 0) {
    const message = `No control-plane node is kept (${listWords(gone)} go), so nothing holds the cluster's certificate authority.`;
    return finding('control-plane-lost', { message, remedy: ONE_AT_A_TIME });
  }
  // Of two members one may go: remove-node.yml takes it out of etcd first.
  if (group === 'etcd' && (kept === 0 || (gone.length > 1 && kept <= was.length / 2))) {
    const message = `${listWords(gone)} leave etcd at once. ${kept} of ${plural(was.length, 'member')} would be left, which is no quorum.`;
    return finding('etcd-quorum-lost', { message, remedy: ONE_AT_A_TIME });
  }
  const [first = '', next = ''] = [was[0], now[0]];
  if (first === next || (isIn(after, group, first) && isIn(before, group, next))) return undefined;
  const isNew = !isIn(before, group, next);
  return finding('first-member-replaced', {
    subject: group,
    message: isNew
      ? `${next} is new in ${group} and comes first, so the playbook would take it for the host that has the cluster.`
      : `${first} is the first of ${group}, which Kubespray cannot remove.`,
    remedy: `${isNew ? 'Append a new host to the end of the group. To replace the first, m' : 'M'}ove ${first} down the list and run upgrade-cluster.yml; then run remove-node.yml for it, take it out of the inventory, and point the cluster-info ConfigMap at a node that stays. Give each step its own pull request, and note it with \`kplan record\`.`,
  });
}

/** What Kubespray's docs/operations/nodes.md does not let one run do. */
export function checkMembers({ before, after }: Transition): CheckResult {
  if (!before.hasHosts || !after.hasHosts || before.draft === after.draft) return {};
  // Where no group is left, the groups' own check says so.
  const groups = LEADING.filter((group) => before.hosts(group).length > 0 && after.hosts(group).length > 0);
  const members = new Set(groups.flatMap((group) => before.variables.among(before.hosts(group), after.hosts(group))));
  const moved = [...members].flatMap((host) => {
    const address = movedAddress(before, after, host);
    if (!address) return [];
    return finding('member-address-changed', {
      ...placeOf(after.variables.readFor(host, address.isStated ? 'ip' : 'ansible_host')),
      severity: address.isStated ? 'blocker' : 'warning',
      subject: host,
      message: `${host} moves ${address.text}${address.isStated ? '' : ", if that is its own address and not only Ansible's way to it"}. Its certificates and its place in etcd name the old one, and a run changes neither.`,
      remedy: `Treat it as a new machine. ${ONE_AT_A_TIME}`,
    });
  });
  const lost = groups.flatMap((group) => lostMembers(group, before, after) ?? []);
  const worst = lost.filter(({ code }) => code !== 'first-member-replaced');
  return {
    findings: [...(worst.length > 0 ? worst : lost.slice(0, 1)), ...moved].map((each) => ({
      file: after.draft.hostsFiles[0]?.file,
      ...each,
    })),
  };
}
