import { possibly } from '../../../ansible/reading.js';
import { toText } from '../../../ansible/value.js';
import { finding, type Finding } from '../../../findings/finding.js';
import type { Settings } from '../../../inventory/settings.js';
import { DROPPED_ANNOTATIONS, DROPPED_VOLUMES } from '../../../live/snapshot/dropped-fields.js';
import type { Snapshot } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { compareVersions, minorOf } from '../../../model/version.js';
import { listWords } from '../../../model/words.js';
import type { AskedRun } from '../asked-run.js';

function mayHaveGate(settings: Settings, gate: string): boolean {
  return ['kubelet_feature_gates', 'kube_feature_gates'].some((name) =>
    settings.read(name).every((reading) => possibly(reading, (value) => toText(value ?? '').includes(`${gate}=true`))),
  );
}

/** Like a removed API, a use blocks the run that drops it, and is a warning before and after that. */
export function droppedFieldFindings({ droppedFields }: Snapshot, { before, after, later }: AskedRun): Finding[] {
  return [...groupBy(droppedFields, ({ field }) => field)].flatMap(([field, uses]) => {
    const volume = DROPPED_VOLUMES.get(field);
    const dropped = volume ?? DROPPED_ANNOTATIONS.get(field);
    if (!dropped) return [];
    const { gate, gateUntil, instead } = dropped;
    const end = gate && gateUntil && mayHaveGate(after, gate) ? gateUntil : dropped.from;
    const isGoneAt = ({ kubeVersion }: { kubeVersion: string }, from: string = end): boolean =>
      compareVersions(kubeVersion, from) >= 0;
    if (![after, ...later].some((each) => isGoneAt(each))) return [];
    // A pod that still runs shows that the gate is on, however that was done.
    const isDroppedNow =
      isGoneAt(after) && !isGoneAt(before, gateUntil && isGoneAt(after, gateUntil) ? gateUntil : end);
    const effect = volume
      ? `cannot mount a ${field} volume, so a drained pod does not start again`
      : `ignores the annotation ${field}`;
    const orGate =
      gate && gateUntil && !isGoneAt(after, gateUntil)
        ? ` Before ${gateUntil}, ${gate}=true in kubelet_feature_gates keeps it working.`
        : '';
    return finding('field-dropped', {
      severity: volume && isDroppedNow ? 'blocker' : 'warning',
      message: `From ${isDroppedNow ? minorOf(after.kubeVersion) : end}, Kubernetes ${effect}: ${listWords(uses.map(({ user }) => user))}.`,
      remedy: `Use ${instead}.${orGate}`,
      subject: field,
    });
  });
}
