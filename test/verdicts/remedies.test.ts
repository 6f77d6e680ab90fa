import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseRequestedApis } from '../../src/live/apis/metric.js';
import { readSnapshotFiles, serializeSnapshot } from '../../src/live/snapshot/file.js';
import { miniature, taggedRepository } from '../catalog/miniature.js';
import { FIXTURES, kplan, kplanJson } from '../support/kplan.js';
import { findProgram } from '../support/programs.js';
import { node, pod } from '../cluster/objects.js';
import { commit, git, read, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { clusterFiles, galaxyPin, HOSTS as HOSTS_TEXT } from '../support/planning.js';
import { encrypted, HOSTS, nodesAt, outside, PASSWORD, prod, RECORD, recordOf, VARS } from '../support/prod.js';
import { scratch, scratchRepository } from '../support/scratch.js';

interface Case {
  code: string;
  line: string | (() => string);
  setUp: () => string | Promise<string>;
  /** Finds the advice in what kplan said. Flags are added to the command line, and a `kplan` command is run first. */
  advice: RegExp;
  /** What the user knows: the value of a flag that is named bare, and of TAG and VERSION. */
  value?: () => string;
  /** What the advice asks for besides. */
  also?: (folder: string) => void;
}

const [TAG, VERSION] = ['v2.29.1', '1.32.8'];
const REVIEW = 'review --base main';
const RECORD_COMMAND = /kplan record[^`\n]*/;
const password = () => outside(PASSWORD);
const plain = () => prod(TAG, VERSION);
const recorded = (tag = TAG, version = VERSION) => prod(tag, version, '', recordOf(TAG, VERSION));
const vaulted = () => prod(TAG, '', '', { [VARS]: encrypted(`kube_version: ${VERSION}\n`) });
const withVault = () => prod(TAG, VERSION, '', { 'inventory/prod/host_vars/w1.yml': encrypted('a: 1\n') });
const unpinned = () => scratchRepository(clusterFiles(`kube_version: ${VERSION}\n`));
const two = (pin = galaxyPin(TAG)) =>
  scratchRepository({
    ...clusterFiles('kube_version: 1.33.7\n'),
    ...clusterFiles('kube_version: 1.33.7\n', HOSTS_TEXT, 'lab'),
    ...pin,
  });
const seeing =
  (command: string, version = VERSION, names?: string[], objects?: object[]) =>
  () =>
    `${command} --snapshot ${outside(nodesAt(version, names, objects))}`;

function then(setUp: Case['setUp'], ...steps: (string | object | ((folder: string) => unknown))[]) {
  return async () => {
    const folder = await setUp();
    for (const step of steps) {
      if (typeof step === 'string') expect((await run(folder, step)).status, step).toBe(0);
      else if (typeof step === 'function') await step(folder);
      else write(folder, step as Record<string, string>);
    }
    return folder;
  };
}

const halfMade = then(recorded, 'apply', (folder) => git(folder, 'checkout', VARS));
const halfDone = () =>
  outside(
    nodesAt(
      '1.33.7',
      ['cp1'],
      [node('w1', { version: VERSION, spec: { unschedulable: true } }), node('w2', { version: VERSION })],
    ),
  );
const NEWER = { 'v2.32.0': miniature('1.36.1'), 'v2.33.0': miniature('1.37.1') };
const stale = 'runbook check start --from-tag v2.28.1 --from 1.32.8 --to-tag v2.29.1';

// prettier-ignore
const CASES: Case[] = [
  { code: 'no-inventory', line: 'path', setUp: scratch, advice: /--from-tag \S+ --from \S+/ },
  { code: 'several-clusters', line: 'path', setUp: two, advice: /--cluster/, value: () => 'lab' },
  { code: 'unknown-release', line: 'path', setUp: unpinned, advice: /--from-tag/, value: () => TAG },
  { code: 'unknown-release', line: 'path --cluster prod', setUp: () => two({}), advice: RECORD_COMMAND },
  { code: 'unknown-release', line: REVIEW, setUp: then(unpinned, clusterFiles('kube_version: 1.33.7\n')), advice: RECORD_COMMAND, also: (folder) => { git(folder, 'add', RECORD); git(folder, 'commit', '-m', 'record'); } },
  { code: 'unknown-version', line: 'path', setUp: vaulted, advice: /--vault-password-file/, value: password },
  { code: 'unknown-version', line: 'path', setUp: vaulted, advice: /--from\b/, value: () => VERSION },
  { code: 'cannot-edit', line: 'apply', setUp: then(withVault, recordOf(TAG, VERSION)), advice: /--vault-password-file/, value: password },
  { code: 'unknown-version', line: 'record', setUp: withVault, advice: RECORD_COMMAND },
  { code: 'unknown-version', line: REVIEW, setUp: then(plain, { [VARS]: 'kube_version: "{{ ansible_facts.v }}"\n' }), advice: /-e kube_version=VERSION/ },
  { code: 'vault-not-read', line: 'path', setUp: withVault, advice: /--vault-password-file/, value: password },
  { code: 'encrypted-inventory', line: 'path', setUp: () => prod(TAG, VERSION, '', { [HOSTS]: encrypted(HOSTS_TEXT) }), advice: /--vault-password-file/, value: password },
  { code: 'cannot-edit', line: 'apply', setUp: then(withVault, recordOf(TAG, VERSION)), advice: /--ignore vault-not-read/ },
  { code: 'cannot-edit', line: () => `apply --vault-password-file ${password()}`, setUp: vaulted, advice: /--ignore [\w-]+/ },
  { code: 'change-not-compared', line: REVIEW, setUp: then(plain, { [VARS]: `kube_version: ${VERSION}\ncluster_name: !vault |\n${encrypted('cluster.local').replace(/^/gm, '  ')}` }), advice: /--vault-password-file/, value: password },
  { code: 'usage', line: 'path --to 2.30.0', setUp: plain, advice: /--to-tag v2\.30\.0/ },
  { code: 'no-legal-plan', line: 'path --to 1.31', setUp: plain, advice: /--to-tag \S+ --to \S+/ },
  { code: 'no-legal-plan', line: 'path --to 1.39', setUp: plain, advice: /--to-tag \S+ --to \S+/ },
  { code: 'no-legal-plan', line: 'path --to 1.36', setUp: plain, advice: /--to-tag master/ },
  { code: 'no-legal-plan', line: 'path --to-tag v2.29.1', setUp: then(() => prod(TAG, '1.33.7'), 'apply'), advice: RECORD_COMMAND, also: (folder) => git(folder, 'checkout', '.') },
  { code: 'no-legal-plan', line: 'record', setUp: () => recorded('v2.31.0', '1.35.4'), advice: RECORD_COMMAND },
  { code: 'invalid-record', line: 'path', setUp: () => prod(TAG, VERSION, '', { [RECORD]: '[' }), advice: RECORD_COMMAND },
  { code: 'start-not-accepted', line: 'path', setUp: () => prod(TAG, '1.32.99'), advice: /--from\b(?!-)/, value: () => VERSION },
  { code: 'repository-behind', line: 'path', setUp: () => prod(TAG, VERSION, '', recordOf('v2.30.0', '1.33.7')), advice: RECORD_COMMAND },
  { code: 'kubespray-line-skipped', line: 'path', setUp: () => prod(TAG, VERSION, '', recordOf('v2.27.1', '1.31.9')), advice: RECORD_COMMAND },
  { code: 'run-half-made', line: 'path', setUp: halfMade, advice: /kplan apply/ },
  { code: 'run-half-made', line: REVIEW, setUp: halfMade, advice: /kplan apply/ },
  { code: 'run-half-made', line: 'record', setUp: halfMade, advice: /kplan apply/ },
  { code: 'run-half-made', line: 'record', setUp: halfMade, advice: RECORD_COMMAND },
  { code: 'run-not-prepared', line: seeing('preflight'), setUp: halfMade, advice: /kplan apply/ },
  { code: 'shared-pin', line: 'apply --cluster lab', setUp: two, advice: /--all/ },
  { code: 'previous-run-pending', line: 'apply --cluster lab --all', setUp: then(two, 'apply --all', 'record --cluster lab', commit), advice: RECORD_COMMAND },
  { code: 'runbook-stale', line: stale, setUp: recorded, advice: /kplan record[^`]*/, also: (folder) => write(folder, recordOf('v2.28.1', VERSION)) },
  { code: 'no-hosts', line: 'path --from-tag v2.29.1 --from 1.32.8', setUp: two, advice: /--cluster/, value: () => 'lab' },
  { code: 'architecture-assumed', line: 'path --cluster lab', setUp: two, advice: /--arch/, value: () => 'amd64' },
  { code: 'value-unknown', line: 'inspect', setUp: unpinned, advice: /--from-tag/, value: () => TAG },
  { code: 'context-needed', line: 'preflight --cluster lab', setUp: two, advice: /--context/, value: () => `lab --snapshot ${outside(nodesAt('1.33.7'))}` },
  { code: 'cluster-drifted', line: seeing('preflight', '1.31.9'), setUp: recorded, advice: RECORD_COMMAND },
  { code: 'run-done', line: seeing('preflight', '1.33.7'), setUp: then(plain, 'apply --to 1.33'), advice: /kplan verify --record/ },
  { code: 'run-unfinished', line: seeing('verify'), setUp: () => prod(TAG, VERSION, '', recordOf(TAG, '1.33.7')), advice: RECORD_COMMAND },
  { code: 'not-recorded', line: seeing('verify --record', '1.33.7', ['cp1']), setUp: then(plain, 'apply --to 1.33'), advice: RECORD_COMMAND },
  { code: 'not-recorded', line: seeing('verify --record'), setUp: withVault, advice: /--to-tag/, value: () => `${TAG} --to ${VERSION}` },
  { code: 'before-not-given', line: seeing('verify'), setUp: plain, advice: /--before/, value: () => outside(nodesAt(VERSION)) },
  { code: 'architecture-differs', line: seeing('preflight', VERSION, ['cp1', 'w1'], [node('w2', { version: VERSION, info: { architecture: 'arm64' } })]), setUp: plain, advice: /--arch amd64 --arch arm64/ },
  { code: 'node-left-cordoned', line: () => `preflight --snapshot ${halfDone()}`, setUp: then(plain, 'apply --to 1.33'), advice: /--before/, value: halfDone },
  { code: 'unknown-release', line: 'path --to-tag v2.32.0', setUp: plain, advice: /--kubespray/, value: () => taggedRepository(NEWER) },
  { code: 'no-merge-base', line: 'review --base other', setUp: then(plain, (folder) => git(folder, 'branch', 'other', git(folder, 'commit-tree', '-m', 'other', 'HEAD^{tree}'))), advice: /--base/, value: () => 'main' },
  { code: 'replicas-in-one-batch', line: seeing('preflight -e serial=2', VERSION, undefined, [pod('web-1', 'w1'), pod('web-2', 'w2')]), setUp: plain, advice: /--serial/, value: () => '1' },
];

