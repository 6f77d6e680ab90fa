import type { CodeTable } from '../finding.js';

export const derivedCodes = {
  'variable-refused': { severity: 'blocker', summary: 'The release stops if this variable is defined.' },
  'value-not-allowed': {
    severity: 'blocker',
    summary: "A network plugin, proxy mode, provider or other choice is not on the release's list.",
  },
  'component-pin-no-checksum': {
    severity: 'blocker',
    summary: 'A pinned version has no checksum in the release, nor one from the inventory that it honours.',
  },
  'component-pin-below-floor': { severity: 'blocker', summary: 'A pinned version is older than the release takes.' },
  'template-reads-removed-variable': {
    severity: 'blocker',
    summary: 'A template in the inventory reads a role default that the release no longer has.',
  },
  'etcd-skips-a-minor': { severity: 'blocker', summary: 'etcd rises by more than one minor.' },
  'feature-gate-removed': {
    severity: 'blocker',
    summary: 'Kubernetes no longer knows a feature gate. An edit removes it, in a run before the minor moves.',
  },
  'feature-gate-locked': {
    severity: 'blocker',
    summary:
      'Kubernetes has locked a feature gate to the other value. An edit removes it, in a run before the minor moves.',
  },
  'component-flag-removed': {
    severity: 'blocker',
    summary: 'A Kubernetes component no longer knows a flag. An edit removes it, in a run before the minor moves.',
  },
  'cilium-skips-a-minor': { severity: 'warning', summary: 'Cilium rises by more than one minor.' },
  'component-pin-holds-back': { severity: 'warning', summary: 'A pin keeps a component older than the release ships.' },
  'component-pin-ahead': {
    severity: 'warning',
    summary: 'A pin is newer than the release ships, so removing it would be a downgrade.',
  },
  'variable-no-longer-read': {
    severity: 'warning',
    summary: 'The inventory sets a variable, to other than its old default, that the release stops reading.',
  },
  'variable-overridden': {
    severity: 'warning',
    summary: "The release starts to set a variable in a role's vars, which outrank the inventory.",
  },
  'checksum-overrides-ignored': {
    severity: 'warning',
    summary: "The inventory's checksum table is outranked by the release's from v2.28 on.",
  },
  'default-changed': {
    severity: 'info',
    summary: 'A literal default of a feature in use changes under the inventory. A warning past the curated lines.',
  },
  'kubernetes-options-unchecked': {
    severity: 'not checked',
    summary: 'The inventory sets feature gates or flags, and the list of removed ones has gaps for this minor.',
  },
  'past-curation': {
    severity: 'not checked',
    summary: 'The release is newer than the curated hazards.',
  },
} as const satisfies CodeTable;
