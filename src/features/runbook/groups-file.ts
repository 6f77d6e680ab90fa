import { createHash } from 'node:crypto';
import { NODE_GROUPS } from '../../ansible/membership.js';
import { derivedGroupLines } from '../../inventory/limited-run.js';
import type { Settings } from '../../inventory/settings.js';
import type { RunContext } from './request.js';
import type { Action } from './runbook.js';

/** A second inventory with the derived groups.  */
export function groupsFile({ after, runFolder }: RunContext): Extract<Action, { kind: 'file' }> | undefined {
  const lines = derivedGroupLines(after).map((line) => `${line}\n`);
  return lines.length > 0 ? { kind: 'file', path: `${runFolder}/groups.yml`, content: lines.join('') } : undefined;
}

/** Tells whether the hosts are still those that a runbook's limits and groups were written for. */
export function digestOfHosts(settings: Settings): string {
  const hosts = [...NODE_GROUPS, 'etcd'].map((group) => settings.hosts(group));
  return createHash('sha256').update(JSON.stringify(hosts)).digest('hex').slice(0, 12);
}
