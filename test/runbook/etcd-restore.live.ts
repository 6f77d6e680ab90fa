import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { etcdArguments } from '../../src/features/runbook/etcd-snapshot.js';
import { readPlaybook } from '../../src/workspace/playbooks.js';
import { freePorts, kubernetesPrograms, until } from '../support/control-plane.js';
import { write } from '../support/files.js';
import { kplanJson } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { scratch } from '../support/scratch.js';
import { playLocally, writeProgram } from './real-ansible.js';

const NAMES = ['e1', 'e2', 'e3'];
const MANIFESTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((name) => `${name}.yaml`);

// Three real members on loopback. Each has a folder that stands for its host's root, and the test plays systemd and the kubelet.
test.each(['host', 'kubeadm'])("a runbook's steps bring back a %s etcd from its snapshot", async (type) => {
  const programs = kubernetesPrograms();
  const hosts = `[kube_control_plane]\n${NAMES.join('\n')}\n[etcd:children]\nkube_control_plane\n[kube_node]\nw1\n`;
  const top = scratch({
    'hosts.ini': hosts,
    'play.yml': readPlaybook('etcd-snapshot.yml'),
    'group_vars/all.yml': `etcd_deployment_type: ${type}\nbin_dir: ${programs}\n`,
  });
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=etcd -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt';
  execFileSync('openssl', request.split(' '), { cwd: top, stdio: 'pipe' });
  const [certificate, key] = ['tls.crt', 'tls.key'].map((name) => join(top, name));
  write(top, { 'etcd/.keep': '' });
  for (const name of ['ca.pem', 'ca.crt', 'admin-e1.pem', 'server.crt'])
    copyFileSync(certificate, join(top, 'etcd', name));
  for (const name of ['admin-e1-key.pem', 'server.key']) copyFileSync(key, join(top, 'etcd', name));

  const ports = await freePorts(6);
  const members = NAMES.map((name, at) => ({
    name,
    root: join(top, name),
    client: `https://127.0.0.1:${ports[at]}`,
    peer: `http://127.0.0.1:${ports[at + 3]}`,
  }));
  for (const { name, root } of members) {
    write(root, {
      ...Object.fromEntries(MANIFESTS.map((file) => [`etc/kubernetes/manifests/${file}`, ''])),
      'etc/etcd.env': `ETCD_DATA_DIR=${root}/data\nETCD_NAME=${name}\n`,
      'etc/kubernetes/manifests/etcd.yaml': `spec:\n  containers:\n  - command:\n    - etcd\n    - --data-dir=${root}/data\n    - --name=${name}\n`,
    });
  }
  const start = () =>
    members.map(({ name, root, client, peer }) => {
      const flags = {
        name,
        'data-dir': `${root}/data`,
        'listen-client-urls': client,
        'advertise-client-urls': client,
        'listen-peer-urls': peer,
        'initial-advertise-peer-urls': peer,
        'initial-cluster': members.map((each) => `${each.name}=${each.peer}`).join(),
        'cert-file': certificate,
        'key-file': key,
        'trusted-ca-file': certificate,
      };
      const child = spawn(
        join(programs, 'etcd'),
        Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
        { env: {}, stdio: 'ignore' },
      );
      onTestFinished(() => void child.kill('SIGKILL'));
      return child;
    });
  const etcdctl = ({ client }, ...args: string[]) =>
    spawnSync(
      join(programs, 'etcdctl'),
      [`--endpoints=${client}`, `--cacert=${certificate}`, `--cert=${certificate}`, `--key=${key}`, ...args],
      { env: {}, encoding: 'utf8' },
    );

  const running = start();
  await until('etcd', () => etcdctl(members[0], 'put', 'state', 'before').status === 0);
  const variables = {
    kplan_etcd_endpoint: members[0].client,
    etcd_cert_dir: `${top}/etcd`,
    kube_cert_dir: top,
    etcd_backup_prefix: top,
  };
  const saved = await playLocally(top, [
    '-i',
    'hosts.ini',
    'play.yml',
    '-e',
    JSON.stringify(variables),
    ...etcdArguments(type),
  ]);
  expect(saved.status, saved.output).toBe(0);
  expect(etcdctl(members[0], 'put', 'state', 'after').status).toBe(0);
  const ended = running.map((child) => once(child, 'exit'));
  for (const child of running) child.kill('SIGKILL');
  await Promise.all(ended);
  rmSync(join(members[2].root, 'data/member'), { recursive: true });

  for (const name of ['systemctl', 'ss']) writeProgram(top, `bin/${name}`, '');
  for (const name of 'bash sed awk grep rm rmdir mv mkdir chown date'.split(' '))
    symlinkSync(findProgram(name), join(top, 'bin', name));
  const snapshot = readdirSync(join(top, 'kplan')).find((name) => name.endsWith('.db'));
  const { recovery } = kplanJson(top, ['runbook', '-i', 'hosts.ini', '--from-tag', 'v2.30.0']).json.runs[0];
  for (const { commands } of recovery.filter(({ id }) => id.startsWith('restore-'))) {
    for (const { root } of members) {
      const env = { PATH: join(top, 'bin'), SNAPSHOT: join(top, 'kplan', snapshot) };
      const { status, stderr } = spawnSync('bash', ['-ec', commands.join('\n').replaceAll(' /etc/', ` ${root}/etc/`)], {
        env,
        encoding: 'utf8',
      });
      expect(status, stderr).toBe(0);
    }
  }

  start();
  await until('the restored etcd', () => etcdctl(members[2], 'get', 'state').status === 0);
  for (const member of members) {
    expect(etcdctl(member, 'get', 'state').stdout).toBe('state\nbefore\n');
    expect(readdirSync(join(member.root, 'etc/kubernetes/manifests'))).toEqual(['etcd.yaml', ...MANIFESTS]);
  }
  expect(etcdctl(members[1], 'member', 'list').stdout.match(/started/g)).toHaveLength(3);
  expect(readdirSync(join(members[0].root, 'data')).join()).toContain('member-before-restore');
});
