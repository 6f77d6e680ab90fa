import { join } from 'node:path';
import { FROM, KUBESPRAY, REPOSITORY, TO, WORK } from '../layout.js';
import { put, remove } from '../programs.js';
import { startOffline } from '../rig/controller.js';
import type { Lab } from '../rig/lab.js';
import type { Process } from '../rig/process.js';
import { checkOutKubespray, commit } from './operator.js';
import type { Results } from './results.js';

export const TARGET = ['--to-tag', TO.tag, '--to', TO.kubeVersion];
export const CLONE = ['--kubespray', KUBESPRAY];

/** Status 1 is a verdict, and comes with a result. */
async function resultOf<Result>(kplan: Process): Promise<Result> {
  const { status, stdout } = await kplan.ended;
  return JSON.parse(status === 1 ? stdout : await kplan.succeeds()) as Result;
}

export function ask<Command extends keyof Results>(
  lab: Lab,
  command: Command,
  ...args: string[]
): Promise<Results[Command]> {
  return resultOf(lab.start(['kplan', command, '--json', ...args]));
}

export function rehearse(...args: string[]): Promise<Results['rehearse']> {
  return resultOf(startOffline(['kplan', 'rehearse', '--json', ...CLONE, ...TARGET, ...args]));
}

export function blockersOf({ findings }: Results[keyof Results]): string[] {
  return findings.filter(({ severity, waived }) => severity === 'blocker' && !waived).map(({ code }) => code);
}

export async function initialise(lab: Lab): Promise<void> {
  await lab.run('kplan', 'init', '--from-tag', FROM.tag);
  await commit(lab, 'Use kplan');
}

/** Makes the run pending, and brings Kubespray to its tag. */
export async function prepare(lab: Lab): Promise<void> {
  await lab.run('kplan', 'apply', ...TARGET);
  await commit(lab, `Prepare ${TO.tag}`);
  await checkOutKubespray(lab, TO.tag);
}

/** Writes the runbook as a script, with one worker a batch, and starts it. A later one resumes where it stopped. */
export async function startRunbook(lab: Lab, flags: string[] = [], ansibleArgs: string[] = []): Promise<Process> {
  const script = join(WORK, 'upgrade.sh');
  const command = ['kplan', 'runbook', '--format=sh', '--batch-size=1', ...CLONE, ...TARGET, ...flags];
  put(script, await lab.start([...command, '--', '-v', ...ansibleArgs], { isQuiet: true }).succeeds());
  // A killed script leaves its process ID here. Each command has a PID namespace of its own, so the next gets that ID.
  remove(join(REPOSITORY, '.kplan-runbook/lab/lock'));
  // `rehearse` above does that step, away from the nodes.
  return lab.start(['bash', script, '--yes', '--skip', 'rehearse']);
}
