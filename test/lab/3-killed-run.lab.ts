import { expect, test } from 'vitest';
import { FROM } from './layout.js';
import { clusterNodes, waitUntilSettled, workloadNodes } from './steps/cluster.js';
import { ask, blockersOf, startRunbook } from './steps/kplan.js';
import { recordSnapshot } from './steps/recordings.js';
import { startLab } from './steps/start.js';
import { expectUpgraded } from './steps/upgrade.js';

test('a run that is killed after the drain is refused while the node is cordoned, and is then finished', async () => {
  const lab = await startLab('halfway');
  await waitUntilSettled(lab);
  const runbook = await startRunbook(lab);
  await runbook.prints('node/node2 drained');
  await runbook.kill();
  await waitUntilSettled(lab);
  expect(await clusterNodes(lab)).toContainEqual({
    name: 'node2',
    kubelet: FROM.kubeVersion,
    isReady: true,
    isCordoned: true,
  });
  expect(await workloadNodes(lab)).toEqual(['node1']);

  await recordSnapshot(lab, 'killed-after-drain');
  const preflight = await ask(lab, 'preflight');
  expect(preflight.progress).toBe('partial');
  expect(blockersOf(preflight)).toEqual(['node-left-cordoned']);
  expect(await ask(lab, 'verify', '--record')).toMatchObject({
    verdict: 'fail',
    recorded: false,
    remainingNodes: ['node2'],
    nodes: { cordoned: ['node2'] },
  });
  const refused = await (await startRunbook(lab)).ended;
  expect(refused.status).toBe(1);
  expect(refused.output).toContain('node-left-cordoned');
  expect(refused.output).not.toContain('PLAY [');

  await lab.run('kubectl', 'uncordon', 'node2');
  const resumed = await (await startRunbook(lab)).succeeds();
  expect(resumed).toContain('Upgrade the control plane and etcd: done before');
  await expectUpgraded(lab);
});
