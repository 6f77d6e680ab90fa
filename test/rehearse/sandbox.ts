import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { type Files, write } from '../support/files.js';
import { KPLAN } from '../support/kplan.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { scratch, scratchRepository } from '../support/scratch.js';

// These load Kubespray's real playbooks, so they run only in a sandbox: `KPLAN_SANDBOX FOLDER COMMAND...` must run the
// command with no network, and let it write only that folder.
export const SANDBOX = process.env.KPLAN_SANDBOX;
/** Up to v2.24 the playbooks use `ipaddr` by its short name, which only the collections of Ansible 8 resolve. */
const [COLLECTIONS, OLD_COLLECTIONS] = [process.env.KPLAN_COLLECTIONS, process.env.KPLAN_OLD_COLLECTIONS];

export const HOSTS = `cp1 ip=192.0.2.11\nw1 ip=192.0.2.21\n[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n`;

/** The `group_vars` of a release's sample inventory. */
export function sampleOf(tag: string): Files {
  const git = (...args: string[]) => execFileSync('git', ['-C', KUBESPRAY_CLONE, ...args], { encoding: 'utf8' });
  const paths = git('ls-tree', '-r', '--name-only', `${tag}:inventory/sample`, 'group_vars').trim().split('\n');
  return Object.fromEntries(paths.map((path) => [path, git('show', `${tag}:inventory/sample/${path}`)]));
}

interface Case {
  /** Without it, only `tag` is rehearsed. */
  from?: string;
  tag: string;
  variables?: string;
  sample?: true;
  flags?: string[];
  /** The files without `variables` are committed. */
  committed?: true;
  files?: Files;
  /** In place of all else: a repository with a record, whose last run is repeated. */
  inRepository?: string;
}

function stage({ tag, variables, sample, committed, files }: Case) {
  const folder = (committed ? scratchRepository : scratch)({ 'hosts.ini': HOSTS, ...files });
  write(folder, { ...(sample && sampleOf(tag)), [`group_vars/${sample ? 'k8s_cluster/zz' : 'all'}.yml`]: variables });
  return folder;
}

export function rehearse(given: Case) {
  const { from, tag, flags = [], inRepository } = given;
  const folder = inRepository ?? stage(given);
  chmodSync(folder, 0o755);
  const run = inRepository
    ? ['--to-tag', tag]
    : ['--from-tag', from ?? tag, '--to-tag', tag, ...(from ? [] : ['--no-diff']), ...flags];
  const command = [process.execPath, KPLAN, 'rehearse', '--json', '-i', 'hosts.ini', '--kubespray', KUBESPRAY_CLONE];
  const collections = tag < 'v2.25' ? OLD_COLLECTIONS : COLLECTIONS;
  const { stdout } = spawnSync(SANDBOX, [scratch(), ...command, ...run], {
    cwd: folder,
    env: { ...process.env, ANSIBLE_COLLECTIONS_PATH: collections },
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const result = JSON.parse(stdout);
  expect(
    result.notChecked?.flatMap(({ affectsVerdict, message }) => (affectsVerdict ? message : [])).join() ?? stdout,
  ).toBe('');
  // The plan's own blockers would hide whether the playbook showed it.
  return { ...result, folder, own: result.findings.filter(({ code }) => code.startsWith('rehearsal-')) };
}