test.each(CASES)('$code: $advice does not lead back to it', async ({ code, setUp, advice, value, also, ...rest }) => {
  const folder = await setUp();
  let line = typeof rest.line === 'string' ? rest.line : rest.line();
  const said = async () => {
    if (!line.startsWith('runbook check')) return (await judge(folder, line)).said.find((each) => each.code === code);
    const { stdout } = await run(folder, line);
    return stdout.includes(code) ? { message: stdout.replace(/\s+/g, ' ') } : undefined;
  };
  const first = await said();
  const text = `${first?.message}\n${first?.remedy}`;
  expect(text).toMatch(advice);
  const step = advice.exec(text)![0].replace('TAG', TAG).replace('VERSION', VERSION);
  if (step.startsWith('kplan ')) {
    if (text.includes('remove it and')) rmSync(join(folder, RECORD));
    const snapshot = step.includes('verify') ? (/ --snapshot \S+/.exec(line)?.[0] ?? '') : '';
    expect(await run(folder, step.slice('kplan '.length) + snapshot)).toMatchObject({ status: 0 });
    also?.(folder);
    // Advice to record a run, or to record it another way, is the end of that command.
    if (/^record|--record/.test(line) && step.includes('record')) return;
  } else {
    if (step.startsWith('--to-tag')) line = line.replace(/ --to \S+/, (old) => (step.includes('master') ? old : ''));
    if (step === '--base') line = 'review';
    line += ` ${step} ${value?.() ?? ''}`;
  }
  expect(await said()).toBeUndefined();
});

