import { spawnSync } from 'node:child_process';
import { existsSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ALL, fatal, HALF_WAY, recap, upgrade, WORKERS } from '../diagnose/logs.js';
import { commit, git, read, write } from '../support/files.js';
import { FIXTURES, kplan, kplanJson } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { requirements } from '../support/repositories.js';
import { scratch, scratchRepository } from '../support/scratch.js';
import { cluster, config, rehearse, TWO_RUNS, VARIABLES } from './rehearsal.js';

const ONE_RUN = ['--to-tag', 'v2.29.1'];
const FIRST_FOLDER = '.kplan-runbook/c/v2.28.1-1.32.8-to-v2.29.1-1.33.7';
const PREPARE = ['check start', 'apply'];
const ETCD = ['--format etcd-playbook', 'etcd-snapshot.yml'];
const START = ['check ready', 'python3', 'pip', 'snapshot', 'preflight', ...ETCD];
const RESUME = ['check ready', 'python3', 'pip', 'check cordons', 'preflight', ...ETCD];
const TRAFFIC = ['--format traffic-playbook', 'traffic.yml'];
const END = [...TRAFFIC, 'verify'];
const WHOLE_RUN = [...PREPARE, ...START, 'upgrade-cluster.yml', ...END];

function setUp(args = TWO_RUNS, files = { ...cluster(), ...config() }, version?) {
  const repository = scratchRepository(files);
  const rehearsal = rehearse(repository, version);
  rehearsal.writeScript(args);
  return { repository, ...rehearsal };
}

function expectDone(result) {
  expect(result.status, result.output).toBe(0);
  return result;
}

const standing = (repository) => kplanJson(repository, ['path', '--patch']).json;

test('runs two runs in order, with the right arguments, and then nothing more', () => {
  const { repository, run, upgrades } = setUp([...TWO_RUNS, '--serial', '2', '--', '-u', 'ops', '--private-key=id']);
  const { order, calls } = expectDone(run());

  expect(order).toEqual([...WHOLE_RUN, ...WHOLE_RUN]);
  expect(upgrades()).toEqual(['v2.29.1 1.33.7', 'v2.30.0 1.34.3']);
  const clone = `${repository}/.kplan-runbook/c/kubespray`;
  const inventory = ['-i', `${repository}/inventory/c/hosts.yaml`, '--become'];
  const own = ['-u', 'ops', `--private-key=${repository}/id`];
  expect(calls[4].args).toEqual(['install', '-r', `${clone}/requirements.txt`]);
  expect(calls[8].args).toEqual([...inventory, `${repository}/${FIRST_FOLDER}/etcd-snapshot.yml`, ...own]);
  expect(calls[9]).toMatchObject({ cwd: clone, args: [...inventory, 'upgrade-cluster.yml', ...own, '-e', 'serial=2'] });
  for (const { args } of calls.slice(13).filter(({ program, args }) => program === 'kplan' && args[1] !== '--format')) {
    expect(args.join(' ')).toContain('--cluster c --from-tag v2.29.1 --from 1.33.7 --to-tag v2.30.0 --to 1.34.3');
  }
  expect(read(repository, VARIABLES)).toContain('kube_version: 1.34.3');
  expect(standing(repository)).toMatchObject({ from: { tag: 'v2.30.0' }, start: { basis: 'recorded' }, runs: [] });
  expect(read(repository, '.kplan-runbook/c/log')).toContain('Done: v2.30.0 / 1.34.3');
  expect(git(repository, 'status', '--short')).not.toContain('.kplan-runbook');
  expect(expectDone(run()).order).toEqual([]);
});

test('resumes at the batch that failed, and not while a node is left cordoned', () => {
  const { repository, run, failOn, cordon, uncordon } = setUp([...TWO_RUNS, '--batch-size', '1']);
  const batches = ['kube_control_plane:etcd', 'w1', 'w2', 'w3'].map((limit) => `upgrade-cluster.yml ${limit}`);
  failOn('--limit w2 v2.30.0');
  const failed = run();
  expect(failed.status).toBe(1);
  expect(failed.output).toContain('FAILED: Upgrade workers, 2 of 3: w2');
  const opening = [...PREPARE, ...START, 'facts.yml'];
  const upToW2 = [...opening, ...batches.slice(0, 2), ...TRAFFIC, batches[2]];
  expect(failed.order).toEqual([...upToW2, batches[3], ...END, ...upToW2, 'diagnose']);
  const before = '.kplan-runbook/c/v2.29.1-1.33.7-to-v2.30.0-1.34.3/before.json';
  const first = read(repository, before);

  cordon('w2');
  const refused = run();
  expect(refused).toMatchObject({ status: 1, order: RESUME.slice(0, 4) });
  expect(refused.output).toContain('Left cordoned: w2');

  uncordon('w2');
  expect(expectDone(run()).order).toEqual([...RESUME, 'facts.yml', ...batches.slice(2), ...END]);
  expect(read(repository, before)).toBe(first);
  expect(standing(repository).from).toEqual({ tag: 'v2.30.0', kubeVersion: '1.34.3' });
});

