import type { Row } from './row.js';

export const SCHEDULE_CODES = {
  'deadline-missed': ['blocker'],
  'cluster-unreadable': ['blocker'],
  'order-conflict': ['blocker'],
  'certificate-expires-first': ['blocker'],
  'shared-targets-differ': ['warning'],
  'cluster-past-target': ['warning'],
  'target-past-end-of-life': ['warning'],
  'next-run-breaks-rule': ['warning'],
  'next-run-passed': ['warning'],
  'announced-slot-moves': ['warning'],
  'run-overdue': ['warning'],
  'announced-not-compared': ['not checked'],
  'earlier-soak': ['not checked'],
  'other-clusters': ['not checked'],
  'end-of-life-unknown': ['not checked'],
  // Rebuild
  'rebuild-shares-address': ['blocker', 'anyRelease', 'needsNoRelease', 'needsNoVersion'],
  'rebuild-hosts-missing': ['warning'],
  'rebuild-names-old-host': ['warning'],
  'rebuild-not-carried': ['warning'],
  'rebuild-setting-lost': ['warning'],
  'rebuild-meaning-changed': ['warning'],
  'rebuild-filter-renamed': ['info'],
  'rebuild-not-compared': ['not checked'],
} as const satisfies Record<string, Row>;
