import { type AnyCode, codeHas } from './codes.js';
import type { Report } from './finding.js';

export interface Waiver {
  code: string;
  cluster?: string;
  reason: string;
  /** The last day on which it holds, as YYYY-MM-DD. */
  until?: string;
}

/** The waivers of kplan.yaml and `--ignore`, and the day on which they are judged, as YYYY-MM-DD. */
export interface Waivers {
  list: readonly Waiver[];
  today: string;
}

function waiverFor(code: AnyCode, { list, today }: Waivers, cluster?: string): { valid?: Waiver; expired?: Waiver } {
  if (codeHas(code, 'neverWaived')) return {};
  const matching = list.filter((waiver) => waiver.code === code && (waiver.cluster ?? cluster) === cluster);
  const valid = matching.find(({ until }) => until === undefined || today <= until);
  return valid ? { valid } : { expired: matching[0] };
}

export function isWaived(code: AnyCode, waivers: Waivers, cluster?: string): boolean {
  return waiverFor(code, waivers, cluster).valid !== undefined;
}

/** A waived finding stays visible, and one whose waiver has expired says so. What is not checked stays listed. */
export function applyWaivers<Result extends Pick<Report, 'findings'> & Partial<Report>>(
  report: Result,
  waivers: Waivers,
  cluster?: string,
): Result {
  const findings = report.findings.map((each) => {
    const { valid, expired } = waiverFor(each.code, waivers, each.cluster ?? cluster);
    if (valid) return { ...each, waived: true, waiverReason: valid.reason };
    return expired ? { ...each, message: `${each.message} Its waiver expired on ${expired.until}.` } : each;
  });
  const notChecked = report.notChecked?.map((item) =>
    isWaived(item.code, waivers, cluster) ? { ...item, affectsVerdict: undefined } : item,
  );
  return { ...report, findings, ...(notChecked && { notChecked }) };
}
