import type { Option } from '../../ansible/arguments.js';
import { tryParseInline } from '../../ansible/extra-vars.js';
import type { Release } from '../../catalog/release.js';
import { withRealBooleans } from '../../inventory/switches.js';

/** They name Kubespray's tasks, and would leave nothing to do in another playbook. */
export const TASK_CHOICES: readonly Option[] = ['--tags', '--start-at-task'];

/** Undefined for what only Ansible can read. */
export function namesSetBy(extraVars: string): string[] | undefined {
  return tryParseInline(extraVars)?.map(([name]) => name);
}

export function switchOn(release: Release, name: string): string[] {
  return withRealBooleans(['-e', `${name}=true`], release);
}
