import { execFileSync, spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BOTH_ENGINES } from '../rehearse/support.js';
import { freePorts } from '../support/control-plane.js';
import { read, write } from '../support/files.js';
import { kplan, kplanJson } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { cluster, repository, RUN } from './repository.js';

// Real Ansible asks this machine, whose "Kubernetes folder" is a scratch one. w2 is a closed port on loopback.

async function staged(ansible) {
  const node = scratch({ 'kubelet-config.yaml': 'password: hunter2\n', 'ssl/.keep': '' });
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3 -subj /CN=kubernetes';
  execFileSync('openssl', `${request} -keyout ssl/ca.key -out ssl/ca.crt`.split(' '), { cwd: node, stdio: 'pipe' });
  write(node, {
    'admin.conf': `    client-certificate-data: ${btoa(read(node, 'ssl/ca.crt'))}\n    client-key-data: hunter2\n`,
  });
  const [port] = await freePorts(1);
  const local = 'ansible_connection=local ansible_python_interpreter';
  const hosts = `[kube_control_plane]\ncp ${local}="{{ ansible_playbook_python }}"\n[etcd]\ncp\n[kube_node]\nw1 ${local}=/no/python\nw2 ansible_host=127.0.0.1 ansible_port=${port}\n`;
  const cwd = repository({
    variables: `kube_config_dir: ${node}\nansible_user: ops\nansible_remote_tmp: ${scratch()}\n`,
    files: { 'inventory/prod/hosts.ini': hosts, 'now.json': cluster() },
  });
  return { cwd, node, env: { PATH: `${ansible}${delimiter}${process.env.PATH}`, HOME: scratch() } };
}

const summary = ({ findings }) =>
  findings
    .filter(({ code }) => /^(?:host|certificate)-/.test(code))
    .map(({ code }) => code)
    .sort();
const EXPECTED = ['certificate-expires', 'certificate-expires', 'host-cannot-run-tasks', 'host-unreachable'];

describe.skipIf(process.getuid?.() !== 0).each(BOTH_ENGINES)('with %s', (ansible) => {
  test('--nodes stores dates and checksums, no content, and what went wrong', async () => {
    const { cwd, node, env } = await staged(ansible);
    const { json } = kplanJson(
      cwd,
      ['snapshot', '--nodes', '--snapshot', 'now.json', '-o', 'saved.json', '--', '--forks', '3'],
      { env },
    );
    expect(json.counts.hosts).toBe(2);
    const saved = read(cwd, 'saved.json');
    expect(saved).not.toMatch(/hunter2|PRIVATE|ca\.key/);
    expect(JSON.parse(saved).hosts[0]).toMatchObject({
      facts: { ansible_distribution: expect.any(String) },
      certificates: [{ path: join(node, 'ssl/ca.crt'), subject: 'CN=kubernetes' }, { path: join(node, 'admin.conf') }],
      files: { [join(node, 'kubelet-config.yaml')]: expect.stringMatching(/^[\da-f]{16}$/) },
    });
    expect(summary(kplanJson(cwd, ['preflight', ...RUN, '--snapshot', 'saved.json']).json)).toEqual(EXPECTED);
  });

  test('the printed playbook gives the same, run as its heading says', async () => {
    const { cwd, env } = await staged(ansible);
    write(cwd, { 'nodes.yml': kplan(cwd, ['snapshot', '--format', 'playbook']).stdout });
    const args = ['-i', 'inventory/prod/hosts.ini', 'nodes.yml', '-e', `kplan_answers=${cwd}/nodes.json`];
    expect(spawnSync('ansible-playbook', args, { cwd, env: { ...process.env, ...env }, input: '' }).status).toBe(0);
    expect(
      summary(kplanJson(cwd, ['preflight', ...RUN, '--snapshot', 'now.json', '--snapshot', 'nodes.json']).json),
    ).toEqual(EXPECTED);
  });
});

test('arguments for Ansible need --nodes, and a wait needs the live cluster', () => {
  const cwd = repository({ files: { 'now.json': cluster() } });
  for (const args of [
    ['snapshot', '--snapshot', 'now.json', '--', '-K'],
    ['verify', '--snapshot', 'now.json', '--wait', '1m'],
    ['verify', '--wait', 'long'],
  ])
    expect(kplanJson(cwd, args).json.error.code).toBe('usage');
});