test('a script that is written again goes on where the last one stopped, past a node that was cordoned all along', () => {
  const { run, failOn, cordon, writeScript } = setUp([...ONE_RUN, '--batch-size', '2']);
  cordon('w1');
  failOn('--limit w3');
  expect(run().status).toBe(1);
  writeScript([...ONE_RUN, '--batch-size', '2', '--', '-v']);
  const { order } = expectDone(run(['--yes', '--skip', 'etcd', '--skip', 'traffic']));
  expect(order).toEqual([...RESUME.slice(0, -2), 'facts.yml', 'upgrade-cluster.yml w3', 'verify']);
});

test('asks before each run, and takes no answer for no', () => {
  const { repository, run } = setUp();
  expect(run([])).toMatchObject({ status: 1, order: [] });
  expect(git(repository, 'status', '--short')).toBe('');
  expect(run([], { input: 'y\nn\n' })).toMatchObject({ status: 1, order: WHOLE_RUN });
});

test('stops at the commit point, and runs no playbook on a repository or a clone that has moved since', () => {
  const { repository, run } = setUp(ONE_RUN);
  expect(expectDone(run(['--yes', '--prepare-only'])).order).toEqual(PREPARE);
  const clone = join(repository, '.kplan-runbook/c/kubespray');
  git(clone, 'checkout', 'v2.30.0');
  expect(run()).toMatchObject({ status: 1, order: ['check ready'] });

  git(repository, 'checkout', '--', VARIABLES);
  expect(run().output).toContain('run-not-prepared');
  expect(expectDone(run(['--yes', '--again'])).order).toEqual(WHOLE_RUN);
});

test('refuses a run that the record has passed', () => {
  const { repository, run } = setUp(ONE_RUN);
  kplan(repository, ['apply', ...ONE_RUN]);
  kplan(repository, ['record']);
  const result = run();
  expect(result).toMatchObject({ status: 1, order: ['check start'] });
  expect(result.output).toContain('runbook-stale');
});

test('a pending run is only executed', () => {
  const { repository, run, writeScript, upgrades } = setUp();
  kplan(repository, ['apply', ...ONE_RUN]);
  commit(repository);
  writeScript(ONE_RUN);
  expect(expectDone(run()).order).toEqual(WHOLE_RUN.slice(2));
  expect(upgrades()).toEqual(['v2.29.1 1.33.7']);
});

test.each(['by kplan', 'by hand'])('a settings-only run that is prepared %s comes before the upgrade', (who) => {
  const variables = 'kube_version: 1.32.8\n';
  const files = { ...cluster(undefined, `${variables}kube_image_repo: k8s.gcr.io\n`), ...config() };
  const { repository, run, upgrades, writeScript } = setUp(ONE_RUN, files);
  if (who === 'by hand') write(repository, { [VARIABLES]: variables });
  writeScript(ONE_RUN);
  const { order, output } = expectDone(run());
  expect(order).toEqual([...WHOLE_RUN.slice(who === 'by hand' ? 2 : 0), ...WHOLE_RUN]);
  expect(upgrades()).toEqual(['v2.28.1 1.32.8', 'v2.29.1 1.33.7']);
  expect(output.slice(output.indexOf('+ kplan preflight'), output.indexOf('## Take an etcd'))).toMatch(/settings/);
  expect(read(repository, VARIABLES)).not.toContain('k8s.gcr.io');
  expect(standing(repository).from).toEqual({ tag: 'v2.29.1', kubeVersion: '1.33.7' });
});

test('moves a submodule, and keeps paths right inside it', () => {
  const repository = scratchRepository(cluster());
  const { run, upstream, writeScript, upgrades } = rehearse(repository);
  git(repository, '-c', 'protocol.file.allow=always', 'submodule', 'add', upstream, 'kubespray');
  git(
    repository,
    'config',
    '-f',
    '.gitmodules',
    'submodule.kubespray.url',
    'https://github.com/kubernetes-sigs/kubespray.git',
  );
  git(join(repository, 'kubespray'), 'checkout', 'v2.28.1');
  commit(repository, { 'more.yml': 'a: 1\n' });
  writeScript([...TWO_RUNS, '--', '-e', '@more.yml']);
  const { calls } = expectDone(run());
  expect(upgrades()).toEqual(['v2.29.1 1.33.7', 'v2.30.0 1.34.3']);
  expect(calls[9]).toMatchObject({
    cwd: join(repository, 'kubespray'),
    args: ['-i', '../inventory/c/hosts.yaml', '--become', 'upgrade-cluster.yml', '-e', '@../more.yml'],
  });
});

