import type { Row } from './row.js';

export const CATALOG_CODES = {
  // Audit
  'addon-requirement-broken': ['blocker', 'anyRelease'],
  'addon-leaves-tested-range': ['warning'],
  'kubespray-pairing-untested': ['info'],
  'known-vulnerability': ['blocker'],
  'past-end-of-life': ['warning'],
  'addon-not-checked': ['not checked'],
  'vulnerability-data': ['not checked'],

  // Catalog sync
  'tag-unreadable': ['warning'],
  'tag-differs': ['warning'],
  'data-not-refreshed': ['warning'],
  'newer-release-exists': ['info', 'alwaysListed'],
  'catalog-may-be-old': ['not checked', 'alwaysListed'],
} as const satisfies Record<string, Row>;
