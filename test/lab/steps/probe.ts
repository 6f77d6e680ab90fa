import { join } from 'node:path';
import { KIT, WORK } from '../layout.js';
import { put } from '../programs.js';
import type { Lab } from '../rig/lab.js';
import { HOSTS } from './operator.js';

export interface NodeContents {
  /** The lines of each text file that Kubespray may write, by its path. */
  files: Record<string, string[]>;
  /** When each running service was started, in microseconds since the boot. */
  started: Record<string, string>;
}

const FILES = 'find /etc /usr/local/bin /var/lib/kubelet/*.* -type f -size -200k | tar --create --files-from=-';
const SERVICES = ['etcd', 'containerd', 'kubelet'];

async function readFiles(lab: Lab, node: string): Promise<NodeContents['files']> {
  const archive = join(WORK, `${node}.tar`);
  put(archive, Buffer.from(await lab.runOn(node, `set -o pipefail; ${FILES} | base64`), 'base64'));
  const reader = lab.start(['python3', join(KIT, 'steps/read_files.py'), archive], { isQuiet: true });
  return JSON.parse(await reader.succeeds()) as NodeContents['files'];
}

async function readStartTimes(lab: Lab, node: string): Promise<NodeContents['started']> {
  const command = `systemctl show --value --property=ExecMainStartTimestampMonotonic ${SERVICES.join(' ')}`;
  const times = (await lab.runOn(node, command)).trim().split(/\s+/);
  return Object.fromEntries(SERVICES.flatMap((name, at) => (times[at] === '0' ? [] : [[name, times[at]!]])));
}

/** It only reads. */
export async function probe(lab: Lab, node: string): Promise<NodeContents> {
  return { files: await readFiles(lab, node), started: await readStartTimes(lab, node) };
}

/** Saves Ansible's facts of every node, for `--facts`, and gives their folder. */
export async function gatherFacts(lab: Lab): Promise<string> {
  const folder = join(WORK, 'facts');
  await lab.start(['ansible', '-i', HOSTS, 'all', '-m', 'setup', '--tree', folder], { isQuiet: true }).succeeds();
  return folder;
}
