import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Vault } from 'ansible-vault';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { packageRoot } from '../../src/model/package-root.js';
import { miniature, taggedRepository } from '../catalog/miniature.js';
import { node } from '../cluster/objects.js';
import { mirrored, stage as stageDownloads } from '../downloads/support.js';
import { ANSIBLES, release, stage as stageRehearsal } from '../rehearse/support.js';
import { freePorts, kubernetesPrograms, startControlPlane } from '../support/control-plane.js';
import { KPLAN } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { GIT_ENV, read, scratch, scratchRepository, commit, git, write } from '../support/scratch.js';

/** All that is on PATH. There is no Node. */
const BIN = mkdtempSync(join(tmpdir(), 'kplan-executable-'));
const EXECUTABLE = [join(BIN, 'kplan')];
const NPM_BUILD = [process.execPath, KPLAN];
const compared = new Set<string>();

function call([program, ...first]: string[], cwd: string, data: string, args: string[]) {
  const env = { ...GIT_ENV, PATH: BIN, HOME: data, KPLAN_DATA_DIR: data };
  const { status, stdout, stderr } = spawnSync(program, [...first, ...args], { cwd, env, encoding: 'utf8' });
  return { status, stdout, stderr };
}

/** Runs the lines in order with each build, on the same files at the same place. Returns the executable's results. */
function compare(folder: string, lines: string[]) {
  const saved = scratch();
  cpSync(folder, saved, { recursive: true });
  const [expected, actual] = [NPM_BUILD, EXECUTABLE].map((build) => {
    const data = join(saved, '.git/data');
    for (const each of [folder, data]) rmSync(each, { recursive: true, force: true });
    cpSync(saved, folder, { recursive: true });
    return lines.map((line) => {
      const { status, stdout, stderr } = call(build, folder, data, line.split(' '));
      // The two sides of a rehearsal report their progress in any order.
      const aside = stderr.split('\n').sort();
      return { line, status, aside, stdout: stdout.replace(/\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d\S*/g, 'TIME') };
    });
  });
  expect(actual).toEqual(expected);
  expect(actual.filter(({ status, stdout }) => status > 1 || stdout === '')).toEqual([]);
  for (const [first, second] of lines.map((line) => line.split(' '))) compared.add(first).add(`${first}:${second}`);
  return actual;
}

beforeAll(() => {
  execFileSync(process.execPath, ['scripts/build-executable.js', ...EXECUTABLE], { cwd: packageRoot, stdio: 'pipe' });
  symlinkSync(findProgram('git'), join(BIN, 'git'));
});

afterAll(() => rmSync(BIN, { recursive: true }));

test('the commands that read and write a repository', () => {
  const folder = scratch();
  cpSync(join(packageRoot, 'docs/example'), folder, { recursive: true });
  git(folder, 'init', '-q', '-b', 'main');
  commit(folder, { 'run.log': read(packageRoot, 'test/fixtures/lab/blocked-drain.log') });
  compare(folder, [
    '--version',
    '--help',
    'path --help',
    'completion bash',
    'path --cluster prod',
    'inspect --cluster prod --json',
    'lint --cluster prod -v --format markdown',
    'audit --cluster prod --format sarif',
    'schedule --start 2027-01-07 --format ics',
    'status --format prometheus',
    'init',
    'runbook --cluster lab --format sh',
    'apply --cluster lab',
    'runbook check ready --cluster lab',
    'review --base main --format markdown',
    'record --cluster lab --at 2026-12-01',
    'diagnose run.log --cluster lab',
    'catalog list',
    'catalog show v2.28.1',
  ]);
});

test('a vault', () => {
  const folder = scratchRepository({
    'hosts.ini': '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n',
    'group_vars/all.yml': new Vault({ password: 'made-up' }).encryptSync('kube_version: 1.32.8\n'),
    password: 'made-up',
  });
  expect(compare(folder, ['path --from-tag v2.29.1 --vault-password-file password'])[0].stdout).toContain('1.32.8');
});

test('downloads, and their check', async () => {
  const host = `127.0.0.1:${(await freePorts(1))[0]}`;
  const { folder, args } = stageDownloads(mirrored(`http://${host}`, host));
  expect(compare(folder, [`downloads ${args.join(' ')} --check`])[0].stdout).toContain('ECONNREFUSED');
});

test('a rehearsal, with the schema of a manifest', () => {
  const manifest = {
    'roles/work/templates/pod.yml.j2': 'apiVersion: v1\nkind: Pod\nspec: {hostNetwork: "{{ motd }}"}\n',
  };
  const after = release('1.45.1', [{ template: { src: 'pod.yml.j2', dest: '/etc/kubernetes/pod.yml' } }], manifest);
  const { folder, args } = stageRehearsal(release('1.44.1', []), after);
  expect(compare(folder, [`${args.join(' ')} --ansible ${ANSIBLES[0]}`])[0].stdout).toContain('hostNetwork');
});

test('with only git and an imported file, it plans to a tag that it does not ship', () => {
  const upstream = taggedRepository({ 'v2.32.0': miniature('1.36.4') });
  const outside = scratchRepository();
  compare(outside, [`catalog sync --repo ${upstream}`, 'catalog export carried.json', 'catalog import carried.json']);
  const [inside, data] = [scratch({ 'carried.json': read(outside, 'carried.json') }), scratch()];
  const end = () => JSON.parse(call(EXECUTABLE, inside, data, ['path', '--from-tag', 'v2.31.0', '--json']).stdout).to;
  expect(end().tag).toBe('v2.31.0');
  expect(call(EXECUTABLE, inside, data, ['catalog', 'import', 'carried.json']).status).toBe(0);
  expect(end()).toEqual({ tag: 'v2.32.0', kubeVersion: '1.36.4' });
});

test('the commands that ask a cluster', async () => {
  const plane = await startControlPlane();
  onTestFinished(plane.stop);
  symlinkSync(join(kubernetesPrograms(), 'kubectl'), join(BIN, 'kubectl'));
  const version = JSON.parse(await plane.kubectl(['get', '--raw', '/version'])).gitVersion.slice(1);
  await plane.create([node('a', { version })]);
  const folder = scratchRepository();
  write(folder, { '.gitignore': '*.json\n' });
  const flags = `--from-tag v2.27.1 --kubeconfig ${plane.kubeconfigOf('admin')}`;
  compare(folder, [`preflight ${flags}`, `verify ${flags}`, `snapshot ${flags} --output saved.json --json`]);
});

test('no command was left out', () => {
  expect(Object.keys(COMMANDS).filter((id) => !compared.has(id))).toEqual([]);
});
