import type { CodeTable } from '../finding.js';

export const reviewCodes = {
  'previous-run-pending': {
    severity: 'blocker',
    summary: 'The change moves a cluster again while its last run is not recorded.',
  },
  'revert-of-pending-run': {
    severity: 'blocker',
    summary: 'The change goes back to the record, and the pending run may have half happened.',
  },
  'immutable-setting-changed': {
    severity: 'blocker',
    summary: 'The change alters a setting that cannot change in place on a running cluster.',
  },
  'waiver-added': { severity: 'warning', summary: 'The change itself brings a waiver, or extends one.' },
  'record-changed': {
    severity: 'warning',
    summary: 'The change itself alters the record. It is info for what `apply` writes.',
  },
  'cluster-removed': { severity: 'warning', summary: 'A cluster is gone after the change.' },
  'cluster-moved': {
    severity: 'info',
    summary: 'A cluster has another name or inventory. A warning where its record stays behind.',
  },
  'cluster-not-listed': {
    severity: 'warning',
    summary: 'The change reaches an inventory that kplan.yaml does not list.',
  },
  'change-not-compared': { severity: 'not checked', summary: 'One side of the change cannot be read or evaluated.' },
} as const satisfies CodeTable;
