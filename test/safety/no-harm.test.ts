import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commit, type Files, read } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { HOSTS as HOSTS_TEXT } from '../support/planning.js';
import { encrypted, HOSTS, prod, replace, VARS } from '../support/prod.js';
import { findProgram } from '../support/programs.js';
import { scratchRepository } from '../support/scratch.js';

const SCRIPT = '#!/bin/sh\necho done\n';
const PLUGIN = 'plugin: amazon.aws.aws_ec2\n';
const VERSION = { 'group_vars/k8s_cluster.yml': 'kube_version: 1.33.7\n' };
const atTop = (files: Files) =>
  scratchRepository({ 'kplan.yaml': 'version: 1\nkubespray: v2.29.1\n', ...VERSION, ...files });

describe('group_vars at the top of a repository', () => {
  test.each<[Files, string[], string]>([
    [{ 'tools/teardown.sh': SCRIPT }, ['$INVENTORY'], 'incomplete'],
    [
      { 'roles/web/files/key.yml': encrypted('a'), 'roles/web/files/set-hostname': SCRIPT },
      ['$INVENTORY'],
      'incomplete',
    ],
    [{ 'scripts/update-hosts.py': SCRIPT, 'secrets/tls.yml': encrypted('a') }, ['$INVENTORY'], 'incomplete'],
    [{ 'aws_ec2.yml': PLUGIN, 'up.sh': SCRIPT }, ['aws_ec2.yml'], 'incomplete'],
    [{ 'inventory.py': `${SCRIPT}# --list`, 'up.sh': SCRIPT }, ['inventory.py'], 'incomplete'],
    [{ '1-hosts': HOSTS_TEXT, '2-more': '[kube_node]\nw9\n', 'tools/up.sh': SCRIPT }, ['1-hosts', '2-more'], 'pass'],
  ])('beside %j give a plan whose command runs nothing else', async (files, sources, verdict) => {
    const folder = atTop(files);
    const { json, outcome } = await judge(folder, 'path');
    const { argv } = json.runs[0].command;
    const passed = argv.filter((_, at) => argv[at - 1] === '-i').map((path) => path.split('/').at(-1));
    expect([json.from.kubeVersion, passed, outcome]).toEqual(['1.33.7', sources, verdict]);
    expect((await run(folder, 'init')).status).toBe(0);
  });

  test.skipIf(!findProgram('ansible-inventory'))(
    '--run-ansible-inventory runs the inventory script, and no other',
    async () => {
      const groups = JSON.stringify({
        kube_control_plane: ['a'],
        etcd: ['a'],
        kube_node: ['a'],
        k8s_cluster: ['a'],
        _meta: { hostvars: {} },
      });
      const folder = atTop({ 'inventory.sh': `#!/bin/sh\necho '${groups}'`, 'tools/down.sh': '#!/bin/sh\ntouch ran' });
      for (const file of ['inventory.sh', 'tools/down.sh']) chmodSync(join(folder, file), 0o755);
      expect([(await judge(folder, 'path --run-ansible-inventory')).outcome, existsSync(join(folder, 'ran'))]).toEqual([
        'pass',
        false,
      ]);
    },
  );

  test('a runbook asks for the hosts file', async () => {
    const { stdout } = await run(atTop({ 'up.sh': SCRIPT }), 'runbook --next --format sh');
    expect(stdout).toMatch(/NEEDED_VARIABLES='INVENTORY'[^]* -i "\$INVENTORY"/);
  });
});

test('a plan with no inventory is no pass', async () => {
  expect((await judge(scratchRepository({ a: '' }), 'path --from-tag v2.29.1 --from 1.33.7')).outcome).toBe(
    'incomplete',
  );
});

test.each([
  ['', 'pass'],
  ['---\n# later\n', 'pass'],
  ['kubelet_max_pods: 200', 'fail'],
])('the file of an old group with %j', async (text, outcome) => {
  const folder = prod('v2.29.1', '1.33.7', '', { 'inventory/prod/group_vars/kube-node.yml': text });
  expect((await judge(folder, 'path')).outcome).toBe(outcome);
});

test("apply moves each use of an archive's tag, and no other program's", async () => {
  const script = (tag: string) => `FROM python:3.12
RUN wget https://git.example.test/kubespray/archive/refs/tags/v${tag}.tar.gz && \\
    tar xf /tmp/v${tag}.tar.gz && wget https://git.example.test/other/v2.29.1.tar.gz
WORKDIR /kubespray-${tag}
`;
  const folder = scratchRepository({
    Dockerfile: script('2.29.1'),
    [HOSTS]: HOSTS_TEXT,
    [VARS]: 'kube_version: 1.33.7\n',
  });
  await run(folder, 'apply');
  expect(read(folder, 'Dockerfile')).toBe(script('2.30.0'));
});

describe("a pin's checksum", () => {
  const PIN = 'runc_version: 1.2.8\n';
  const pinned = () => prod('v2.28.1', '1.32.8', `${PIN}runc_binary_checksum: sha256:${'a'.repeat(64)}`);

  test('goes with --unpin', async () => {
    const folder = pinned();
    await run(folder, 'apply --unpin runc_version');
    expect(read(folder, VARS)).not.toContain('runc');
  });

  test.each(['', 'runc_version: 1.2.9\n'])('blocks where the pin alone becomes %j', async (text) => {
    const folder = pinned();
    replace(folder, VARS, PIN, text);
    commit(folder);
    expect((await judge(folder, 'review --base main')).blockers).toEqual(['left-by-moved-version']);
  });
});

test.each([
  [true, 'v4.11.2'],
  [false, '4.11.2'],
])('the version of an add-on whose switch is %s becomes %s', async (isOn, version) => {
  const folder = prod('v2.26.0', 'v1.30.4', `ingress_nginx_enabled: ${isOn}\ningress_nginx_version: 4.11.2`);
  await run(folder, 'apply');
  expect(read(folder, VARS)).toContain(`ingress_nginx_version: ${version}`);
});
