// `npm run bench [NAME...]`: each piece of work beside what it is measured against, in one run.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { packageRoot } from '../../src/model/package-root.js';
import { renderTable } from '../../src/render/table.js';
import { cluster } from '../cluster/repository.js';
import { commit, git, read, write } from '../support/files.js';
import { findProgram, KUBESPRAY_CLONE } from '../support/programs.js';
import { benchDiagnose } from './diagnose.js';
import { sampleVariables, writeFleet } from './fleet.js';
import { preflightAndParse } from './preflight.js';

const ansibleInventory = findProgram('ansible-inventory');
if (!KUBESPRAY_CLONE || !ansibleInventory) throw new Error('The benchmark needs KUBESPRAY_CLONE, and Ansible on PATH.');
const clone = KUBESPRAY_CLONE;
const scratch = mkdtempSync(join(tmpdir(), 'kplan-bench-'));
const sample = sampleVariables(clone, join(scratch, 'sample'));

function timed(cwd: string, [program, ...args]: string[], env = {}) {
  return () => {
    const started = performance.now();
    const options = { cwd, env: { ...process.env, KPLAN_DATA_DIR: join(scratch, 'data'), ...env }, maxBuffer: 1 << 30 };
    const { status, stderr } = spawnSync(program!, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr.toString()}`);
    return performance.now() - started;
  };
}

const kplan = (cwd: string, ...args: string[]) =>
  timed(cwd, [process.execPath, join(packageRoot, 'bin/kplan.js'), ...args]);
const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1]!;

/** Turn and turn about, so that a busy moment hits both. */
function compare(rounds: number, work: () => number, against: () => number) {
  const pairs = Array.from({ length: rounds }, () => [work(), against()] as const);
  return [median(pairs.map(([time]) => time)), median(pairs.map(([, time]) => time))] as const;
}

const fleets = new Map<string, string>();
function fleet(clusters: number, workers = 6) {
  const name = `${clusters}-${workers}`;
  if (!fleets.has(name)) fleets.set(name, writeFleet(join(scratch, name), sample, clusters, workers));
  return fleets.get(name)!;
}

const pathAgainstAnsible = (rounds: number, workers: number) =>
  compare(
    rounds,
    kplan(fleet(1, workers), 'path'),
    timed(fleet(1, workers), [ansibleInventory, '-i', 'inventory/c0/hosts.ini', '--list']),
  );
const schedule = (clusters: number) => kplan(fleet(clusters), 'schedule', '--start', '2027-01-11', '--json');

function review() {
  const folder = fleet(200);
  kplan(folder, 'apply', '--cluster', 'c7')();
  const times = compare(7, kplan(folder, 'review', '--base', 'main'), kplan(fleet(1), 'path'));
  git(folder, 'checkout', '.');
  git(folder, 'clean', '-fdq');
  return times;
}

/** Each worker has a `host_vars` file that sets its version. */
function ownVersions(workers: number) {
  const folder = writeFleet(join(scratch, `own-${workers}`), sample, 1, workers);
  const files = Array.from({ length: workers }, (_, at) => [
    `inventory/c0/host_vars/w${at}.yml`,
    'kube_version: v1.31.9\n',
  ]);
  commit(folder, Object.fromEntries(files));
  return kplan(folder, 'path');
}

/** The record names an inventory that a later commit has changed, so two versions of it are read. */
function changedSinceRun() {
  const folder = writeFleet(join(scratch, 'changed'), sample, 1);
  kplan(folder, 'init')();
  commit(folder);
  commit(folder, { 'inventory/c0/group_vars/kube_node.yml': 'kubelet_max_pods: 200\n' });
  return kplan(folder, 'path');
}

/** A submodule at a ref. The first call is not timed. */
function pinnedAt(ref: string) {
  const folder = writeFleet(join(scratch, `pinned-${ref}`), sample, 1);
  git(folder, 'clone', '-q', '--shared', '--no-checkout', clone, 'kubespray');
  git(join(folder, 'kubespray'), 'checkout', '-q', ref);
  write(folder, {
    '.gitmodules': '[submodule "kubespray"]\npath = kubespray\nurl = https://github.com/kubernetes-sigs/kubespray\n',
    'kplan.yaml': 'version: 1\n',
  });
  commit(folder);
  const path = kplan(folder, 'path');
  path();
  return path;
}

function applyAll(clusters: number) {
  const [folder, peak] = [fleet(clusters), join(scratch, 'peak')];
  write(scratch, {
    'peak.cjs': `process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
  });
  return () => {
    const time = timed(folder, [
      process.execPath,
      '--require',
      join(scratch, 'peak.cjs'),
      join(packageRoot, 'bin/kplan.js'),
      'apply',
      '--all',
    ])();
    console.error(
      `apply --all, ${clusters} clusters: peak memory ${Math.round(Number(read(scratch, 'peak')) / 1024)} MiB`,
    );
    git(folder, 'checkout', '.');
    git(folder, 'clean', '-fdq');
    return time;
  };
}

