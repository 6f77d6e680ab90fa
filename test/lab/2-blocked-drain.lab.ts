import { expect, test } from 'vitest';
import { FROM } from './layout.js';
import { failedTasks } from './rig/journal.js';
import { clusterNodes, waitUntilSettled, workloadNodes } from './steps/cluster.js';
import { ask, blockersOf, startRunbook } from './steps/kplan.js';
import { recordSnapshot } from './steps/recordings.js';
import { startLab } from './steps/start.js';
import { expectUpgraded } from './steps/upgrade.js';

test('a budget that blocks the drain is predicted, met, fixed and resumed', async () => {
  const lab = await startLab('halfway');
  await waitUntilSettled(lab);
  const budgetAllows = (count: number): Promise<string> =>
    lab.run('kubectl', 'wait', 'pdb/web', `--for=jsonpath={.status.currentHealthy}=${count + 1}`, '--timeout=600s');
  await lab.run('kubectl', 'create', 'pdb', 'web', '--selector=app=web', '--min-available=1');
  await budgetAllows(0);

  await recordSnapshot(lab, 'blocking-budget');
  const prediction = await ask(lab, 'preflight');
  expect(blockersOf(prediction)).toEqual(['drain-blocked']);
  expect(prediction.nodes).toMatchObject([
    { name: 'node1', drain: 'ok' },
    { name: 'node2', drain: 'blocked', blockingBudgets: ['default/web'] },
  ]);
  const refused = await (await startRunbook(lab)).ended;
  expect(refused.status).toBe(1);
  expect(refused.output).toContain('FAILED: Run the preflight checks');

  const forced = await (await startRunbook(lab, ['--ignore', 'drain-blocked'])).ended;
  expect(forced.status).toBe(1);
  expect(forced.output).toContain('FAILED: Upgrade workers');
  expect(failedTasks()[0]).toMatchObject({
    host: 'node2',
    task: 'Drain node',
    answer: { stderr: expect.stringContaining('disruption budget') as unknown },
  });
  expect(await clusterNodes(lab)).toContainEqual({
    name: 'node2',
    kubelet: FROM.kubeVersion,
    isReady: true,
    isCordoned: false,
  });

  await lab.run('kubectl', 'scale', 'deployment/web', '--replicas=2');
  await budgetAllows(1);
  expect(await ask(lab, 'preflight')).toMatchObject({ verdict: 'pass', progress: 'partial' });
  const resumed = await (await startRunbook(lab)).succeeds();
  expect(resumed).toContain('Upgrade the control plane and etcd: done before');
  await expectUpgraded(lab);
  expect(await workloadNodes(lab)).toEqual(['node1', 'node1']);
});
