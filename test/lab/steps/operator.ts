import { join } from 'node:path';
import { INVENTORY, KUBESPRAY } from '../layout.js';
import type { Lab } from '../rig/lab.js';
import type { Process } from '../rig/process.js';

// What an operator types, apart from kplan.

export const HOSTS = join(INVENTORY, 'hosts.ini');

export async function commit(lab: Lab, message: string): Promise<void> {
  await lab.run('git', 'add', '--all');
  await lab.run('git', '-c', 'user.name=lab', '-c', 'user.email=lab@example.test', 'commit', '-qm', message);
}

export async function checkOutKubespray(lab: Lab, tag: string): Promise<void> {
  await lab.run('git', '-C', KUBESPRAY, 'checkout', '--quiet', tag);
}

export function startPlaybook(lab: Lab, playbook: string, ...args: string[]): Process {
  return lab.start(['ansible-playbook', '-i', HOSTS, '--become', '-v', playbook, ...args], { cwd: KUBESPRAY });
}