test('stops at a rehearsal that fails, before the first snapshot, unless it is skipped', () => {
  const { run, stage, upgrades } = setUp(ONE_RUN);
  write(stage, { rehearsal: '1' });
  const stopped = run();
  expect([stopped.status, stopped.order.includes('snapshot'), upgrades()]).toEqual([1, false, []]);
  expectDone(run(['--yes', '--skip', 'rehearse']));
});

test('installs a collection', () => {
  const { repository, run } = setUp(ONE_RUN, { ...cluster(), 'requirements.yml': requirements('v2.28.1') });
  const { order, calls } = expectDone(run());
  expect(order).toEqual([
    ...PREPARE,
    'python3',
    'pip',
    'ansible-galaxy',
    ...START.toSpliced(1, 0, 'python3'),
    'kubernetes_sigs.kubespray.upgrade_cluster',
    ...END,
  ]);
  expect(calls[4].args.join(' ')).toBe(
    'collection install --force -r requirements.yml -p .kplan-runbook/c/collections-v2.29.1',
  );
  expect(read(repository, 'requirements.yml')).toBe(requirements('v2.29.1'));
});

test('runs an image, and a script that is kept in the repository is no pin', () => {
  const makefile = 'shell:\n\tdocker run -it quay.io/kubespray/kubespray:v2.28.1 bash\n';
  const { repository, run, stage } = setUp(TWO_RUNS, { ...cluster(), Makefile: makefile });
  commit(repository, { 'upgrade.sh': read(stage, 'upgrade.sh') });
  const docker = expectDone(run()).calls.filter(({ program }) => program === 'docker');
  expect(docker[0].args).toEqual(['pull', 'quay.io/kubespray/kubespray:v2.29.1']);
  expect(docker.at(-2).args.join(' ')).toBe(
    `run --rm --mount type=bind,source=${repository},target=${repository} --env SSH_AUTH_SOCK=/run/ssh-agent ` +
      '--workdir /kubespray quay.io/kubespray/kubespray:v2.30.0 ' +
      `ansible-playbook -i ${repository}/inventory/c/hosts.yaml --become upgrade-cluster.yml`,
  );
  expect(read(repository, 'upgrade.sh')).toBe(read(stage, 'upgrade.sh'));
});

const ODD = ['$(touch hit)', '`touch hit`', "it's; touch hit", 'a "b" \\', 'two\nlines', '~', '*', 'é“', ''];

function oddRepository() {
  const plain = scratchRepository({ ...cluster(), ...config() });
  const repository = join(scratch(), "it's $(touch hit) here");
  renameSync(plain, repository);
  return repository;
}

