import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UPDATED_PACKAGE } from './build/mirror-packages.js';
import { NODES, WORK } from './layout.js';
import { put, waitUntil } from './programs.js';
import { taskResults } from './rig/journal.js';
import { clusterNodes, waitUntilSettled, workloadNodes } from './steps/cluster.js';
import { ask, CLONE, TARGET } from './steps/kplan.js';
import { HOSTS } from './steps/operator.js';
import { startLab } from './steps/start.js';

test("the restore that the runbook prints brings back the runbook's etcd snapshot", async () => {
  const lab = await startLab('halfway');
  await waitUntilSettled(lab);
  await lab.run('kubectl', 'create', 'configmap', 'after-the-snapshot');
  await lab.run('kubectl', 'delete', 'deployment', 'web', '--cascade=foreground');
  expect(await workloadNodes(lab)).toEqual([]);

  const snapshot = (await lab.runOn('node1', 'ls /var/backups/kplan/*.db | tail -1')).trim();
  const { runs } = await ask(lab, 'runbook', ...CLONE, ...TARGET);
  const steps = runs[0]!.recovery.filter(({ id }) => id.startsWith('restore-'));
  for (const { commands } of steps) await lab.runOn('node1', [`SNAPSHOT=${snapshot}`, ...commands].join('\n'));

  await waitUntilSettled(lab);
  expect(await lab.run('kubectl', 'get', 'configmaps', '--output=name')).toBe('configmap/kube-root-ca.crt\n');
  // A second pod shows that the controllers, the scheduler and a kubelet work on the restored data.
  await lab.run('kubectl', 'scale', 'deployment/web', '--replicas=2');
  await waitUntil('both pods are ready', async () => (await workloadNodes(lab)).length === 2);
  expect(await ask(lab, 'preflight')).toMatchObject({ verdict: 'pass', progress: 'partial' });
});

test('the OS playbook drains, updates and reboots one node at a time', async () => {
  const lab = await startLab('installed');
  const onEach = (script: string): Promise<string[]> => Promise.all(NODES.map((node) => lab.runOn(node, script)));
  const bootIds = (): Promise<string[]> => onEach('cat /proc/sys/kernel/random/boot_id');
  await onEach(`apt-get install --yes ${UPDATED_PACKAGE}=1`);
  const [before, nodes] = [await bootIds(), await clusterNodes(lab)];

  const playbook = join(WORK, 'os-update.yml');
  put(playbook, await lab.run('kplan', 'runbook', '--format', 'os-playbook'));
  await lab.run('ansible-playbook', '-i', HOSTS, '-v', playbook);

  expect(await onEach(`dpkg-query --show ${UPDATED_PACKAGE}`)).toEqual(NODES.map(() => `${UPDATED_PACKAGE}\t2\n`));
  expect((await bootIds()).filter((id) => before.includes(id))).toEqual([]);
  const steps = taskResults().filter(({ module }) => ['apt', 'reboot'].includes(module));
  expect(steps.map(({ host, module }) => `${host} ${module}`)).toEqual(
    NODES.flatMap((node) => [`${node} apt`, `${node} reboot`]),
  );
  await waitUntilSettled(lab);
  expect(await clusterNodes(lab)).toEqual(nodes);
  expect(await workloadNodes(lab)).toEqual(['node1']);
});
