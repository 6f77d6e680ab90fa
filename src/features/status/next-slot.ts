import { finding, type Finding } from '../../findings/finding.js';
import { pick } from '../../model/collections.js';
import { describeState } from '../../model/state.js';
import { instantOf } from '../../model/time/periods.js';
import { type AnnouncedSlot, slotsAhead } from '../../repository/announced.js';
import type { ClusterStatus } from './result.js';

/** The first announced slot whose run is not made yet. It is overdue once it has ended. */
export function nextSlotOf(
  slots: readonly AnnouncedSlot[],
  { ran, history }: Pick<ClusterStatus, 'ran' | 'history'>,
  now: number,
): ClusterStatus['nextSlot'] {
  const [slot] = ran ? slotsAhead(slots, ran, history.filter(({ kind }) => kind !== 'set').length) : slots;
  return slot
    ? { ...pick(slot, 'run', 'tag', 'kubeVersion', 'start', 'end'), overdue: instantOf(slot.end) <= now }
    : null;
}

/** Such as "2027-03-02 20:00", on the clock that it was announced by. */
export function describeSlot({ start }: { start: string }): string {
  return start.slice(0, 16).replace('T', ' ');
}

export function overdueRun(slot: ClusterStatus['nextSlot']): Finding[] {
  if (!slot?.overdue) return [];
  const message = `The run to ${describeState(slot)} was announced for ${describeSlot(slot)}, and is not recorded.`;
  const remedy =
    'If it was made, note it with `kplan record --at TIME`. If not, `kplan schedule --save` gives it a new slot.';
  return [finding('run-overdue', { message, remedy })];
}
