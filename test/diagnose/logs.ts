import { judge } from '../support/in-process.js';
import { scratch, type Files } from '../support/scratch.js';
import { inventory, STATES } from './model.js';

// Lines as Ansible's default callback prints them. ansible.test.ts has the real one.

export const play = (name: string) => `\nPLAY [${name}] ****\n`;
export const task = (name: string) => `\nTASK [${name}] ****\n`;
export const ok = (name: string, ...hosts: string[]) =>
  task(name) + hosts.map((host) => `changed: [${host}]\n`).join('');
export const fatal = (name: string, host: string, result: object) =>
  `${task(name)}fatal: [${host}]: ${'unreachable' in result ? 'UNREACHABLE' : 'FAILED'}! => ${JSON.stringify(result)}\n`;

export function recap(hosts: string[], ...failed: string[]) {
  const row = (host: string) =>
    `${host}    : ok=9  changed=1  unreachable=0  failed=${Number(failed.includes(host))}  skipped=0\n`;
  return `\nPLAY RECAP ****\n${hosts.map(row).join('')}`;
}

export const ALL = ['cp1', 'w1', 'w2', 'w3'];
export const CONTROL_PLANE = play('Handle upgrades to control plane components first to maintain backwards compat.');
export const WORKERS = play('Finally handle worker upgrades, based on given batch size');
export const KUBEADM = 'kubernetes/control-plane : Kubeadm | Upgrade first control plane node to 1.34.3';
export const DRAIN = 'upgrade/pre-upgrade : Drain node';

export const opening = (hosts = ALL) =>
  play('Check Ansible version') +
  ok('Check', hosts[0]) +
  play('Prepare nodes for upgrade') +
  ok('download : Download', ...hosts);
export const cordon = (...hosts: string[]) =>
  ok('upgrade/pre-upgrade : See if node is in ready state', ...hosts) +
  ok('upgrade/pre-upgrade : Cordon node', ...hosts);
export const upgrade = (...hosts: string[]) =>
  cordon(...hosts) + ok(DRAIN, ...hosts) + ok('kubernetes/node : Install', ...hosts);
export const uncordon = (...hosts: string[]) => ok('upgrade/post-upgrade : Uncordon node', ...hosts);

/** Up to the end of w1's turn. */
export const HALF_WAY = [
  opening(),
  play('Install etcd'),
  ok('etcd : Restart etcd', 'cp1'),
  CONTROL_PLANE,
  upgrade('cp1'),
  ok(KUBEADM, 'cp1'),
  uncordon('cp1'),
  WORKERS,
  upgrade('w1'),
  uncordon('w1'),
].join('');

export const FINISHED = HALF_WAY + WORKERS + upgrade('w2', 'w3') + uncordon('w2', 'w3') + recap(ALL);

export async function diagnosed(log: string | Buffer, { files = inventory(), args = STATES } = {}) {
  const root = scratch({ ...files, 'run.log': log } as Files);
  const result = await judge(root, ['diagnose', 'run.log', ...args]);
  const { hosts = [], resume = [], findings = [] } = result.json;
  return {
    ...result,
    root,
    states: Object.fromEntries(hosts.map(({ name, state }) => [name, state])),
    lines: resume.map(({ line }) => line) as string[],
    causes: findings.map(({ code, severity }) => (severity === 'blocker' ? code : `${code}?`)) as string[],
  };
}
