import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { containers, node } from '../cluster/objects.js';
import { startControlPlane, until } from '../support/control-plane.js';
import { kplanJson } from '../support/kplan.js';
import { scratch } from '../support/scratch.js';
import { ALL, cordon, DRAIN, fatal, HALF_WAY, recap, WORKERS } from './logs.js';
import { inventory, STATES } from './model.js';

test("kubectl's own refusal gives the pod and its budget, and the printed check passes once the budget is gone", async () => {
  const plane = await startControlPlane({ controllers: true });
  onTestFinished(() => plane.stop());
  const labels = { app: 'web' };
  await plane.create([
    ...ALL.map((name) => node(name, { version: '1.33.4' })),
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'web-1', labels },
      spec: { nodeName: 'w2', containers: containers() },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'keep' },
      spec: { minAvailable: 1, selector: { matchLabels: labels } },
    },
  ]);
  const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  await plane.kubectl([
    'patch',
    'pod',
    'web-1',
    '--subresource=status',
    '--type=merge',
    '-p',
    JSON.stringify({ status }),
  ]);
  await until('the budget', async () =>
    (await plane.kubectl(['get', 'pdb', '-o', 'json'])).includes('"currentHealthy": 1'),
  );
  const { stderr } = await plane.kubectl(['drain', 'w2', '--force', '--timeout=3s']).then(
    () => ({ stderr: '' }),
    (error) => error,
  );

  const cwd = scratch({
    ...inventory(),
    log: HALF_WAY + WORKERS + cordon('w2') + fatal(DRAIN, 'w2', { stderr }) + recap(ALL, 'w2'),
  });
  const diagnose = () =>
    kplanJson(cwd, ['diagnose', 'log', ...STATES, '--kubeconfig', plane.kubeconfigOf('admin')], {
      env: plane.environment,
    }).json;
  const { findings, resume } = diagnose();
  expect(findings[0].message).toContain(
    'default/keep (1 healthy, 1 needed) does not allow the eviction of default/web-1',
  );
  const follow = ({ line }) => spawnSync('sh', ['-c', line], { env: { ...process.env, ...plane.environment } }).status;
  expect(follow(resume[0])).toBe(1);
  await plane.kubectl(['delete', 'pdb', 'keep']);
  expect(resume.slice(0, 2).map(follow)).toEqual([0, 0]);
  expect(await plane.kubectl(['get', 'pod', 'web-1', '-o', 'json'])).not.toContain('deletionTimestamp');
  expect(diagnose().hosts[2]).toMatchObject({ name: 'w2', state: 'untouched', cordoned: false });
});