describe('kplan catalog sync', () => {
  test.each([
    ['an unknown tag', () => prod('v2.31.0', '1.35.4'), ['--to-tag', 'v2.32.0']],
    ['a version beyond the catalog', () => prod('v2.31.0', '1.35.4'), ['--to', '1.36']],
    ['an unknown pin', () => prod('v2.32.0', '1.36.1'), []],
    [
      'a missing line',
      () => prod('v2.31.0', '1.35.4'),
      ['--to-tag', 'v2.33.0', '--kubespray', () => taggedRepository({ 'v2.33.0': NEWER['v2.33.0'] })],
    ],
  ])('gives a plan for %s', (_, setUp, args) => {
    const [folder, env] = [setUp(), { KPLAN_DATA_DIR: scratch() }];
    const line = ['path', ...args.map((each) => (typeof each === 'string' ? each : each()))];
    expect(kplanJson(folder, line, { env }).json.error.message).toContain('`kplan catalog sync`');
    expect(kplan(folder, ['catalog', 'sync', '--repo', taggedRepository(NEWER)], { env }).status).toBe(0);
    expect(kplanJson(folder, line, { env }).json.error).toBeUndefined();
  });
});

test.skipIf(!findProgram('ansible-inventory'))(
  '--run-ansible-inventory gives a plan for an inventory script',
  async () => {
    const groups = { kube_control_plane: ['cp1'], etcd: ['cp1'], kube_node: ['w1'], k8s_cluster: ['cp1', 'w1'] };
    const folder = prod(TAG, VERSION, '', {
      [HOSTS]: `#!/bin/sh\necho '${JSON.stringify({ ...groups, _meta: { hostvars: {} } })}'\n`,
    });
    chmodSync(join(folder, HOSTS), 0o755);
    expect((await judge(folder, 'path')).json).toMatchObject({
      verdict: 'incomplete',
      notChecked: expect.arrayContaining([
        expect.objectContaining({ message: expect.stringContaining('--run-ansible-inventory') }),
      ]),
    });
    expect((await judge(folder, 'path --run-ansible-inventory')).outcome).toBe('pass');
  },
);

test('--audit-log names the callers that the metric leaves open', async () => {
  const recorded = join(FIXTURES, 'cluster/apis');
  const snapshot = await readSnapshotFiles([outside(nodesAt('1.24.6'))]);
  snapshot.requestedApis = parseRequestedApis(read(recorded, 'metrics.txt'));
  const line = `preflight --snapshot ${outside(serializeSnapshot(snapshot))}`;
  const folder = await then(() => prod('v2.20.0', 'v1.24.6'), 'apply --to 1.25')();
  const asking = ({ said }) => said.filter((each) => `${each.message} ${each.remedy}`.includes('--audit-log'));
  expect(asking(await judge(folder, line))).not.toEqual([]);
  expect(asking(await judge(folder, `${line} --audit-log ${join(recorded, 'audit.log')}`))).toEqual([]);
});
