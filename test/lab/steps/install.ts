import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKSUMS_FILE } from '../build/mirror-files.js';
import { addressOf, FROM, INVENTORY, KIT, KUBESPRAY, NODES, REPOSITORY, SSH_KEY, UPSTREAM } from '../layout.js';
import { put, run, say } from '../programs.js';
import { CONTROLLER_KEY, KUBECONFIG } from '../rig/controller.js';
import { clearJournal } from '../rig/journal.js';
import type { Lab } from '../rig/lab.js';
import { waitUntilSettled } from './cluster.js';
import { commit, startPlaybook } from './operator.js';

function furnishController(): void {
  cpSync(SSH_KEY, CONTROLLER_KEY);
  cpSync(join(KIT, 'inventory'), INVENTORY, { recursive: true });
  cpSync(CHECKSUMS_FILE, join(INVENTORY, 'group_vars/all/checksums.json'));
  put(join(REPOSITORY, '.gitignore'), 'credentials\n');
  run(['git', 'clone', '--quiet', '--shared', `--branch=${FROM.tag}`, UPSTREAM, KUBESPRAY]);
}

/** Installs the cluster with Kubespray alone, and saves the state `installed`. */
export async function install(lab: Lab): Promise<void> {
  say(`installing ${FROM.tag} / ${FROM.kubeVersion} on ${NODES.join(', ')}`);
  await lab.boot(furnishController);
  // Kubespray takes apt's lists for valid if they are under a day old, even when they are empty.
  await Promise.all(NODES.map((node) => lab.runOn(node, 'apt-get update')));
  await lab.run('git', 'init', '--quiet', '--initial-branch=main');
  await commit(lab, 'Describe the cluster');
  await startPlaybook(lab, 'cluster.yml').succeeds();

  const kubeconfig = await lab.runOn('node1', 'cat /etc/kubernetes/admin.conf');
  put(KUBECONFIG, kubeconfig.replace('//127.0.0.1:', `//${addressOf('node1')}:`), 0o600);
  await waitUntilSettled(lab);
  await lab.run('kubectl', 'apply', '--filename', join(KIT, 'workload.yaml'));
  await lab.run('kubectl', 'rollout', 'status', 'deployment/web', '--timeout=900s');
  clearJournal();
  await lab.save('installed');
}
