import { createHash } from 'node:crypto';
import { PROGRAMS } from './kubeadm-objects.js';

// What the playbook of --nodes writes, for healthy hosts unless a test says otherwise.

const GIB_IN_KB = 1024 ** 2;

export function inDays(days: number) {
  return new Date(Date.now() + (days + 0.5) * 86_400_000);
}

export const lines = {
  disk: (freeGib, sizeGib = 100) =>
    ['downloads', 'programs', 'images', 'kubelet', 'backups'].map(
      (use) => `disk ${use} ${sizeGib * GIB_IN_KB} ${Math.round(freeGib * GIB_IN_KB)} /`,
    ),
  certificate: (path, days, subject = 'CN=x') =>
    `certificate ${path} notAfter=${inDays(days).toUTCString()} subject=${subject} `,
  file: (path, text = '') => `file ${createHash('sha256').update(text).digest('hex')}  ${path}`,
  etcd: ({ size = 1e7, members = ['etcd1'], alarms = [], leader = 1 } = {}) => [
    'etcd-quota 2147483648',
    `etcd-status ${leader ? JSON.stringify([{ Status: { dbSize: size, leader } }]) : ''}`,
    `etcd-members ${JSON.stringify({ members: members.map((name) => ({ name })) })}`,
    `etcd-alarms ${JSON.stringify(alarms.length > 0 ? { alarms: alarms.map((alarm) => ({ alarm })) } : {})}`,
  ],
};

/** Of two lines that name one thing, the later counts; of `time` and etcd's, the first. So `more` stands on both sides. */
export function answer(name: string, more: string[] = [], fields = {}) {
  const usual = [
    'before 1000',
    'time 1000',
    'user 0',
    'cgroup cgroup2fs',
    'libc glibc 2.39',
    'program python3 Python 3.12.3',
    ...lines.disk(60),
    ...(name.startsWith('cp')
      ? PROGRAMS.map((program) => lines.file(`/etc/kubernetes/manifests/${program}.yaml`))
      : []),
    ...(name.startsWith('cp') ? lines.etcd() : []),
  ];
  const output = [
    ...new Set([...more, ...usual]),
    ...more.filter((line) => line.startsWith('disk')),
    'end',
    'after 1001',
  ];
  const facts = { ansible_distribution: 'Ubuntu', ansible_distribution_version: '24.04', ansible_hostname: name };
  return {
    name,
    unreachable: false,
    error: '',
    output: output.map((line) => `kplan ${line}\r\n`).join(''),
    facts,
    ...fields,
  };
}

export function answersFile(answers: object[]) {
  return JSON.stringify({ kind: 'KplanNodes', formatVersion: 1, answers });
}
