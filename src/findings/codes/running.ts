import type { Row } from './row.js';

export const RUNNING_CODES = {
  // Runbook
  'runbook-stale': ['blocker'],
  'run-not-prepared': ['blocker'],
  'node-left-cordoned': ['blocker'],
  'option-not-in-release': ['warning'],
  'option-overridden': ['warning'],
  'runbook-shared-pin': ['warning'],
  'runbook-bastion': ['warning'],
  'runbook-holds-secret': ['warning'],
  'rehearsal-assert-fails': ['blocker'],
  'rehearsal-task-fails': ['blocker'],
  'rehearsal-invalid-file': ['blocker'],
  'rehearsal-invalid-manifest': ['blocker'],
  'rehearsal-kubeadm-refuses': ['blocker'],
  'rehearsal-setting-lost': ['warning'],
  'rehearsal-failed': ['not checked'],
  'rehearsal-controller': ['not checked'],
  'other-copy-read': ['not checked'],
  'rehearsal-refused': ['not checked'],
  'rehearsal-unknown-tasks': ['not checked'],
  'rehearsal-other-ansible': ['not checked'],
  'rehearsal-no-kubeadm': ['not checked'],
  'rehearsal-assumed-facts': ['not checked'],
  'rehearsal-hosts-left-out': ['not checked'],
  'mirror-contents': ['not checked'],
  'batches-unknown': ['not checked'],
  'argument-not-read': ['not checked'],
  'etcd-deployment-unknown': ['not checked'],

  // Downloads
  'mirror-lacks-download': ['blocker'],
  'mirror-unanswered': ['blocker'],
  'download-not-mirrored': ['warning'],
  'download-unknown': ['not checked'],
  'download-not-covered': ['not checked'],
} as const satisfies Record<string, Row>;
