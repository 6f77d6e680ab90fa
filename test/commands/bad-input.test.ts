import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Files } from '../support/files.js';
import { KPLAN, kplan, kplanJson } from '../support/kplan.js';
import { clusterFiles, configPinning, HOSTS, stops, VARS } from '../support/planning.js';
import { findProgram } from '../support/programs.js';
import { scratch, scratchRepository } from '../support/scratch.js';

const HOSTS_FILE = 'inventory/prod/hosts.ini';
const CLEAN = { ...clusterFiles('kube_version: 1.33.4\n'), ...configPinning({ prod: 'v2.29.0' }) };
const SMALL_HEAP = { env: { NODE_OPTIONS: '--max-old-space-size=400' } };
const chain = (length: number, line: (index: number) => string) =>
  Array.from({ length }, (_, index) => line(index)).join('\n');

function expectRefusal(folder: string, file: string, cause: RegExp) {
  const before = readdirSync(folder);
  const { status, stdout, stderr } = kplan(folder, ['apply'], SMALL_HEAP);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(file);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n +at |fault in kplan|hunter2/);
  expect(readdirSync(folder)).toEqual(before);
}

test.each<[string, string, string | Buffer, RegExp]>([
  ['broken YAML', VARS, 'a: [1\npassword: "hunter2\n', /:\d+ is not valid YAML/],
  ['a tab as indentation', VARS, 'a:\n\tb: hunter2\n', /:2 is not valid YAML: Tabs/],
  ['a no-break space', VARS, 'a: 1\nkube_version:\u00A01.33.4\nb: 2\n', /:2 .*no-break space/],
  ['a template without quotes', VARS, 'kube_version: {{ k8s }}\n', /needs quotes/],
  ['no space after the colon', VARS, 'kube_version:1.33.4\n', /space after the colon/],
  [
    'conflict markers in YAML',
    VARS,
    '<<<<<<< HEAD\nkube_version: 1.33.4\n=======\nkube_version: 1.33.5\n>>>>>>> b\n',
    /:1 holds a merge-conflict/,
  ],
  ['conflict markers in INI', HOSTS_FILE, `${HOSTS}<<<<<<< HEAD\n`, /merge-conflict/],
  ['a binary file', VARS, Buffer.from([0x7f, 0x45, 0, 1, 2]), /binary/],
  ['a float for a version', VARS, 'kube_version: 1.30\n', /"1\.30".*the number 1\.3\./],
  ['latest', VARS, 'kube_version: latest\n', /"latest", which is not a Kubernetes version/],
  [
    'a comment in an INI value',
    HOSTS_FILE,
    `${HOSTS.replace('w1', 'w1 kube_version="1.33.4 # pinned"')}`,
    /not a Kubernetes version/,
  ],
  ['an open quote', HOSTS_FILE, `${HOSTS}[x]\nh password="hunter2\n`, /quote is not closed/],
  ['a cycle of groups', HOSTS_FILE, `${HOSTS}[kube_node:children]\nk8s_cluster\n`, /cycle/],
  [
    'a cycle of variables',
    VARS,
    'kube_version: "{{ a }}"\na: "{{ kube_version }}"\n',
    /cycle \(kube_version -> a -> kube_version\)/,
  ],

  ['a damaged record', '.kplan-state.yaml', 'version: 1\nclusters: [\n', /damaged/],
  ['too much YAML', VARS, `a: ${'x'.repeat(9 << 20)}\n`, /limit/],
  ['too many items', VARS, `a: [${'1,'.repeat(200_000)}]`, /list items/],
  ['too many variables', VARS, chain(25_000, (n) => `a${n}: 1`), /variables/],
  ['deep brackets', VARS, `a: ${'['.repeat(50_000)}\n`, /nested/],
  ['deep indentation', VARS, chain(1500, (index) => `${' '.repeat(index)}a:`), /nested/],
  [
    'aliases that multiply',
    VARS,
    `a0: &a0 [x]\n${chain(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`)}`,
    /aliases/,
  ],
  ['too many hosts', HOSTS_FILE, `${HOSTS}[x]\nw[0:9999]-[0:9999]\n`, /hosts/],
  [
    'text that doubles',
    VARS,
    `kube_version: "{{ a0 }}"\n${chain(60, (n) => `a${n}: "{{ a${n + 1} }}{{ a${n + 1} }}"`)}\na60: x`,
    /limit/,
  ],
  [
    'lists that double',
    VARS,
    `kube_version: "{{ a0 }}"\n${chain(60, (n) => `a${n}: ["{{ a${n + 1} }}", "{{ a${n + 1} }}"]`)}\na60: x`,
    /limit/,
  ],
  [
    'a long chain of variables',
    VARS,
    `kube_version: "{{ a0 }}"\n${chain(5000, (n) => `a${n}: "{{ a${n + 1} }}"`)}`,
    /limit/,
  ],
])('%s is exit 2, with the file and the cause', (_, file, content, cause) => {
  expectRefusal(scratch({ ...CLEAN, [file]: content }), file, cause);
});

test.each([
  ['all.yml', 'all.yml'],
  ['all', '.'],
])('a loop of links at %s is exit 2', (name, target) => {
  const folder = scratch(CLEAN);
  symlinkSync(target, join(folder, 'inventory/prod/group_vars', name));
  expectRefusal(folder, 'inventory/prod/group_vars/all', /loop|holds it/);
});

test.skipIf(process.getuid?.() === 0 && !findProgram('setpriv'))(
  'an unreadable file is exit 2, and an unreadable home folder is not',
  () => {
    const [folder, home] = [scratch(CLEAN), scratch()];
    // Root reads any file, unless it gives up the right to.
    const asUser = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
    const [program, ...args] = [...asUser, process.execPath, KPLAN, 'path'];
    const run = () =>
      spawnSync(program!, args, {
        cwd: folder,
        env: { PATH: process.env.PATH, HOME: home, KPLAN_DATA_DIR: folder },
        encoding: 'utf8',
      });
    chmodSync(home, 0);
    const withClosedHome = run();
    chmodSync(home, 0o700);
    expect([withClosedHome.status, withClosedHome.stderr]).toEqual([0, '']);
    chmodSync(join(folder, VARS), 0);
    expect(run()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${VARS} cannot be read: permission is denied`),
    });
  },
);

