import { expect, test } from 'vitest';
import { TO } from './layout.js';
import { waitUntilSettled, workloadNodes } from './steps/cluster.js';
import { ask, blockersOf, CLONE, initialise, rehearse, TARGET } from './steps/kplan.js';
import { checkOutKubespray, commit } from './steps/operator.js';
import { startLab } from './steps/start.js';
import { expectUpgraded, upgrade } from './steps/upgrade.js';

// The steps of docs/upgrading.md, in its order.
test('the manual takes the cluster from init to a recorded run, with the runbook in batches', async () => {
  const lab = await startLab('installed');
  await initialise(lab);
  expect(await ask(lab, 'path', ...TARGET)).toMatchObject({ verdict: 'pass', runs: [TO] });

  await lab.run('git', 'switch', '--create', 'upgrade-lab');
  await lab.run('kplan', 'apply', ...TARGET);
  expect(await ask(lab, 'review', '--base', 'main')).toMatchObject({ verdict: 'pass' });
  await commit(lab, `Prepare ${TO.tag}`);

  await checkOutKubespray(lab, TO.tag);
  expect(await rehearse('--no-diff')).toMatchObject({ verdict: 'pass' });
  expect(blockersOf(await ask(lab, 'downloads', '--check', ...CLONE, ...TARGET))).toEqual([]);
  await waitUntilSettled(lab);
  expect(await ask(lab, 'preflight')).toMatchObject({
    verdict: 'pass',
    progress: 'not-started',
    nodes: [
      { name: 'node1', drain: 'ok' },
      { name: 'node2', drain: 'ok' },
    ],
  });
  expect(await ask(lab, 'verify')).toMatchObject({ verdict: 'fail', remainingNodes: ['node1', 'node2'] });
  expect(await workloadNodes(lab)).toEqual(['node2']);

  const output = await upgrade(lab);
  expect(output.match(/(?<=^\+ .*upgrade-cluster\.yml.* --limit )[\w:]+/gm)).toEqual([
    'kube_control_plane:etcd',
    'node2',
  ]);
  expect(output.match(/^## Test the traffic.*/gm)).toHaveLength(1);
  await expectUpgraded(lab);
  expect(await workloadNodes(lab)).toEqual(['node1']);
});
