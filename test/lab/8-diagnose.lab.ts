import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from './layout.js';
import type { Lab } from './rig/lab.js';
import type { Process } from './rig/process.js';
import { ask, blockersOf, CLONE, writeRunbook } from './steps/kplan.js';
import type { Results } from './steps/results.js';
import { startLab } from './steps/start.js';
import { expectUpgraded } from './steps/upgrade.js';

/** Of the playbook that the script started last. */
function diagnose(lab: Lab, ...flags: string[]): Promise<Results['diagnose']> {
  const folder = join(REPOSITORY, '.kplan-runbook');
  const logs = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('Z.log'));
  const [last] = logs.sort((a, b) => b.slice(-20).localeCompare(a.slice(-20))).map((path) => join(folder, path));
  expect(statSync(last!).mode & 0o077).toBe(0);
  return ask(lab, 'diagnose', last!, ...CLONE, ...flags);
}

/** Runs the printed commands in order, and gives the last while it runs. */
async function follow(lab: Lab, { resume }: Results['diagnose']): Promise<Process> {
  for (const { line } of resume.slice(0, -1)) await lab.run('bash', '-c', line);
  return lab.start(['bash', '-c', resume.at(-1)!.line]);
}

test("after a kill in kubeadm's upgrade, and then a blocked drain, diagnose's commands finish the run", async () => {
  const lab = await startLab('interrupted');
  await writeRunbook(lab);
  const killed = await diagnose(lab);
  expect(killed).toMatchObject({
    outcome: 'unfinished',
    hosts: [
      { name: 'node1', state: 'partly-upgraded' },
      { name: 'node2', state: 'untouched' },
    ],
  });
  const runbook = await follow(lab, killed);

  // The budget comes after the script's preflight, which would have seen it.
  await runbook.prints('## Take an etcd snapshot');
  await lab.run('kubectl', 'create', 'pdb', 'web', '--selector=app=web', '--min-available=1');
  const { status, output } = await runbook.ended;
  expect([status, output.match(/^FAILED: .*/m)?.[0]]).toEqual([1, 'FAILED: Upgrade workers, 1 of 1: node2']);
  expect.soft(output).toContain('How to go on');
  const blocked = await diagnose(lab, '--live');
  expect.soft(blocked).toMatchObject({ outcome: 'failed', failures: [{ hosts: ['node2'] }] });
  expect.soft(blockersOf(blocked)).toEqual(['drain-blocked']);
  expect.soft(JSON.stringify(blocked.findings)).toContain('default/web');

  // The fix that it names.
  await lab.run('kubectl', 'scale', 'deployment/web', '--replicas=2');
  await lab.run('kubectl', 'wait', 'pdb/web', '--for=jsonpath={.status.disruptionsAllowed}=1', '--timeout=600s');
  expect(await (await follow(lab, blocked)).succeeds()).toContain('## Test the traffic between pods, and DNS');
  await expectUpgraded(lab);
});
