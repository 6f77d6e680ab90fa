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

const HOSTS = `cp1 ip=192.0.2.11\nw1 ip=192.0.2.21\n[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n`;

/** Without `from`, only that tag is rehearsed. */
export function rehearse({
  from,
  tag,
  variables,
  sample,
  flags = [],
  committed,
  files,
}: {
  from?: string;
  tag: string;
  variables: string;
  sample?: true;
  flags?: string[];
  /** The files without `variables` are committed. */
  committed?: true;
  files?: Files;
}) {
  const folder = (committed ? scratchRepository : scratch)({ 'hosts.ini': HOSTS, ...files });
  if (sample) {
    const input = execFileSync('git', ['-C', KUBESPRAY_CLONE, 'archive', `${tag}:inventory/sample`, 'group_vars']);
    execFileSync('tar', ['-x', '-C', folder], { input });
  }
  write(folder, { [`group_vars/${sample ? 'k8s_cluster/zz' : 'all'}.yml`]: variables });
  chmodSync(folder, 0o755);
  const run = ['--from-tag', from ?? tag, '--to-tag', tag, ...(from ? [] : ['--no-diff']), ...flags];
  const command = [process.execPath, KPLAN, 'rehearse', '--json', '-i', 'hosts.ini', '--kubespray', KUBESPRAY_CLONE];
  const collections = tag < 'v2.25' ? OLD_COLLECTIONS : COLLECTIONS;
  const { stdout } = spawnSync(SANDBOX, [scratch(), ...command, ...run], {
    cwd: folder,
    env: { ...process.env, ANSIBLE_COLLECTIONS_PATH: collections },
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const result = JSON.parse(stdout);
  expect(result.notChecked?.filter(({ affectsVerdict }) => affectsVerdict) ?? result).toEqual([]);
  // The plan's own blockers would hide whether the playbook showed it.
  return { ...result, folder, own: result.findings.filter(({ code }) => code.startsWith('rehearsal-')) };
}
