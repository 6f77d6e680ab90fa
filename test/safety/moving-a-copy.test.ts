import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { UPSTREAM } from '../../src/catalog/refs.js';
import { movePin } from '../../src/repository/pins/move-pin.js';
import { scratchKubespray } from '../runbook/rehearsal.js';
import { commit, git, GIT_ENV, read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { catalog, knowledge } from '../support/planning.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { HOSTS } from '../support/repositories.js';
import { scratch, scratchRepository } from '../support/scratch.js';

/** Every command is run, as when they are pasted together. Upstream's address leads to a folder. */
function paste(cwd: string, upstream: string, commands: string[][]) {
  const redirect = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${upstream}.insteadOf`,
    GIT_CONFIG_VALUE_0: UPSTREAM,
  };
  const env = { ...process.env, ...GIT_ENV, ...redirect, GIT_ALLOW_PROTOCOL: 'file' };
  const results = commands.map(([program, ...args]) => spawnSync(program, args, { cwd, env, encoding: 'utf8' }));
  return {
    failed: results.some(({ status }) => status !== 0),
    output: results.map((each) => each.stdout + each.stderr).join(''),
  };
}

const SHIPPED = ['ansible.cfg', 'README.md', '.gitignore', 'inventory/sample/hosts.ini', 'roles/a/changed.yml'];
const filesWith = (text: string, paths = SHIPPED) => Object.fromEntries(paths.map((path) => [path, `${text}\n`]));
const OLD = { ...filesWith('old'), 'roles/a/same.yml': 'same\n', 'roles/dropped.yml': 'dropped\n' };

function moved(folder: string, own: Record<string, string>) {
  const upstream = scratchKubespray([]);
  git(upstream, 'tag', 'v2.27.1', commit(upstream, OLD));
  rmSync(join(upstream, 'roles/dropped.yml'));
  git(upstream, 'tag', 'v2.28.1', commit(upstream, filesWith('new', [...SHIPPED, 'roles/added.yml'])));
  const root = scratchRepository();
  write(join(root, folder), { ...OLD, ...own });
  const pin = { kind: 'vendored', folder, file: folder };
  const { commands } = movePin(pin, catalog.load('v2.28.1'), catalog.load('v2.27.1'), knowledge);
  return { ...paste(root, upstream, commands), copy: join(root, folder) };
}

describe.each(['.', 'third party/kubespray'])('a copy in %s', (folder) => {
  test("gets upstream's changes, and keeps the user's files and changes", () => {
    const own = filesWith('mine', [
      'ansible.cfg',
      'README.md',
      '.gitignore',
      'inventory/sample/hosts.ini',
      'roles/mine/x.yml',
      'roles/a/same.yml',
    ]);
    const { failed, output, copy } = moved(folder, own);
    expect(failed, output).toBe(false);
    for (const path of Object.keys(own)) expect(read(copy, path), path).toBe('mine\n');
    expect([read(copy, 'roles/a/changed.yml'), read(copy, 'roles/added.yml')]).toEqual(['new\n', 'new\n']);
    expect(['roles/dropped.yml', '.kplan-upstream'].filter((path) => existsSync(join(copy, path)))).toEqual([]);
  });

  test.each(['roles/a/changed.yml', 'roles/dropped.yml', 'roles/added.yml'])(
    'stays as it is, and names a local %s',
    (path) => {
      const { failed, output, copy } = moved(folder, { [path]: 'mine\n' });
      expect([failed, output.includes(`error: ${path}`)]).toEqual([true, true]);
      for (const [file, text] of Object.entries({ ...OLD, [path]: 'mine\n' })) expect(read(copy, file)).toBe(text);
    },
  );
});

describe.skipIf(!KUBESPRAY_CLONE)('with a clone', () => {
  test('data/kubespray.json knows every ansible.cfg that upstream has released', () => {
    const ids = git(KUBESPRAY_CLONE, 'rev-parse', ...catalog.refs.map(({ commit }) => `${commit}:ansible.cfg`)).split(
      '\n',
    );
    expect(ids.filter((id) => !knowledge.kubespray.ansibleConfigs.includes(id.slice(0, 12)))).toEqual([]);
  });

  test.each([
    ['v2.19.1', 'v2.20.0'],
    ['v2.27.1', 'v2.28.1'],
  ])('a copy of %s without its tests becomes %s, ansible.cfg included', async (from, to) => {
    const root = scratch({ 'prod/hosts.ini': HOSTS });
    mkdirSync(join(root, 'kubespray'));
    const input = execFileSync('git', ['archive', from, ':!tests', ':!docs'], {
      cwd: KUBESPRAY_CLONE,
      maxBuffer: 1 << 28,
    });
    execFileSync('tar', ['-x'], { cwd: join(root, 'kubespray'), input });
    const { json } = await judge(root, `path -i prod/hosts.ini --to-tag ${to}`);
    const { failed, output } = paste(root, KUBESPRAY_CLONE, json.runs[0].edits.at(-1).commands);
    expect(failed, output).toBe(false);
    expect((await judge(root, 'inspect -i prod/hosts.ini')).json.release).toBe(to);
    expect(read(root, 'kubespray/ansible.cfg').trim()).toBe(git(KUBESPRAY_CLONE, 'show', `${to}:ansible.cfg`));
  });

  test("apply's printed steps commit the moved copy, and leave nothing behind", async () => {
    const root = scratchRepository({ 'prod/hosts.ini': HOSTS });
    const input = execFileSync('git', ['archive', '--prefix=kubespray/', 'v2.29.1', ':!tests', ':!docs'], {
      cwd: KUBESPRAY_CLONE,
      maxBuffer: 1 << 28,
    });
    execFileSync('tar', ['-x'], { cwd: root, input });
    commit(root);
    const steps = (await run(root, 'apply')).stdout
      .match(/^ {7}(?:rm|git) .*/gm)
      .join('\n')
      .replace(/git commit$/, '$& -qm move');
    const { failed, output } = paste(root, KUBESPRAY_CLONE, [['bash', '-ec', steps]]);
    expect(failed, output).toBe(false);
    expect([git(root, 'status', '--short', '--ignored'), git(root, 'show', 'HEAD:kubespray/galaxy.yml')]).toEqual([
      '',
      expect.stringContaining('version: 2.30'),
    ]);
  });
});