test('a missing git is exit 2 in a git repository', () => {
  const { status, stderr } = kplan(scratchRepository(CLEAN), ['path'], { env: { PATH: '/nonexistent' } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/git/)]);
});

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each<[string, Files, string[]]>([
  ['CRLF', { [VARS]: 'kube_version: 1.33.4\r\n', [HOSTS_FILE]: HOSTS.replaceAll('\n', '\r\n') }, []],
  ['CR alone', { [VARS]: '# old\rkube_version: 1.33.4\r', [HOSTS_FILE]: HOSTS.replaceAll('\n', '\r') }, []],
  ['a BOM before YAML', { [VARS]: '\uFEFFkube_version: 1.33.4\n' }, []],
  [
    'tabs, spaces and quotes',
    { [VARS]: '"kube_version" :\t\'1.33.4\'  \n', [HOSTS_FILE]: HOSTS.replaceAll('\nw', '\n\t w') },
    [],
  ],
  ['a Latin-1 comment in INI', { [HOSTS_FILE]: Buffer.from(`# café\n${HOSTS}`, 'latin1') }, []],
  ['an upper-case V', { [VARS]: 'kube_version: V1.33.4\n' }, []],
  ['a BOM before INI', { [HOSTS_FILE]: `\uFEFF${HOSTS}` }, ['ansible-misreads-file']],
  ['UTF-16 hosts', { [HOSTS_FILE]: utf16(HOSTS) }, ['ansible-misreads-file']],
  ['UTF-16 variables', { [VARS]: utf16('kube_version: 1.33.4\r\n') }, ['ansible-misreads-file']],
])('%s gives the plan of a clean file', (_, files, blockers) => {
  const { json } = kplanJson(scratch({ ...CLEAN, ...files }), ['path']);
  expect([json.from.kubeVersion, ...stops(json), json.summary.nodeDrains]).toEqual([
    '1.33.4',
    'v2.30.0 1.34.3',
    'v2.31.0 1.35.4',
    6,
  ]);
  expect(json.findings.filter(({ severity }: any) => severity === 'blocker').map(({ code }: any) => code)).toEqual(
    blockers,
  );
});
