import { join } from 'node:path';
import { FROM, KUBESPRAY, TO, WORK } from '../layout.js';
import { put } from '../programs.js';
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

/** Such as `warning disk-too-full`. */
export function alertsOf({ findings }: Results[keyof Results]): string[] {
  return findings.filter(({ severity }) => severity !== 'info').map(({ severity, code }) => `${severity} ${code}`);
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

const SCRIPT = join(WORK, 'upgrade.sh');

/** Kubespray would try a blocked drain for 24 minutes. */
const SHORT_DRAIN = ['-e', '{"drain_timeout": "90s", "drain_retries": 0}'];

/** Writes the runbook as a script, with one worker a batch. */
export async function writeRunbook(lab: Lab, flags: string[] = []): Promise<void> {
  const command = ['kplan', 'runbook', '--format=sh', '--batch-size=1', ...CLONE, ...TARGET, ...flags];
  put(SCRIPT, await lab.start([...command, '--', '-v', ...SHORT_DRAIN], { isQuiet: true }).succeeds());
}

/** A later one resumes where it stopped. `rehearse` above does that step, away from the nodes. */
export async function startRunbook(lab: Lab, flags: string[] = []): Promise<Process> {
  await writeRunbook(lab, flags);
  return lab.start(['bash', SCRIPT, '--yes', '--skip', 'rehearse']);
}
