import type { CodeTable } from '../finding.js';

export const runbookCodes = {
  'runbook-stale': { severity: 'blocker', summary: "The record or the repository has moved past the runbook's run." },
  'run-not-prepared': { severity: 'blocker', summary: "The pin or the inventory is not yet the run's." },
  'node-left-cordoned': { severity: 'blocker', summary: 'A resume would upgrade a cordoned node without a drain.' },
  'option-not-in-release': { severity: 'warning', summary: "A run's release cannot honour an option of the runbook." },
  'option-overridden': { severity: 'warning', summary: '`--confirm` outranks `--pause`.' },
  'runbook-shared-pin': { severity: 'warning', summary: 'Other clusters must take each run before the pin moves on.' },
  'runbook-bastion': { severity: 'warning', summary: "kplan's own playbooks do not go through the bastion host." },
  'runbook-holds-secret': { severity: 'warning', summary: 'An Ansible argument in the runbook looks like a secret.' },
  'mirror-contents': { severity: 'not checked', summary: 'Whether a mirror holds what a run downloads.' },
  'batches-unknown': { severity: 'not checked', summary: 'The hosts are unknown, or a `--limit` leaves some out.' },
  'argument-not-read': { severity: 'not checked', summary: 'An `-e` after `--` could not be read for the plan.' },
  'etcd-deployment-unknown': { severity: 'not checked', summary: 'How etcd is deployed could not be read.' },
} as const satisfies CodeTable;