const againstPath = (rounds: number, work: () => number) => compare(rounds, work, kplan(fleet(1), 'path'));

function sync() {
  const oracle = [
    join(packageRoot, 'test/fixtures/ansible-oracle.py'),
    '--clone',
    clone,
    '--ansible-bin',
    dirname(ansibleInventory!),
  ];
  return compare(
    1,
    kplan(scratch, 'catalog', 'sync', '--all', '--repo', clone),
    timed(scratch, ['python3', ...oracle, 'generate', '--out', 'oracle']),
  );
}

const preflight = () => compare(5, ...preflightAndParse(join(scratch, 'preflight')));

/** Each has a data folder of its own, so that no result is used again. */
const rehearsal = (folder: string, ...wrapper: string[]) =>
  timed(folder, [...wrapper, process.execPath, join(packageRoot, 'bin/kplan.js'), 'rehearse', '--kubespray', clone], {
    KPLAN_DATA_DIR: mkdtempSync(join(scratch, 'data-')),
  })();
const rehearse = (workers: number) => () => rehearsal(fleet(1, workers));

/** The shell counts the drivers' time too. */
function cpuOfRehearsal(folder: string) {
  rehearsal(folder, 'bash', '-c', 'TIMEFORMAT="%U %S"; { time "$@" 2>&3; } 3>&2 2>"$0"', join(scratch, 'cpu'));
  const [user, system] = read(scratch, 'cpu').split(' ');
  return (Number(user) + Number(system)) * 1000;
}

function syntaxCheck() {
  const folder = join(scratch, 'v2.28.1');
  git(scratch, 'clone', '-q', '--shared', '--branch', 'v2.28.1', clone, folder);
  const inventory = join(fleet(1, 2), 'inventory/c0/hosts.ini');
  return timed(folder, ['ansible-playbook', '-i', inventory, '--syntax-check', 'upgrade-cluster.yml']);
}

/** For a command that writes. The repository is as before when it has been timed. */
function undoing(folder: string, ...args: string[]) {
  return () => {
    const time = kplan(folder, ...args)();
    git(folder, 'checkout', '.');
    git(folder, 'clean', '-fdq');
    return time;
  };
}

function recordAfter(runs: number) {
  const folder = writeFleet(join(scratch, `history-${runs}`), sample, 1);
  const state = 'tag: v2.27.1, kubeVersion: 1.31.9';
  const history = Array.from({ length: runs }, (_, at) => {
    const time = new Date(Date.UTC(2024, 0, 1, at)).toISOString().replace('.000', '');
    return `      - { at: ${time}, kind: settings, ${state}, basis: stated }\n`;
  });
  const entry = `    tag: v2.27.1\n    kubeVersion: 1.31.9\n    history:\n${history.join('')}`;
  commit(folder, { '.kplan-state.yaml': `version: 3\nclusters:\n  c0:\n${entry}` });
  return undoing(folder, 'record', '--from-tag', 'v2.28.1', '--from', '1.32.8');
}

/** A command on a snapshot of the fleet's cluster with so many workers. */
function onSnapshot(command: string, workers: number, ...args: string[]) {
  const names = ['cp0', 'cp1', 'cp2', ...Array.from({ length: workers }, (_, at) => `w${at}`)];
  const nodes = { cp: null, w1: null, w2: null, ...Object.fromEntries(names.map((name) => [name, {}])) };
  write(scratch, { [`nodes-${workers}.json`]: cluster({ nodes }) });
  return kplan(fleet(1, workers), command, '--snapshot', join(scratch, `nodes-${workers}.json`), ...args);
}

/** Each worker is a kind of its own. */
function rehearseUnlike(workers: number) {
  const folder = writeFleet(join(scratch, 'unlike'), sample, 1, workers);
  const files = Array.from({ length: workers }, (_, at) => [
    `inventory/c0/host_vars/w${at}.yml`,
    `kubelet_max_pods: ${200 + at}\n`,
  ]);
  commit(folder, Object.fromEntries(files));
  return [cpuOfRehearsal(folder), cpuOfRehearsal(fleet(1, 2))] as const;
}

function diagnose() {
  const times = benchDiagnose('-v', 3e6, 9, 9);
  return [times.diagnose.seconds * 1000, times.path.seconds * 1000] as const;
}

const exported = join(scratch, 'catalog.json');

