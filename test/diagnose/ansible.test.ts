import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { playLocally, writeProgram } from '../runbook/real-ansible.js';
import { kplanJson } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { read, scratch, write } from '../support/scratch.js';
import { BUDGET, inventory, KUBESPRAY, STATES, TOKEN } from './model.js';

// The Ansible on PATH writes the logs, and runs the commands that diagnose prints.

const PLAY = ['-i', '../inventory/c/hosts.ini', 'upgrade-cluster.yml'];
const statesOf = ({ hosts }) => Object.fromEntries(hosts.map(({ name, state }) => [name, state]));

function setUp(variables = '') {
  const root = scratch({ ...inventory(undefined, variables), ...KUBESPRAY });
  const cwd = join(root, 'kubespray');
  for (const name of ['kubectl', 'kplan']) writeProgram(root, `bin/${name}`, `echo "${name} $*" >> '${root}/calls'`);
  const env = {
    ...process.env,
    PATH: `${root}/bin${delimiter}${process.env.PATH}`,
    KUBESPRAY_DIR: cwd,
    LC_ALL: 'C.UTF-8',
    ANSIBLE_HOME: root,
    ANSIBLE_REMOTE_TMP: root,
    PYTHONUNBUFFERED: '1',
  };
  const diagnose = (log = 'run.log') => kplanJson(root, ['diagnose', log, '-i', 'inventory/c/hosts.ini', ...STATES]);
  const follow = (resume) => {
    rmSync(join(cwd, 'drains'));
    const lines = resume.map(({ line }) => line).join('\n');
    const { status, stdout, stderr } = spawnSync('bash', ['-ec', lines], {
      cwd: root,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    expect(status, stdout + stderr).toBe(0);
    write(root, { 'again.log': stdout });
    return { drains: read(cwd, 'drains').trim().split('\n'), calls: read(root, 'calls').trim().split('\n') };
  };
  return { root, cwd, env, diagnose, follow };
}

describe.skipIf(!findProgram('ansible-playbook'))('with real Ansible', { timeout: 240_000 }, () => {
  test.each([
    ['the default output', [], {}],
    ['-vvv in colour', ['-vvv'], { ANSIBLE_NOCOLOR: '0', ANSIBLE_FORCE_COLOR: '1' }],
    ['YAML in log_path', ['-v'], { ANSIBLE_CALLBACK_RESULT_FORMAT: 'yaml', ANSIBLE_LOG_PATH: '../path.log' }],
  ])('a blocked drain in %s', async (_, args, env) => {
    const { root, cwd, diagnose } = setUp();
    write(root, { 'run.log': (await playLocally(cwd, [...PLAY, '-e', 'blocked=w2', ...args], env)).output });
    for (const log of 'ANSIBLE_LOG_PATH' in env ? ['run.log', 'path.log'] : ['run.log']) {
      const { status, json, stdout } = diagnose(log);
      expect(status).toBe(1);
      expect(json.failures).toMatchObject([
        { task: 'upgrade/pre-upgrade : Drain node', hosts: ['w2'], message: `${BUDGET} --token ***` },
      ]);
      expect(statesOf(json)).toEqual({ cp1: 'done', w1: 'done', w2: 'untouched', w3: 'untouched' });
      expect(json).toMatchObject({ etcd: 'done', controlPlane: 'done', findings: [{ code: 'drain-blocked' }] });
      expect(json.hosts[0].drainSeconds !== undefined || log === 'run.log').toBe(true);
      expect(stdout).not.toContain(TOKEN);
    }
  });

  test('the commands after an undefined variable finish the run, and spare the finished worker', async () => {
    const { root, cwd, diagnose, follow } = setUp('wrong: "{{ kube_netwrok_plugin }}"\n');
    write(root, { 'run.log': (await playLocally(cwd, [...PLAY, '-e', 'broken=w2'])).output });
    const { json } = diagnose();
    expect(json.findings[0]).toMatchObject({
      code: 'variable-undefined',
      file: 'inventory/c/group_vars/all.yml',
      line: 2,
    });
    expect(json.findings[0].message).toContain('kube_network_plugin');
    expect(statesOf(json)).toEqual({ cp1: 'done', w1: 'done', w2: 'partly-upgraded', w3: 'untouched' });
    const { drains, calls } = follow(json.resume);
    expect(drains).toEqual(['cp1', 'w2', 'w3']);
    expect(calls).toEqual([
      expect.stringContaining('wait'),
      'kubectl uncordon w2',
      expect.stringMatching(/^kplan verify .*--record$/),
    ]);
    expect(diagnose('again.log')).toMatchObject({ status: 0, json: { outcome: 'finished', failures: [], resume: [] } });
  });

  test("the commands after a kill in kubeadm's task, which is then not named, wait for it and repeat the run", async () => {
    const { root, cwd, env, diagnose, follow } = setUp();
    const child = spawn('ansible-playbook', [...PLAY, '-e', 'kubeadm_takes=30'], {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    let log = '';
    child.stdout.on('data', (data) => {
      const wasThere = /Check api is up[^]*\n\}/.test(log);
      if (/Check api is up[^]*\n\}/.test((log += data)) && !wasThere) process.kill(-child.pid!, 'SIGKILL');
    });
    await once(child, 'exit');
    write(root, { 'run.log': log });
    const { status, json } = diagnose();
    expect([status, json.outcome, json.controlPlane]).toEqual([1, 'unfinished', 'unknown']);
    expect(json.hosts[0]).toMatchObject({ name: 'cp1', state: 'partly-upgraded', cordoned: true });
    expect(json.resume[0].argv.slice(0, 2)).toEqual(['ansible', 'cp1']);
    const { drains, calls } = follow(json.resume);
    expect(drains).toEqual(['cp1', 'w1', 'w2', 'w3']);
    expect(calls).toContain('kubectl uncordon cp1');
  });

  test.each([
    ['ansible-input-refused', '- name: a\n  debug: {msg: "b\n'],
    ['controller-lacks-library', '- name: a\n  no.such.module: {}\n'],
    ['assertion-failed', '- name: Stop if wrong\n  assert: {that: kube_version == "1"}\n'],
    ['cause-not-known', '- name: Quiet\n  command: "false"\n  no_log: true\n'],
  ])('%s', async (code, tasks) => {
    const { root, cwd, diagnose } = setUp();
    write(cwd, { 'roles/kubernetes/preinstall/tasks/main.yml': tasks });
    write(root, { 'run.log': (await playLocally(cwd, PLAY)).output });
    const { json } = diagnose();
    expect([json.outcome, json.failures.length, json.findings[0].code]).toEqual(['failed', 1, code]);
    expect(new Set(Object.values(statesOf(json)))).toEqual(new Set(['untouched']));
  });
});
