import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeAll } from '../../src/repository/write/transaction.js';
import { commit, git, read, write } from '../support/files.js';
import { copyCase } from '../support/inventory.js';
import { FIXTURES, KPLAN, kplan, kplanJson } from '../support/kplan.js';
import { catalog, clusterFiles, codes, configPinning, galaxyPin, HOSTS, stops, VARS } from '../support/planning.js';
import { scratch, scratchRepository } from '../support/scratch.js';

const single = (vars: string, tag = 'v2.29.1') =>
  scratchRepository({ ...clusterFiles(vars), ...configPinning({ prod: tag }) });
const isClean = (folder: string) => git(folder, 'status', '--porcelain', '--ignored') === '';
const pathOf = (folder: string, ...args: string[]) => kplanJson(folder, ['path', ...args]).json;

function moveSubmodule(folder: string, tag: string) {
  git(folder, 'update-index', '--add', '--cacheinfo', `160000,${catalog.load(tag).commit},kubespray`);
}

function withSubmodule(files: Record<string, string | Buffer>, tag: string) {
  const gitmodules =
    '[submodule "kubespray"]\n\tpath = kubespray\n\turl = https://github.com/kubernetes-sigs/kubespray.git\n';
  const folder = scratchRepository({ ...files, '.gitmodules': gitmodules });
  moveSubmodule(folder, tag);
  git(folder, 'commit', '-qm', 'pin');
  execFileSync('mkdir', [join(folder, 'kubespray')]);
  return folder;
}

describe('apply and record', () => {
  test('take one run at a time, and never stack a second', () => {
    const folder = single('kube_version: "1.33.7" # pinned\r\n');
    chmodSync(join(folder, VARS), 0o640);
    const first = kplanJson(folder, ['apply']);
    expect([first.status, first.json.files]).toEqual([0, ['kplan.yaml', VARS, '.kplan-state.yaml']]);
    expect(read(folder, VARS)).toBe('kube_version: "1.34.3" # pinned\r\n');
    expect(statSync(join(folder, VARS)).mode & 0o777).toBe(0o640);
    commit(folder);

    expect(kplan(folder, ['apply']).stdout).toMatch(/Nothing to write[^]*kplan record/);
    expect(isClean(folder)).toBe(true);
    expect(stops(pathOf(folder))).toEqual(['v2.30.0 1.34.3 pending', 'v2.31.0 1.35.4']);

    expect(kplanJson(folder, ['record']).json).toMatchObject({
      changed: true,
      to: { tag: 'v2.30.0', kubeVersion: '1.34.3' },
    });
    expect(kplanJson(folder, ['record']).json.changed).toBe(false);
    expect(stops(pathOf(folder))).toEqual(['v2.31.0 1.35.4']);
  });

  test('work with no pin and outside git, from one --from-tag', () => {
    const folder = scratch(clusterFiles('kube_version: 1.33.7\n'));
    const { stdout } = kplan(folder, ['apply', '--from-tag', 'v2.29.1']);
    expect(stdout).toMatch(/^ +kplan record$/m);
    expect(kplanJson(folder, ['apply', '--from-tag', 'v2.29.1']).json.outcome).toBe('unchanged');
    expect(kplan(folder, ['record', '--from-tag', 'v2.29.1']).status).toBe(2);
    expect(kplan(folder, ['record']).status).toBe(0);
    expect(pathOf(folder).from).toEqual({ tag: 'v2.30.0', kubeVersion: '1.34.3' });
  });

  test('record sets the state outright with both flags, and drops a prepared run', () => {
    const folder = single('kube_version: 1.33.7\n');
    kplan(folder, ['apply']);
    git(folder, 'checkout', '.');
    expect(kplan(folder, ['record', '--from-tag', 'v2.29.1', '--from', 'v1.33.7']).status).toBe(0);
    expect(pathOf(folder).start).toMatchObject({ basis: 'recorded', pending: false });
  });

  test('--dry-run prints a diff that git applies, renames included, and writes nothing', () => {
    const legacy = HOSTS.replaceAll('kube_control_plane', 'kube-master')
      .replaceAll('kube_node', 'kube-node')
      .replace('k8s_cluster', 'k8s-cluster');
    const files = {
      'inventory/prod/hosts.ini': legacy,
      'inventory/prod/group_vars/k8s-cluster/a.yml': '\uFEFFkube_version: v1.30.4',
      'inventory/prod/group_vars/k8s-cluster/b.yml': 'b: 1\n',
      ...configPinning({ prod: 'v2.26.1' }),
    };
    const [patched, applied] = [scratchRepository(files), scratchRepository(files)];
    const { stdout } = kplan(patched, ['apply', '--dry-run']);
    expect(isClean(patched)).toBe(true);
    execFileSync('git', ['apply'], { cwd: patched, input: stdout });
    expect(kplan(applied, ['apply']).status).toBe(0);
    const treeOf = (folder: string) => git(folder, 'rev-parse', `${commit(folder)}^{tree}`);
    expect(treeOf(patched)).toBe(treeOf(applied));
    expect(readdirSync(join(applied, 'inventory/prod/group_vars/k8s_cluster'))).toEqual(['a.yml', 'b.yml']);
  });

  test('the diff shows no password that stands near an edit, or on its line', () => {
    const folder = scratchRepository({
      ...clusterFiles(
        'registry_password: hunter2\nkube_version: 1.33.7\n',
        HOSTS.replace('w1', 'w1 ansible_password=hunter3 kube_version=1.33.7'),
      ),
      ...configPinning({ prod: 'v2.29.1' }),
    });
    const outputs = [
      ['path', '--json'],
      ['apply', '--dry-run'],
      ['apply', '--json'],
    ].map((args) => kplan(folder, args).stdout);
    expect(outputs.join('')).not.toMatch(/hunter/);
    expect(read(folder, 'inventory/prod/hosts.ini')).toContain('w1 ansible_password=hunter3 kube_version=1.34.3');
  });
});

