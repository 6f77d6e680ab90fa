import type { CodeTable } from '../finding.js';

export const scheduleCodes = {
  'deadline-missed': { severity: 'blocker', summary: 'The last run ends after the day that `--by` names.' },
  'cluster-unreadable': { severity: 'blocker', summary: 'A cluster cannot be planned, so the schedule lacks it.' },
  'order-conflict': {
    severity: 'blocker',
    summary: 'A shared pin or version file forces a run ahead of one that it should wait for.',
  },
  'shared-targets-differ': {
    severity: 'warning',
    summary: 'Clusters share a pin or a version file, and their plans end at different values of it.',
  },
  'cluster-past-target': { severity: 'warning', summary: 'A cluster is already past what `--to` or `--to-tag` names.' },
  'target-past-end-of-life': {
    severity: 'warning',
    summary: "The target's Kubernetes minor is past its end of life when the schedule ends.",
  },
  'earlier-soak': {
    severity: 'not checked',
    summary: 'The record has no dates, so a run that is done counts as soaked.',
  },
  'other-clusters': {
    severity: 'not checked',
    summary: 'One cluster was asked for, and the slots of some others could not be taken into account.',
  },
  'end-of-life-unknown': { severity: 'not checked', summary: 'kplan lists no end of life for a Kubernetes minor.' },
} as const satisfies CodeTable;
