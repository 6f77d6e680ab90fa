import type { Finding } from './finding.js';

export interface Waiver {
  code: string;
  cluster?: string;
  reason: string;
  /** The last day on which it holds, as YYYY-MM-DD. */
  until?: string;
}

export interface WaiverScope {
  waivers: readonly Waiver[];
  cluster: string | undefined;
  /** YYYY-MM-DD. */
  today: string;
}

/** A waived finding stays visible. One whose waiver has run out says so. */
export function applyWaivers(findings: readonly Finding[], { waivers, cluster, today }: WaiverScope): Finding[] {
  return findings.map((finding) => {
    const matching = waivers.filter(
      (waiver) => waiver.code === finding.code && (waiver.cluster === undefined || waiver.cluster === cluster),
    );
    const valid = matching.find((waiver) => waiver.until === undefined || today <= waiver.until);
    if (valid) return { ...finding, waived: true, waiverReason: valid.reason };
    const expired = matching[0];
    return expired ? { ...finding, message: `${finding.message} Its waiver expired on ${expired.until}.` } : finding;
  });
}
