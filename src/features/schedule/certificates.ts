import { finding, type Finding } from '../../findings/finding.js';
import { CERTIFICATE_WORDS, HOW_TO_RENEW, renewalOf } from '../../inventory/certificates.js';
import { expiriesOf, type Expiry } from '../../live/health/certificates.js';
import { instantOf, type Period } from '../../model/time/periods.js';
import { capitalise } from '../../model/words.js';
import type { Planning } from '../../plan/plan.js';

/** A certificate whose date the record has. */
export interface Certificate extends Pick<Expiry, 'kind' | 'ends'> {
  /** The index of the first run that renews it. */
  renewingRun?: number;
}

export function certificatesOf({ position: { record, before }, transitions }: Planning): Certificate[] {
  return expiriesOf(undefined, record, before, before).map(({ kind, ends }) => {
    const index = transitions.findIndex((each) => renewalOf(kind, each.before, each.after) === 'run');
    return { kind, ends, renewingRun: index < 0 ? undefined : index };
  });
}

/** For each slot, the certificates that expire after the slot before it and before its own end, with no run to renew them by then. */
export function expiriesBySlot(certificates: readonly Certificate[], slots: readonly Period[]): Finding[][] {
  const found = slots.map((): Finding[] => []);
  for (const { kind, ends, renewingRun = Infinity } of certificates) {
    const index = slots.findIndex(({ end }) => end > instantOf(ends));
    if (index < 0 || index > renewingRun) continue;
    const renewal =
      renewingRun === index
        ? 'this run renews it'
        : `this run ends, and ${renewingRun === Infinity ? 'no' : 'only a later'} run renews it`;
    found[index]!.push(
      finding('certificate-expires-first', {
        message: `${capitalise(CERTIFICATE_WORDS[kind])} expires on ${ends.slice(0, 10)}, by the record, before ${renewal}.`,
        remedy: `${HOW_TO_RENEW[kind]} Then note the new date with \`kplan verify --nodes --record\`.`,
        subject: kind,
      }),
    );
  }
  return found;
}
