import { finding, type Finding, notChecked, type Report, usualGap } from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import { describeBytes, listWords, plural } from '../../model/words.js';
import type { ProbedHost } from '../snapshot/snapshot.js';
import type { Examined } from './examined.js';

// What the hosts answered to `--nodes`, whatever the next run is.

export function namesOf(hosts: readonly { name: string }[]): string {
  return listWords(hosts.map(({ name }) => name));
}

export function hostFailures(hosts: readonly ProbedHost[]): Finding[] {
  const byCause = groupBy(hosts, ({ failure, facts }) => failure?.cause ?? (facts ? undefined : 'no-python'));
  return [...byCause].flatMap(([cause, group]) => {
    const said = group[0].failure?.message.replace(/\.?$/, '.');
    if (cause === 'unreachable')
      return finding('host-unreachable', {
        message: `Ansible cannot reach ${namesOf(group)}: ${said}`,
        remedy: 'The run stops at such a host. Fix or remove it, or give Ansible what it needs after --.',
      });
    if (cause === 'not-root')
      return finding('host-cannot-run-tasks', {
        message: `Ansible cannot become root on ${namesOf(group)}: ${said}`,
        remedy: 'Allow sudo, or pass `-- --ask-become-pass`.',
      });
    const pythons = listWords([...new Set(group.map(({ programs }) => programs.python3 ?? 'missing'))]);
    const message = `Ansible's modules do not run on ${namesOf(group)}, where python3 is ${pythons}: ${group[0].moduleError ?? 'no facts came back.'}`;
    const remedy = 'Install a Python that this Ansible supports, or correct ansible_python_interpreter.';
    return cause ? finding('host-cannot-run-tasks', { message, remedy, subject: 'python' }) : [];
  });
}

/** etcd's role dates new certificates from now, and kubeadm from five minutes ago. */
const SKEW_SECONDS = { warning: 10, blocker: 300 };

/** Against the middle host, so that a wrong clock on the controller accuses nobody. */
function skewedClocks(hosts: readonly ProbedHost[]): Finding[] {
  const clocks = hosts.flatMap(({ name, clock }) => (clock ? [{ name, least: clock[0], most: clock[1] }] : []));
  const votes = [...clocks, { least: 0, most: 0 }].sort((a, b) => a.least - b.least);
  const middle = clocks.length === 1 ? { least: 0, most: 0 } : votes[(votes.length - 1) >> 1]!;
  const off = clocks
    .map(({ name, least, most }) => ({
      name,
      seconds: Math.max(least - middle.most, middle.least - most),
      isAhead: least > middle.most,
    }))
    .filter(({ seconds }) => seconds >= SKEW_SECONDS.warning);
  if (off.length === 0) return [];
  return [
    finding('clock-skewed', {
      severity: off.some(({ seconds }) => seconds >= SKEW_SECONDS.blocker) ? 'blocker' : 'warning',
      message: `The clocks disagree: ${listWords(off.map(({ name, seconds, isAhead }) => `${name} is ${seconds} s ${isAhead ? 'ahead' : 'behind'}`))}. A certificate that the run issues may not be valid yet on another host.`,
      remedy: 'Fix the time service first.',
    }),
  ];
}

const NEAR_QUOTA = 0.8;

function etcdProblems({ snapshot, settings }: Examined): Finding[] {
  const members = snapshot.hosts.flatMap(({ name, etcd }) => (etcd ? [{ name, ...etcd }] : []));
  const alarms = [...new Set(members.flatMap((each) => each.alarms))];
  const full = members.filter(({ size = 0, quota }) => size > quota * NEAR_QUOTA);
  const listed = members.find((each) => each.members.length > 0)?.members;
  const expected = settings.hosts('etcd').length;
  const shrink = 'Compact and defragment it (`etcdctl defrag`), or raise etcd_quota_backend_bytes';
  return [
    alarms.length > 0 &&
      finding('etcd-unhealthy', {
        message: `etcd has raised the alarm ${listWords(alarms)}, and refuses to write.`,
        remedy: `${alarms.includes('CORRUPT') ? 'Replace the member that `etcdctl alarm list` names' : shrink}. Then run \`etcdctl alarm disarm\`.`,
        subject: 'alarm',
      }),
    alarms.length === 0 &&
      full.length > 0 &&
      finding('etcd-near-quota', {
        message: `etcd's database has ${describeBytes(full[0]!.size!)} of its quota of ${describeBytes(full[0]!.quota)} on ${namesOf(full)}. At the quota it refuses to write.`,
        remedy: `${shrink}.`,
      }),
    listed !== undefined &&
      settings.hasHosts &&
      expected > 0 &&
      listed.length !== expected &&
      finding('etcd-members-differ', {
        message: `etcd has ${plural(listed.length, 'member')} (${listWords(listed)}), and the inventory that ran has ${expected}. A member without a host still counts for the quorum.`,
        remedy: 'Remove the stray one with `etcdctl member remove`, or correct the group etcd.',
      }),
  ].filter((each) => each !== false);
}

export function judgeHosts(examined: Examined): Partial<Report> {
  const { snapshot, settings } = examined;
  const { hosts } = snapshot;
  const asked = new Set(hosts.map(({ name }) => name));
  const unasked = hosts.length > 0 && settings.hasHosts ? settings.clusterHosts.filter((host) => !asked.has(host)) : [];
  const what = 'The disks, clocks, packages, programs and certificates of';
  return {
    findings: [...hostFailures(hosts), ...skewedClocks(hosts), ...etcdProblems(examined)],
    notChecked: [
      ...(hosts.length === 0
        ? [
            usualGap(
              'nodes-not-asked',
              `${what} the hosts, and etcd's members and alarms. Pass --nodes.`,
              "the hosts and etcd's members (--nodes)",
            ),
          ]
        : []),
      ...(unasked.length > 0
        ? [notChecked('nodes-not-asked', `${what} ${listWords(unasked)}, which gave no answer to --nodes.`, true)]
        : []),
    ],
  };
}
