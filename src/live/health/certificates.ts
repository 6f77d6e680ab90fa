import type { z } from 'zod';
import { finding, type Finding, notChecked, type Report } from '../../findings/finding.js';
import { CERTIFICATE_WORDS, HOW_TO_RENEW, RENEWAL_WORDS, renewalOf } from '../../inventory/certificates.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { DAY, instantOf } from '../../model/time/periods.js';
import { capitalise, plural } from '../../model/words.js';
import { CERTIFICATE_KINDS, type CertificateKind, type RecordEntry } from '../../repository/record/record-entry.js';
import type { expirySchema } from '../../schemas/cluster.js';
import type { Snapshot } from '../snapshot/snapshot.js';

export type Expiry = z.infer<typeof expirySchema>;
type Dated = Omit<Expiry, 'renewedBy'>;

/** Undefined for the kubelet's self-signed certificate, which nothing checks and nothing renews. */
function kindOf(path: string): CertificateKind | undefined {
  if (path.endsWith('/kubelet.crt')) return undefined;
  if (/[/-]ca\.(?:crt|pem)$/.test(path)) return 'authority';
  if (/\/kubelet(?:\.conf|-\w+-current\.pem)$/.test(path)) return 'kubelet';
  return /\.pem$|\/etcd\/[^/]*$/.test(path) ? 'etcd' : 'control-plane';
}

function datesSeen({ hosts, servingCertificate }: Snapshot): Dated[] {
  const onHosts = hosts.flatMap(({ name: host, certificates }) =>
    certificates.flatMap(({ path, ends }): Dated[] => {
      const kind = kindOf(path);
      return kind ? [{ kind, ends, source: 'nodes', path, host }] : [];
    }),
  );
  return servingCertificate?.isApiServer
    ? [...onHosts, { kind: 'control-plane', ends: servingCertificate.ends, source: 'served' }]
    : onHosts;
}

/**
 * The first certificate of each kind to expire, the earliest first. The record speaks for a kind that was not seen, unless
 * that may have been renewed since.
 */
export function expiriesOf(
  snapshot: Snapshot | undefined,
  record: RecordEntry | undefined,
  before: Settings,
  after: Settings,
): Expiry[] {
  const byDate = (a: Dated, b: Dated): number => Date.parse(a.ends) - Date.parse(b.ends);
  const seen = groupBy(snapshot ? datesSeen(snapshot).sort(byDate) : [], ({ kind }) => kind);
  return CERTIFICATE_KINDS.flatMap((kind): Expiry[] => {
    const ends = record?.certificates?.[kind];
    const isKept = ends !== undefined && !['timer', 'kubelet'].includes(renewalOf(kind, before, before));
    const [first] = seen.get(kind) ?? (isKept ? [{ kind, ends, source: 'record' as const }] : []);
    return first ? [{ ...first, renewedBy: renewalOf(kind, before, after) }] : [];
  }).sort(byDate);
}

export function describeCertificate({ kind, source, path, host }: Expiry): string {
  if (source === 'served') return "the API server's certificate";
  return source === 'record' ? `${CERTIFICATE_WORDS[kind]} (by the record)` : `${path} on ${host}`;
}

const DAYS_LEFT = { warning: 30, blocker: 7 };

function daysLeft(ends: string, now: Date): number {
  return Math.floor((instantOf(ends) - instantOf(now)) / DAY);
}

/** A run that renews a certificate is its cure, and so is held up only by one that has expired. */
function expiryFinding(expiry: Expiry, now: Date): Finding[] {
  const { kind, ends, renewedBy, source } = expiry;
  const days = daysLeft(ends, now);
  // The timer renews a certificate only in its last month.
  if (days >= (renewedBy === 'timer' ? DAYS_LEFT.blocker : DAYS_LEFT.warning)) return [];
  const isCured = renewedBy === 'run' && days >= 0;
  const name = describeCertificate(expiry);
  const when =
    days < 0
      ? `expired on ${ends.slice(0, 10)}`
      : `expires on ${ends.slice(0, 10)}, in ${plural(days, 'day')}, and ${RENEWAL_WORDS[renewedBy]}`;
  const ifRenewed = source === 'record' ? ' Then note the new date with `kplan verify --nodes --record`.' : '';
  return [
    finding('certificate-expires', {
      severity: days < DAYS_LEFT.blocker && !isCured && source !== 'record' ? 'blocker' : 'warning',
      message: `${source === 'nodes' ? `The certificate ${name}` : capitalise(name)} ${when}.`,
      remedy: isCured ? 'Make the run before then.' : HOW_TO_RENEW[kind] + ifRenewed,
      subject: kind,
    }),
  ];
}

export function judgeExpiries(expiries: readonly Expiry[], now: Date): Finding[] {
  return expiries.flatMap((each) => expiryFinding(each, now));
}

/** What a snapshot does not show of the dates. */
export function unseenExpiries(snapshot: Snapshot): Partial<Report> {
  const { servingCertificate: served } = snapshot;
  if (datesSeen(snapshot).length > 0) return {};
  const other = served ? ` The server's own, which is not kubeadm's, expires on ${served.ends.slice(0, 10)}.` : '';
  return {
    notChecked: [notChecked('expiry-not-checked', `When the cluster's certificates expire. Pass --nodes.${other}`)],
  };
}
