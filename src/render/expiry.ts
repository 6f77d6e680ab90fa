import type { Expiry } from '../live/health/certificates.js';
import { gauge, type Sample } from './prometheus.js';

/** A date that is not known has no sample. */
export function expiryGauges(clusters: readonly { name: string; certificates: readonly Expiry[] }[]): string[] {
  const samples = (valueOf: (expiry: Expiry) => number): Sample[] =>
    clusters.flatMap(({ name, certificates }) =>
      certificates.map((each): Sample => [{ cluster: name, kind: each.kind }, valueOf(each)]),
    );
  const dates = samples(({ ends }) => Date.parse(ends) / 1000);
  if (dates.length === 0) return [];
  return [
    ...gauge('kplan_certificate_expiry_timestamp_seconds', 'When the first certificate of the kind expires.', dates),
    ...gauge(
      'kplan_certificate_renewed_by_next_run',
      'Whether the next run renews it.',
      samples(({ renewedBy }) => Number(renewedBy === 'run')),
    ),
  ];
}
