import cvss from 'ae-cvss-calculator';
import { SEVERITIES, type Severity } from '../knowledge/projects.js';
import type { OsvRecord } from './osv-record.js';

/** The library scores a vector that lacks metrics as 0, and prints its complaints about a malformed one. */
const WHOLE_VECTOR = /^CVSS:(?:3\.[01](?:\/[A-Z]+:[A-Z]){8,}|4\.0(?:\/[A-Z]+:[A-Za-z]+){11,})$/;

export function highest(severities: readonly (Severity | undefined)[]): Severity {
  return SEVERITIES.find((severity) => severities.includes(severity)) ?? 'unknown';
}

/** FIRST's scale. A score of 0 is still an advisory, so it counts as low. */
function severityOfVector(vector: string): Severity {
  const score = WHOLE_VECTOR.test(vector) ? cvss.fromVector(vector)?.calculateScores().base : undefined;
  if (score === undefined || Number.isNaN(score)) return 'unknown';
  if (score >= 9) return 'critical';
  if (score >= 7) return 'high';
  return score >= 4 ? 'medium' : 'low';
}

export function severityOf({ database_specific: database, severity, affected }: OsvRecord): Severity {
  const word = typeof database?.severity === 'string' && database.severity.toLowerCase().replace('moderate', 'medium');
  const named = SEVERITIES.find((each) => each === word && each !== 'unknown');
  const scores = [...severity, ...affected.flatMap((entry) => entry.severity)];
  return named ?? highest(scores.map(({ score }) => severityOfVector(score)));
}