test('paths and arguments stay text in the script, its dry run and the checklist', () => {
  const repository = oddRepository();
  const { run, bash, writeScript, stage } = rehearse(repository);
  const odd = ODD.flatMap((text) => ['--ssh-extra-args', text]);
  writeScript([...ONE_RUN, '--', ...odd]);
  const markdown = kplan(repository, ['runbook', ...ONE_RUN, '--', ...odd]).stdout;
  const blocks = [...markdown.matchAll(/^ {2}(`{3,})bash\n([^]*?)\n {2}\1$/gm)];
  const checklist = blocks.map(([, , text]) => text.replace(/^ {2}/gm, '')).join('\n');
  const start = git(repository, 'rev-parse', 'HEAD');
  for (const way of [() => run(), () => bash(['-ec', run(['--dry-run']).output]), () => bash(['-ec', checklist])]) {
    const { calls, order } = expectDone(way());
    expect(order.map((name) => name.replace('python3.12', 'python3'))).toEqual(WHOLE_RUN);
    expect(calls[9].args).toEqual([
      '-i',
      `${repository}/inventory/c/hosts.yaml`,
      '--become',
      'upgrade-cluster.yml',
      ...odd,
    ]);
    expect([stage, repository, calls[9].cwd].filter((folder) => existsSync(join(folder, 'hit')))).toEqual([]);
    git(repository, 'reset', '--hard', start);
    git(repository, 'clean', '-xdff');
    write(stage, { version: '1.32.8' });
  }
});

test('a dry run needs no tools, asks nothing and changes nothing', () => {
  const { repository, script, hasWorkFolder } = setUp();
  const options = { env: { PATH: '/nonexistent' }, encoding: 'utf8' } as const;
  const { status, stdout, stderr } = spawnSync(findProgram('bash'), [script, '--dry-run'], options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout.match(/^kplan verify|ansible-playbook .* upgrade-cluster.yml/gm)).toHaveLength(4);
  expect(stdout).not.toContain('[y/N]');
  expect([hasWorkFolder(), git(repository, 'status', '--short')]).toEqual([false, '']);
});

test('opens progress of format 1, and refuses a newer one', () => {
  const { repository, run } = setUp(ONE_RUN);
  expectDone(run(['--yes', '--prepare-only']));
  write(repository, { [`${FIRST_FOLDER}/progress`]: 'kplan-progress 2\n' });
  expect(run()).toMatchObject({ status: 2, order: [], output: expect.stringContaining('newer kplan') });
  write(repository, { [`${FIRST_FOLDER}/progress`]: read(FIXTURES, 'formats/runbook-progress-1.txt') });
  expect(run().order).toEqual([...START, ...END]);
});

test.skipIf(!findProgram('shellcheck')).each([
  ['a plain plan', config(), []],
  ['nothing to run', config(), ['--patch']],
  ['every option', config(), ['--batch-size=2', '--confirm', '--pause=5', '--os-upgrade', '--', ...ODD]],
  ['a collection', { 'requirements.yml': requirements('v2.28.1') }, ['--batch-size=9']],
  ['an image', { Makefile: 'a:\n\tdocker run $(REGISTRY)/kubespray:v2.28.1 bash\n' }, []],
])('ShellCheck passes the script for %s', (_, pin, args) => {
  const workers = ['w1', '$(id)', 'a b', "it's"];
  const repository = scratch({ ...cluster(workers, 'kube_version: 1.32.8\nfiles_repo: https://m.example\n'), ...pin });
  const input = kplan(repository, ['runbook', '--format', 'sh', ...args]).stdout;
  expect(input).toContain('main "$@"');
  expect(spawnSync('shellcheck', ['-'], { input, encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});

/** The stand-in prints a log once, and fails. */
function failWith(stage: string, log: string) {
  const failing = `if [[ $* == *upgrade-cluster* && -e $STAGE/log ]]; then cat "$STAGE/log"; rm "$STAGE/log"; exit 2; fi`;
  write(stage, { log, 'bin/ansible-playbook': read(stage, 'bin/ansible-playbook').replace('\n', `\n${failing}\n`) });
}

test('keeps a private log of a playbook that fails, and what diagnose then prints finishes the run', () => {
  const { repository, stage, run, bash, cordon } = setUp(ONE_RUN);
  write(stage, {
    'bin/kubectl': read(stage, 'bin/kubectl').replace('\n', '\n[[ $1 != uncordon ]] || exec rm "$STAGE/cordoned-$2"\n'),
  });
  failWith(
    stage,
    (HALF_WAY + WORKERS + upgrade('w2') + fatal('a : b', 'w2', { msg: 'odd' }) + recap(ALL, 'w2')).replace(
      '1.34.3',
      '1.33.7',
    ),
  );
  const failed = run(['--yes', '--skip', 'etcd']);
  expect([failed.status, failed.order.at(-1)]).toEqual([1, 'diagnose']);
  expect(failed.output).toContain('## w1 is done: 2 of 4 nodes');
  expect(failed.output).toContain('Stopped at "a : b" on w2');
  const log = /^# Its log is (.*)/m.exec(failed.output)![1];
  for (const file of [log, join(repository, '.kplan-runbook/c/log')]) expect(statSync(file).mode & 0o777).toBe(0o600);

  cordon('w2');
  const lines = kplanJson(repository, ['diagnose', log]).json.resume.map(({ line }) => line);
  const { order } = expectDone(bash(['-ec', lines.join('\n')]));
  expect(order).toEqual(['facts.yml', 'upgrade-cluster.yml cp1,w2,w3', ...RESUME.slice(0, -2), ...END]);
  expect(standing(repository).from).toEqual({ tag: 'v2.29.1', kubeVersion: '1.33.7' });
  expect(read(repository, '.kplan-state.yaml')).not.toContain('minutes');
});

test.each(['flock', 'ps'].filter(findProgram))(
  'with %s, only a script that is still running holds the lock',
  (program) => {
    const { repository, stage, script, bash } = setUp(ONE_RUN);
    // It starts a second script while the first runs, and then kills the first by its number.
    const second = `bash '${script}' --yes > "$STAGE/second" 2>&1; kill -9 "$(cat "$STAGE/first")"; exit 1`;
    write(stage, { 'bin/pip': `#!/usr/bin/env bash\n[[ -e $STAGE/second ]] || { ${second}; }\n` });
    const hide =
      program === 'ps' ? 'command() { [[ $2 != flock ]] && builtin command "$@"; }; export -f command; ' : '';
    const start = () => bash(['-c', `${hide}echo $$ > first; exec bash '${script}' --yes`]);
    expect(start().status).toBeNull();
    expect(read(stage, 'second')).toContain('running');
    // The number of the killed script now belongs to a process that lives.
    const lock = join(repository, '.kplan-runbook/c/lock');
    rmSync(lock, { force: true });
    symlinkSync(`${process.pid} Thu Jan  1 00:00:00 2026`, lock);
    expectDone(start());
  },
);