/** Each is timed on 9 hosts against one `path`, and on 5,000 workers against `path` on those. */
const ON_ONE_CLUSTER: Record<string, (workers: number) => () => number> = {
  init: (workers) => undoing(fleet(1, workers), 'init'),
  apply: (workers) => undoing(fleet(1, workers), 'apply'),
  inspect: (workers) => kplan(fleet(1, workers), 'inspect'),
  lint: (workers) => kplan(fleet(1, workers), 'lint'),
  audit: (workers) => kplan(fleet(1, workers), 'audit'),
  rebuild: (workers) => kplan(fleet(1, workers), 'path', '--rebuild'),
  'path-markdown': (workers) => kplan(fleet(1, workers), 'path', '--format', 'markdown'),
  'path-json': (workers) => kplan(fleet(1, workers), 'path', '--json'),
  runbook: (workers) => kplan(fleet(1, workers), 'runbook'),
  'runbook-sh': (workers) => kplan(fleet(1, workers), 'runbook', '--format', 'sh', '--batch-size', '5'),
  snapshot: (workers) => onSnapshot('snapshot', workers, '--output', join(scratch, 'saved.json')),
  verify: (workers) => onSnapshot('verify', workers),
};

type Times = readonly [work: number, against: number];
type Benchmark = [name: string, against: string, goal: number, measure: () => Times | Promise<Times>];

const BENCHMARKS: Benchmark[] = [
  ['rehearse', 'ansible-playbook --syntax-check', 4.5, () => compare(1, rehearse(2), syntaxCheck())],
  ['rehearse-500', 'rehearse of 5 hosts', 3, () => compare(1, rehearse(497), rehearse(2))],
  ['rehearse-unlike', '5 hosts, in CPU time', 1.5, () => rehearseUnlike(22)],
  ['path', 'ansible-inventory --list', 0.7, () => pathAgainstAnsible(15, 6)],
  ['path-5000', 'ansible-inventory --list', 0.08, () => pathAgainstAnsible(5, 5000)],
  ['own-versions', '500 such hosts', 10, () => compare(3, ownVersions(5000), ownVersions(500))],
  ['between-tags', 'path on a tag', 1.3, () => compare(9, pinnedAt('v2.28.0~40'), pinnedAt('v2.27.1'))],
  ['changed', 'one path', 1.3, () => againstPath(15, changedSinceRun())],
  ['downloads', 'one path', 10, () => againstPath(5, kplan(fleet(1), 'downloads', '--kubespray', clone))],
  ['review', 'one path', 2, review],
  ...Object.entries(ON_ONE_CLUSTER).flatMap(([name, work]): Benchmark[] => [
    [name, 'one path', 2, () => againstPath(5, work(6))],
    [`${name}-5000`, 'path, 5,000 workers', 3, () => compare(3, work(5000), kplan(fleet(1, 5000), 'path'))],
  ]),
  ['record', 'one path', 2, () => againstPath(5, recordAfter(10))],
  ['record-10000', 'record after 1,000 runs', 10, () => compare(3, recordAfter(10_000), recordAfter(1000))],
  ['diagnose', 'one path, in CPU time', 2, diagnose],
  ['catalog-list', 'one path', 2, () => againstPath(5, kplan(scratch, 'catalog', 'list'))],
  ['catalog-show', 'one path', 2, () => againstPath(5, kplan(scratch, 'catalog', 'show', 'v2.31.0'))],
  ['catalog-export', 'one path', 2, () => againstPath(5, kplan(scratch, 'catalog', 'export', exported))],
  [
    'catalog-import',
    'one path',
    2,
    () => {
      kplan(scratch, 'catalog', 'export', exported)();
      return againstPath(5, kplan(scratch, 'catalog', 'import', exported));
    },
  ],
  ['completion', 'one path', 2, () => againstPath(5, kplan(scratch, 'completion', 'bash'))],
  ['apply-all', 'one path', 15, () => againstPath(3, applyAll(200))],
  ['schedule', 'one path', 8, () => againstPath(5, schedule(200))],
  ['status', 'one path', 8, () => againstPath(5, kplan(fleet(200), 'status'))],
  ['apply-2000', 'apply --all of 200', 10, () => compare(1, applyAll(2000), applyAll(200))],
  ['schedule-2000', 'schedule of 200', 10, () => compare(1, schedule(2000), schedule(200))],
  ['preflight', 'JSON.parse', 1.5, preflight],
  ['sync', 'ansible-oracle.py', 0.1, sync],
];

const chosen = process.argv.slice(2);
const rows = [['work', 'ms', 'against', 'ms', 'ratio', 'bar', '']];
try {
  for (const [name, against, bar, measure] of BENCHMARKS) {
    if (chosen.length > 0 && !chosen.includes(name)) continue;
    console.error(`measuring ${name}`);
    const [work, base] = await measure();
    rows.push([
      name,
      work.toFixed(0),
      against,
      base.toFixed(0),
      (work / base).toPrecision(2),
      String(bar),
      work / base <= bar ? 'holds' : 'MISSED',
    ]);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}\n${renderTable(rows)}`);
