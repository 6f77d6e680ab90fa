import { expect } from 'vitest';
import { NODES, TO } from '../layout.js';
import type { Lab } from '../rig/lab.js';
import type { Process } from '../rig/process.js';
import { clusterNodes, waitUntilSettled } from './cluster.js';
import { ask, startRunbook } from './kplan.js';

/** Starts the pending run's runbook, and saves the state `halfway` after its first batch. The runbook goes on. */
export async function upgradeControlPlane(lab: Lab): Promise<Process> {
  const runbook = await startRunbook(lab);
  await runbook.prints('## Upgrade workers');
  // That playbook is only starting, and waits for the nodes while they are paused.
  await lab.save('halfway');
  return runbook;
}

/** The nodes run the new version, and kplan's record says so. */
export async function expectUpgraded(lab: Lab): Promise<void> {
  await waitUntilSettled(lab);
  const upgraded = { kubelet: TO.kubeVersion, isReady: true, isCordoned: false };
  expect(await clusterNodes(lab)).toEqual(NODES.map((name) => ({ name, ...upgraded })));
  expect(await ask(lab, 'verify')).toMatchObject({ verdict: 'pass', expected: TO, run: null });
}
