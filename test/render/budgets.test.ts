import { describe, expect, test } from 'vitest';
import { progressLine } from '../../src/render/terminal.js';
import { commit, write } from '../support/files.js';
import { judge, run } from '../support/in-process.js';
import { requirements } from '../support/repositories.js';
import { scratchRepository } from '../support/scratch.js';

const VARIABLES = 'inventory/prod/group_vars/k8s_cluster.yml';
const VERSION = 'kube_version: v1.31.9\n';
const HOSTS = '[kube_control_plane]\ncp[1:3]\n[etcd:children]\nkube_control_plane\n[kube_node]\nw[1:4]\n';

function sevenHosts(variables = '', files = {}) {
  return scratchRepository({
    'inventory/prod/hosts.ini': HOSTS,
    [VARIABLES]: VERSION + variables,
    'requirements.yml': requirements('v2.27.1'),
    ...files,
  });
}

async function said(folder, line) {
  const { stdout, stderr } = await run(folder, line);
  return stdout + stderr;
}

test.each([
  ['path', 60],
  ['audit', 45],
  ['runbook --next', 120],
  ['review --base HEAD', 15],
])('%s prints at most %i lines, and --verbose more', async (line, budget) => {
  const folder = sevenHosts();
  if (line.startsWith('review')) write(folder, { [VARIABLES]: `${VERSION}kubelet_max_pods: 200\n` });
  const count = async (more = '') => (await said(folder, `${line} ${more}`)).trimEnd().split('\n').length;
  expect(await count()).toBeLessThanOrEqual(budget);
  expect(await count('--verbose')).toBeGreaterThan(await count());
});

describe('one cause is one finding', () => {
  test('for a pin that several checks and runs refuse', async () => {
    const folder = sevenHosts('calico_version: v3.26.4\n');
    const text = await said(folder, 'path');
    expect(text.match(/^ {2}blocker /gm)).toHaveLength(1);
    expect(text).toMatch(/^ +1 blocker, /m);
    const { findings } = await judge(folder, 'path');
    const blockers = findings.filter(({ severity }) => severity === 'blocker');
    for (const { code } of blockers) expect(text).toContain(code);
    expect((await said(folder, 'path --verbose')).match(/^ {2}blocker /gm)).toHaveLength(blockers.length);
  });

  test('but two causes on one line stay two', async () => {
    const text = await said(sevenHosts('kube_network_plugin: cilium\n'), 'path --to-tag v2.28.1');
    const { findings } = await judge(sevenHosts('kube_network_plugin: cilium\n'), 'path --to-tag v2.28.1');
    const codes = new Set(findings.flatMap(({ code, severity }) => (severity === 'info' ? [] : code)));
    expect(codes.size).toBeGreaterThan(1);
    for (const code of codes) expect(text).toMatch(new RegExp(`^  (blocker|warning)  ${code}`, 'm'));
  });
});

test('the bugs of operating systems are a few words until the system is known, and then gone', async () => {
  const folder = sevenHosts();
  const words = async () => (await said(folder, 'path')).replace(/\s+/g, ' ');
  expect(await words()).toContain('bugs of some operating systems');
  expect(await words()).not.toContain('Oracle');
  commit(folder, {
    'kplan.yaml': 'clusters:\n  - { name: prod, inventory: [inventory/prod/hosts.ini], os: Ubuntu 24.04 }\n',
  });
  expect(await words()).not.toMatch(/Oracle|operating systems/);
});

test('recovery is one command away from the checklist', async () => {
  const folder = sevenHosts();
  const checklist = await said(folder, 'runbook --next');
  expect(checklist).not.toContain('snapshot restore');
  const [, line] = /`kplan (runbook [^`]*recovery[^`]*)`/.exec(checklist)!;
  expect(await said(folder, line)).toContain('snapshot restore');
});

test('a bar stays within its line', () => {
  expect(progressLine('a\nb', { done: 1, of: 4 }, 80)).toBe('[#####               ] a b');
  expect(progressLine('x'.repeat(200), { done: 1 }, 80)).toHaveLength(79);
});
