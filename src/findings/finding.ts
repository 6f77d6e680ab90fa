export type Severity = 'blocker' | 'warning' | 'info';

export interface Finding {
  code: string;
  severity: Severity;
  message: string;
  remedy?: string;
  cluster?: string;
  variable?: string;
  file?: string;
  line?: number;
  waived?: boolean;
  waiverReason?: string;
}

/** What could not be determined. It is never a pass and never a guess. */
export interface NotChecked {
  code: string;
  message: string;
}

export interface Report {
  findings: Finding[];
  notChecked: NotChecked[];
}

/** A row of the reference page. `severity` is the usual one; a finding may be given another. */
export type CodeTable = Record<string, { severity: Severity | 'not checked'; summary: string }>;

export function isBlocking(finding: Finding): boolean {
  return finding.severity === 'blocker' && finding.waived !== true;
}

const SEVERITY_ORDER: readonly Severity[] = ['blocker', 'warning', 'info'];

export function worstFirst(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity));
}
