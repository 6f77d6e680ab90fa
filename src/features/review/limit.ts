import { valuesOf } from '../../ansible/arguments.js';
import { LEADING } from '../../inventory/changes.js';
import { derivedGroups } from '../../inventory/derived-groups.js';
import type { Settings } from '../../inventory/settings.js';
import { sameState } from '../../model/state.js';
import { changeSinceRun } from '../../position/change.js';
import { keepsFacts } from '../../run/ansible-environment.js';
import type { Run } from '../../run/run.js';
import type { Comparison } from './read-cluster.js';

/** A `--limit` under which one run applies all that is pending. */
export interface Limit {
  pattern: string;
  hosts: readonly string[];
}

const MOST_NAMED = 20;

/** A group's name where that is exact. The control plane and etcd go together, as in upstream's guide. */
function spellLimit(reached: readonly string[], settings: Settings): Limit | undefined {
  const { variables } = settings;
  const leading = [...new Set(LEADING.flatMap((group) => settings.hosts(group)))];
  const hasLeading = variables.among(leading, reached).length > 0;
  const workers = variables.outside(reached, leading);
  const hosts = [...(hasLeading ? leading : []), ...workers];
  const [group] =
    [...variables.groups].find(
      ([, members]) => members.length === workers.length && variables.outside(workers, members).length === 0,
    ) ?? [];
  const terms = [...(hasLeading ? LEADING : []), ...(group !== undefined && workers.length > 1 ? [group] : workers)];
  const isPlain = terms.length <= MOST_NAMED && terms.every((term) => /^\w[\w.-]*$/.test(term));
  return isPlain && hosts.length < settings.clusterHosts.length ? { pattern: terms.join(':'), hosts } : undefined;
}

/** Undefined where every host must run, or where that cannot be ruled out. */
export function findLimit(comparison: Comparison, run: Run): Limit | undefined {
  const { before, declared, start, wanted, isBeforeExact } = comparison;
  const { settings, inventory } = declared;
  const isOwnLimit = valuesOf(inventory.view.cluster.ansibleArgs, '--limit').length > 0;
  // Under a limit, Kubespray derives its groups only from the hosts inside it.
  if (
    !isBeforeExact ||
    !sameState(start, wanted) ||
    !settings.hasHosts ||
    isOwnLimit ||
    derivedGroups(settings).length > 0
  )
    return undefined;
  if (settings.release.playbooks.facts === undefined || settings.unreadFiles().length > 0) return undefined;
  // Without a cache, the facts of the other hosts are gone by the second command.
  if (
    !keepsFacts(
      inventory.view,
      settings,
      run.command.argv.some((word) => word.startsWith('ANSIBLE_CONFIG=')),
    )
  )
    return undefined;
  const change = changeSinceRun(comparison);
  if (!change || change.hosts.length + change.files.length > 0 || before.kubeVersion !== settings.kubeVersion)
    return undefined;
  const isKnown = change.variables.every((name) => change.settings.some(({ variable }) => variable === name));
  if (!isKnown || change.settings.some(({ appliedOn }) => !appliedOn)) return undefined;
  return spellLimit([...new Set(change.settings.flatMap(({ appliedOn = [] }) => appliedOn))], settings);
}