describe('with a submodule', () => {
  test('a half-made run keeps its target, says what is missing, and cannot be recorded', () => {
    const folder = withSubmodule(clusterFiles('kube_version: 1.33.7\n'), 'v2.29.1');
    expect(kplan(folder, ['apply']).stdout).toContain('git -C kubespray checkout v2.30.0');
    const plan = pathOf(folder);
    expect(stops(plan)[0]).toBe('v2.30.0 1.34.3 pending');
    expect(plan.findings.filter(({ severity }) => severity !== 'info')).toMatchObject([
      { code: 'run-half-made', message: expect.stringContaining('moving kubespray to v2.30.0') },
    ]);
    expect(plan.runs[0].command).toEqual({
      cwd: 'kubespray',
      argv: ['ansible-playbook', '-i', '../inventory/prod/hosts.ini', '--become', 'upgrade-cluster.yml'],
    });
    expect(kplan(folder, ['record'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('still needs moving kubespray'),
    });
    moveSubmodule(folder, 'v2.30.0');
    expect(kplan(folder, ['record']).status).toBe(0);
  });

  test('moving it to v2.18 before apply still pins Docker', () => {
    const folder = withSubmodule(clusterFiles('kube_version: v1.21.6\n'), 'v2.17.1');
    moveSubmodule(folder, 'v2.18.2');
    expect(kplan(folder, ['apply']).status).toBe(0);
    expect(kplanJson(folder, ['inspect']).json.hosts.w1).toMatchObject({
      container_manager: 'docker',
      kube_version: 'v1.21.6',
    });
  });
});

describe('clusters that share a pin', () => {
  const pair = (tag: string, a: string, b: string) =>
    scratchRepository({ ...clusterFiles(a, HOSTS, 'a'), ...clusterFiles(b, HOSTS, 'b'), ...galaxyPin(tag) });
  const varsOf = (folder: string, name: string) => read(folder, `inventory/${name}/group_vars/k8s_cluster.yml`);

  test('need --all, which holds kube_version for those not selected', () => {
    const folder = pair('v2.29.1', 'kube_version: 1.33.7\n', '');
    expect(kplan(folder, ['apply', '--cluster', 'a'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--all'),
    });
    expect(isClean(folder)).toBe(true);
    expect(kplan(folder, ['apply', '--cluster', 'a', '--all']).status).toBe(0);
    expect(varsOf(folder, 'b')).toContain('kube_version: 1.33.7');
    expect(stops(pathOf(folder, '--cluster', 'b'))[0]).toBe('v2.30.0 1.34.3 pending');
  });

  test('keep their own migrations and guards when only one has run', () => {
    const folder = pair('v2.17.1', 'kube_version: v1.21.6\n', 'kube_version: v1.21.6\n');
    expect(kplan(folder, ['apply', '--all']).status).toBe(0);
    expect(kplan(folder, ['record', '--cluster', 'a']).status).toBe(0);
    write(folder, clusterFiles('kube_version: v1.22.8\n', HOSTS, 'b'));
    commit(folder);
    expect(pathOf(folder, '--cluster', 'b').runs[0].edits).toContainEqual(
      expect.objectContaining({ variable: 'container_manager', to: 'docker' }),
    );
    expect(kplanJson(folder, ['apply', '--cluster', 'a', '--all']).json.error.code).toBe('previous-run-pending');
    expect(isClean(folder)).toBe(true);
    expect(kplan(folder, ['apply', '--all']).status).toBe(0);
    expect(read(folder, 'requirements.yml')).toContain('v2.18.2');
    expect(varsOf(folder, 'b')).toContain('container_manager: docker');
  });

  test('keep their start when the pin was moved by hand and only one is applied', () => {
    const folder = pair('v2.17.1', 'kube_version: v1.21.6\n', 'kube_version: v1.21.6\n');
    write(folder, galaxyPin('v2.18.2'));
    expect(kplanJson(folder, ['apply', '--cluster', 'a']).json.findings).toContainEqual(
      expect.objectContaining({ code: 'shared-edit', cluster: 'b' }),
    );
    commit(folder);
    const [run] = pathOf(folder, '--cluster', 'b').runs;
    expect([run.tag, run.pending, codes(run.edits)]).toEqual([
      'v2.18.2',
      true,
      expect.arrayContaining(['container-manager-default-containerd']),
    ]);
  });

  test('are not pushed through an illegal step', () => {
    const folder = pair('v2.29.1', 'kube_version: 1.33.7\n', 'kube_version: 1.30.4\n');
    const { status, json } = kplanJson(folder, ['apply', '--cluster', 'a', '--all']);
    expect([status, codes(json.clusters[1].run.findings), isClean(folder)]).toEqual([
      1,
      expect.arrayContaining(['kube-version-not-accepted']),
      true,
    ]);
  });
});

describe('clusters that share a file', () => {
  test('are both named, and the link stays a link', () => {
    const folder = copyCase('symlinked-group-vars');
    const { status, stdout } = kplan(folder, ['apply', '-i', 'prod/hosts.ini', '--from-tag', 'v2.28.1']);
    expect([status, read(folder, 'shared/k8s_cluster.yml')]).toEqual([0, 'kube_version: 1.32.8\n']);
    expect(stdout).toMatch(/pending\s+for\s+dev\s+too/);
    expect(lstatSync(join(folder, 'prod/group_vars')).isSymbolicLink()).toBe(true);
  });

  test('on their own pins move only together', () => {
    const folder = scratch({
      'inventory/a/hosts.ini': HOSTS,
      'inventory/b/hosts.ini': HOSTS,
      'shared/all.yml': 'kube_version: 1.33.7\n',
      ...configPinning({ a: 'v2.29.1', b: 'v2.29.1' }),
    });
    for (const name of ['a', 'b']) symlinkSync('../../shared', join(folder, `inventory/${name}/group_vars`));
    expect(kplan(folder, ['apply', '--cluster', 'a']).status).toBe(1);
    expect(read(folder, 'shared/all.yml')).toContain('1.33.7');
    expect(kplan(folder, ['apply', '--all']).status).toBe(0);
    expect(stops(pathOf(folder, '--cluster', 'b'))[0]).toBe('v2.30.0 1.34.3 pending');
  });
});

test('a neighbour that cannot be read is in the way only where it shares a file', () => {
  const script = { 'inventory/b/hosts.ini': '[kube_node\n' };
  const files = {
    ...clusterFiles('kube_version: 1.33.7\n', HOSTS, 'a'),
    ...script,
    ...configPinning({ a: 'v2.29.1', b: 'v2.29.1', gone: 'v2.29.1' }),
  };
  expect(kplan(scratch(files), ['apply', '--cluster', 'a']).status).toBe(0);
  const shared = scratch(files);
  symlinkSync('../a/group_vars', join(shared, 'inventory/b/group_vars'));
  expect(kplan(shared, ['apply', '--cluster', 'a'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('inventory/b/hosts.ini'),
  });
});

describe('apply writes nothing', () => {
  test('when the run has a blocker, unless that is waived', () => {
    const folder = single('kube_version: 1.33.7\nkubelet_binary_checksum: abc\n');
    expect([kplan(folder, ['apply']).status, isClean(folder)]).toEqual([1, true]);
    const { status, json } = kplanJson(folder, ['apply', '--ignore', 'kube-checksum-fixed']);
    expect(status).toBe(0);
    expect(json.clusters[0].run.findings).toContainEqual(
      expect.objectContaining({ code: 'kube-checksum-fixed', waived: true }),
    );
  });

  test.each([
    ['inline-vault-version', ['--vault-password-file', 'password'], /encrypted/],
    ['whole-file-vault', ['--vault-password-file', 'password'], /encrypted/],
    ['whole-file-vault', [], /could outrank/],
  ])('for %s %j', (name, flags, message) => {
    const folder = copyCase(name);
    write(folder, { password: 'kplan-test-only\n' });
    expect(kplan(folder, ['apply', '--from-tag', 'v2.28.1', ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
    expect(existsSync(join(folder, '.kplan-state.yaml'))).toBe(false);
  });

  test('when it would pin a default that an unread vault may set, although it goes on with a mere version', () => {
    const vault = {
      'inventory/prod/group_vars/all/vault.yml': read(
        FIXTURES,
        'inventories/whole-file-vault/group_vars/k8s_cluster/vault.yml',
      ),
    };
    const at = (tag: string, version: string) =>
      scratch({ ...clusterFiles(`kube_version: ${version}\n`), ...configPinning({ prod: tag }), ...vault });
    expect(kplan(at('v2.17.1', 'v1.21.6'), ['apply'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('container_manager'),
    });
    expect(kplan(at('v2.29.1', '1.33.7'), ['apply']).status).toBe(0);
  });

  test('when the version comes from the environment', () => {
    const folder = single("kube_version: \"{{ lookup('env', 'K8S') }}\"\n");
    expect(kplan(folder, ['apply'], { env: { K8S: '1.33.7' } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('environment'),
    });
    expect(isClean(folder)).toBe(true);
  });

  test('when there is no room for one of the files', () => {
    const folder = single(`kube_version: 1.33.7\n${'# padding\n'.repeat(2000)}`);
    const { status, stderr } = spawnSync(
      'sh',
      ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, KPLAN, 'apply'],
      { cwd: folder, encoding: 'utf8' },
    );
    expect([status, stderr, isClean(folder)]).toEqual([2, expect.stringContaining('Nothing was changed'), true]);
  });

  test('when a file changed since it was read, or a later step fails', () => {
    const folder = scratch({ a: 'one', b: 'two' });
    const change = (name: string, before: string) => ({
      path: join(folder, name),
      before: Buffer.from(before),
      after: Buffer.from('new'),
    });
    expect(() => writeAll([change('a', 'one'), change('b', 'other')], [])).toThrow('changed while');
    const fresh = { path: join(folder, 'x/y'), before: undefined, after: Buffer.from('new') };
    expect(() =>
      writeAll([change('a', 'one'), fresh], [{ from: join(folder, 'gone'), to: join(folder, 'c') }]),
    ).toThrow('Nothing was changed');
    expect([readdirSync(folder), read(folder, 'a')]).toEqual([['a', 'b'], 'one']);
  });
});

test('several applies at once lose nothing', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const folder = scratch(
    Object.assign({}, ...names.map((name) => clusterFiles('kube_version: 1.33.7\n', HOSTS, name))),
  );
  const children = names.map((name) =>
    spawn(process.execPath, [KPLAN, 'apply', '--cluster', name, '--from-tag', 'v2.29.1'], {
      cwd: folder,
      stdio: 'ignore',
    }),
  );
  expect((await Promise.all(children.map((child) => once(child, 'exit')))).map(([status]) => status)).toEqual([
    0, 0, 0, 0,
  ]);
  expect(read(folder, '.kplan-state.yaml').match(/prepared:/g)).toHaveLength(4);
});
