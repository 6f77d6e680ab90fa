import { describe, expect, test } from 'vitest';
import { limitTo } from '../../src/inventory/limited-run.js';
import { etcdArguments } from '../../src/features/runbook/etcd-snapshot.js';
import { readPlaybook } from '../../src/workspace/playbooks.js';
import { read, write } from '../support/files.js';
import { kplanJson } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { scratch } from '../support/scratch.js';
import { playLocally, writeProgram } from './real-ansible.js';
import { cluster, config } from './rehearsal.js';

const tell = { debug: { msg: 'batch {{ ansible_play_batch | to_json | b64encode }}' }, run_once: true };

/** The hosts and serial of the two plays that drain. */
const DRAINING_PLAYS = JSON.stringify([
  { hosts: 'kube_control_plane', serial: 1, gather_facts: false, tasks: [tell] },
  {
    hosts: 'kube_node:calico_rr:!kube_control_plane',
    serial: "{{ serial | default('20%') }}",
    gather_facts: false,
    tasks: [tell],
  },
]);

const batchesIn = (output) => [...output.matchAll(/"batch (.*)"/g)].map(([, text]) => JSON.parse(atob(text)));

describe.skipIf(!findProgram('ansible-playbook'))('with real Ansible', () => {
  test.each([
    [4, []],
    [11, []],
    [7, ['--serial', '50%']],
    [50, ['--serial', '58%']],
    [8, ['--serial', '3']],
    [9, ['--batch-size', '5', '--serial', '40%']],
  ])('the batches of %i workers with %j are the same', async (count, args) => {
    const hosts = `[kube_control_plane]\ncp2\ncp1\n[etcd]\ncp1\nw2\n[kube_node]\nw[2:${count}]\ncp1\nw1\n[calico_rr]\nrr\n`;
    const cwd = scratch({ 'c/hosts.ini': hosts, 'c/group_vars/all.yml': 'serial: 1', 'plays.yml': DRAINING_PLAYS });
    const { json } = kplanJson(cwd, ['runbook', '-i', 'c/hosts.ini', '--from-tag', 'v2.30.0', ...args]);
    const steps = json.runs[0].execute.filter(({ batches }) => batches);
    expect(steps).toHaveLength(args.includes('--batch-size') ? 3 : 1);
    for (const { commands, batches } of steps) {
      const own = commands[0].slice(0, -1).split('upgrade-cluster.yml')[1].split(' ').slice(1);
      expect(batchesIn((await playLocally(cwd, ['-i', 'c/hosts.ini', 'plays.yml', ...own])).output)).toEqual(batches);
    }
  });

  test('a limit takes exactly its hosts, whatever their names', async () => {
    const odd = ['a,b', 'a b', 'w*', '!w1', '&w', '~w', '@w', '-w', 'fd00::1', 'é', "it's"];
    const cwd = scratch({ ...cluster([...odd, 'a', 'b', 'w1', 'a b2']), ...config(), 'plays.yml': DRAINING_PLAYS });
    for (const hosts of [odd, ['a b'], ['w*']]) {
      const args = ['-i', 'inventory/c/hosts.yaml', 'plays.yml', '-e', 'serial=100%', '--limit', limitTo(hosts)];
      expect(batchesIn((await playLocally(cwd, args)).output)).toEqual([hosts]);
    }
  });

  test.each([
    [
      'host',
      '[etcd]\ne1\ne2\n',
      '/etc/ssl/etcd/ssl/ca.pem --cert=/etc/ssl/etcd/ssl/admin-e1.pem --key=/etc/ssl/etcd/ssl/admin-e1-key.pem',
    ],
    [
      'kubeadm',
      '[kube-master]\nm1 kube_config_dir=/k\n',
      '/k/ssl/etcd/ca.crt --cert=/k/ssl/etcd/server.crt --key=/k/ssl/etcd/server.key',
    ],
    [
      'kubeadm',
      '[kube_control_plane]\nm1 kube_cert_dir=/c\n',
      '/c/etcd/ca.crt --cert=/c/etcd/server.crt --key=/c/etcd/server.key',
    ],
  ])('the etcd snapshot for %s is taken once, with its certificates', async (type, hosts, certificates) => {
    const cwd = scratch({ 'hosts.ini': hosts, 'play.yml': readPlaybook('etcd-snapshot.yml') });
    writeProgram(cwd, 'etcdctl', `echo "$ETCDCTL_API $*" >> ${cwd}/calls`);
    const args = [
      '-i',
      'hosts.ini',
      'play.yml',
      '-e',
      `bin_dir=${cwd} etcd_backup_prefix=${cwd}`,
      ...etcdArguments(type),
    ];
    const { status, output } = await playLocally(cwd, args);
    expect(status, output).toBe(0);
    expect(read(cwd, 'calls').replace(/\d{8}-\d{6}/, 'TIME')).toBe(
      ['member list', `snapshot save ${cwd}/kplan/etcd-TIME.db`]
        .map((words) => `3 --endpoints=https://127.0.0.1:2379 --cacert=${certificates} ${words}\n`)
        .join(''),
    );
    write(cwd, { 'hosts.ini': '[etcd]\n[kube_control_plane]\n[other]\nx\n' });
    expect((await playLocally(cwd, args)).status).not.toBe(0);
  });
});
