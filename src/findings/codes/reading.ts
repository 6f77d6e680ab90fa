import type { Row } from './row.js';

export const READING_CODES = {
  // Reading the inventory
  'ansible-misreads-file': ['blocker'],
  'hosts-file-skipped': ['info'],
  'file-never-loaded': ['warning'],
  'no-hosts': ['not checked'],
  'vault-not-read': ['not checked'],
  'value-unknown': ['not checked'],

  // Reading the repository
  'hosts-file-chosen': ['info', 'choice'],
  'cluster-from-ansible-config': ['info'],
  'pin-assumed': ['info', 'choice'],
  'pin-has-digest': ['info'],
  'copy-keeps-ansible-config': ['info'],
  'copy-equals-no-tag': ['warning'],
  'inventory-moves-with-pin': ['warning'],
  'pin-overridden': ['warning', 'choice'],
  'version-on-command': ['info', 'choice'],
  'command-variables-not-read': ['not checked'],
  'playbook-vars-not-loaded': ['warning'],
  'vault-password-not-read': ['info'],
  'command-options-not-read': ['not checked'],
  'ansible-config-not-passed': ['warning'],
  'outside-sparse-checkout': ['blocker'],
  'record-without-cluster': ['warning', 'aboutRecord'],
  'record-ignored': ['warning', 'aboutRecord'],
  'record-time-odd': ['warning', 'aboutRecord'],
  'inventory-not-recorded': ['not checked', 'alwaysListed'],
  'own-pin': ['warning'],
  'parent-vars-not-read': ['warning', 'choice'],
  'hosts-file-missing': ['warning', 'choice'],

  // Init
  'start-assumed': ['info'],
  'cluster-not-recorded': ['warning'],
  'extra-vars-not-kept': ['warning'],
} as const satisfies Record<string, Row>;
