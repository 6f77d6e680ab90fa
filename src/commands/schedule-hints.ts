import type { SchedulePage } from '../features/schedule/render/words.js';
import type { ScheduledCluster, Slot } from '../features/schedule/schedule.js';
import type { PlanFlags } from './flags.js';
import { hintsFor } from './workspace.js';

function movesShare({ shares }: ScheduledCluster, { edits }: Slot): boolean {
  return shares.some(({ kind }) =>
    edits.some((edit) => (kind === 'pin' ? edit.kind === 'pin' : edit.variable === 'kube_version')),
  );
}

export function runCommandsFor(flags: PlanFlags): SchedulePage['commandsOf'] {
  return (cluster, slot) => {
    const own: PlanFlags = {
      ...flags,
      cluster: flags.inventory ? flags.cluster : cluster.name,
      // After the first run the record holds the start.
      ...(!slot.isNext && { 'from-tag': undefined, from: undefined }),
      ...(cluster.isPastTarget && { 'to-tag': cluster.to.tag, to: cluster.to.kubeVersion }),
    };
    const { preflight, verify, ...hints } = hintsFor(own);
    // With a later target, `apply` would take a pending change of settings along with the upgrade.
    const apply = slot.pending && slot.kind === 'settings' && !slot.preparesFor ? hints.applyFor(slot) : hints.apply;
    if (slot.pending && slot.edits.length === 0) return { preflight, verify };
    return { apply: movesShare(cluster, slot) ? `${apply} --all` : apply, preflight, verify };
  };
}
