export type Trait =
  /** It follows from Kubernetes or the cluster, whatever a release's playbook says. */
  | 'anyRelease'
  /** It foretells an assert or a look-up of the playbook, which a rehearsal evaluates for itself. */
  | 'foretellsTask'
  /** It can be judged where the release is not known, or where the Kubernetes version is not. */
  | 'needsNoRelease'
  | 'needsNoVersion'
  /** A run goes too far, and can be split. */
  | 'skip'
  /** It stands for the edit that makes a run what it is: that of the pin or of `kube_version`. */
  | 'movesVersion'
  /** What a change says on its own authority. */
  | 'claim'
  | 'neverWaived'
  /** Discovery had to choose. */
  | 'choice'
  /** An operating system that a later run needs takes time to roll out, so `preflight` shows it early. */
  | 'aboutNodeSystem'
  | 'aboutRecord'
  /** Also listed by the commands that leave out what cannot affect their verdict. */
  | 'alwaysListed';

type Row = readonly [severity: 'blocker' | 'warning' | 'info' | 'not checked', ...Trait[]];

/** Every code that the source emits, with its usual severity and its traits. docs/findings.md says what each means. */
export const CODES = {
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

  // Planning rules
  'kubespray-downgrade': ['blocker', 'anyRelease', 'needsNoVersion'],
  'kubespray-line-skipped': ['blocker', 'needsNoVersion', 'skip'],
  'kube-downgrade': ['blocker', 'anyRelease'],
  'kube-minor-skipped': ['blocker', 'anyRelease', 'skip'],
  'kube-version-not-accepted': ['blocker', 'foretellsTask'],
  'kube-version-checksum-not-support': ['blocker'],
  'etcd-3-6-needs-3-5-26': ['blocker'],
  'calico-running-version-too-old': ['blocker'],
  'kube-checksum-fixed': ['blocker'],
  'group-missing': ['blocker', 'foretellsTask', 'needsNoRelease'],
  'etcd-members-even': ['blocker', 'foretellsTask', 'needsNoRelease'],
  'etcd-downgrade': ['blocker', 'anyRelease'],
  'version-leading-v': ['blocker', 'foretellsTask'],
  'templates-lose-leading-v': ['blocker'],
  'legacy-group-names': ['blocker'],
  'legacy-group-still-used': ['warning'],
  'limit-hides-groups': ['warning'],
  'set-up-skipped': ['blocker', 'anyRelease'],
  'hosts-changed': ['warning'],
  'orphaned-legacy-group-vars': ['blocker'],
  'inventory-version-skew': ['blocker'],
  'command-version-unclear': ['blocker'],
  'kube-version-pinned-stale': ['warning', 'movesVersion'],
  'pin-not-moved': ['warning', 'movesVersion'],
  'version-source-left': ['warning'],
  'patch-tag-downgrades-components': ['warning'],
  'download-missing': ['warning'],
  'switch-is-text': ['warning'],
  'hosts-disagree': ['warning'],
  'start-not-accepted': ['warning'],
  'start-misspelt': ['warning'],
  'start-differs-from-record': ['warning'],
  'repository-behind': ['warning'],
  'run-half-made': ['warning'],
  'pin-unclear': ['warning'],
  'version-on-command-line': ['warning'],
  'long-plan': ['info'],
  'shared-edit': ['warning'],
  'own-pin-removed': ['info'],
  'settings-not-rolled-out': ['warning'],
  'architecture-assumed': ['not checked'],
  'live-cluster': ['not checked'],

  // Derived from each release
  'variable-refused': ['blocker', 'foretellsTask'],
  'value-not-allowed': ['blocker', 'foretellsTask'],
  'component-pin-no-checksum': ['blocker', 'foretellsTask'],
  'left-by-moved-version': ['blocker'],
  'control-plane-lost': ['blocker', 'anyRelease', 'needsNoRelease', 'needsNoVersion'],
  'etcd-quorum-lost': ['blocker', 'anyRelease', 'needsNoRelease', 'needsNoVersion'],
  'first-member-replaced': ['blocker', 'anyRelease', 'needsNoRelease', 'needsNoVersion'],
  'member-address-changed': ['blocker', 'anyRelease', 'needsNoRelease', 'needsNoVersion'],
  'addon-left-running': ['warning'],
  'version-never-ran': ['info'],

  // Lint
  'variable-misspelt': ['warning'],
  'variable-wrong-type': ['warning'],
  'value-impossible': ['blocker'],
  'variable-dead': ['warning'],
  'default-held-back': ['warning'],
  'variable-outranked': ['warning'],
  'variable-in-wrong-group': ['warning'],
  'variable-equals-default': ['info'],
  'effects-not-known': ['not checked'],

  'component-pin-below-floor': ['blocker', 'foretellsTask'],
  'template-reads-removed-variable': ['blocker', 'foretellsTask'],
  'etcd-skips-a-minor': ['blocker', 'anyRelease'],
  'feature-gate-removed': ['blocker', 'anyRelease'],
  'feature-gate-locked': ['blocker', 'anyRelease'],
  'component-flag-removed': ['blocker', 'anyRelease'],
  'cilium-skips-a-minor': ['warning'],
  'component-pin-holds-back': ['warning'],
  'component-pin-ahead': ['warning'],
  'newer-tag-fixes-bugs': ['warning'],
  'newer-tag-is-broken': ['info'],
  'mirror-url-without-version': ['warning'],
  'mirror-url-outdated': ['warning'],
  'variable-no-longer-read': ['warning'],
  'variable-overridden': ['warning'],
  'checksum-overrides-ignored': ['warning'],
  'default-changed': ['info'],
  'kubernetes-options-unchecked': ['not checked'],
  'past-curation': ['not checked'],

  // Review
  'previous-run-pending': ['blocker'],
  'revert-of-pending-run': ['blocker'],
  'waiver-added': ['warning', 'claim', 'neverWaived'],
  'record-changed': ['warning', 'claim', 'neverWaived'],
  'cluster-removed': ['warning'],
  'cluster-moved': ['info'],
  'cluster-not-listed': ['warning'],
  'change-not-compared': ['not checked', 'needsNoRelease'],
  'release-not-known': ['not checked'],

  // Preflight and verify
  'cluster-drifted': ['blocker', 'anyRelease'],
  'run-partial': ['warning'],
  'run-done': ['warning'],
  'version-skew': ['blocker'],
  'etcd-unhealthy': ['blocker'],
  'wrong-cluster': ['blocker'],
  'node-not-in-inventory': ['warning'],
  'host-without-node': ['warning'],
  'runtime-differs': ['blocker', 'anyRelease'],
  'component-differs': ['warning'],
  'architecture-differs': ['blocker'],
  'os-dropped': ['warning', 'aboutNodeSystem'],
  'el8-python-too-old': ['blocker', 'aboutNodeSystem'],
  'containerd-needs-newer-glibc': ['blocker', 'aboutNodeSystem'],
  'kernel-too-old': ['blocker', 'anyRelease', 'aboutNodeSystem'],
  'cgroup-v1-refused': ['warning', 'aboutNodeSystem'],
  'drain-blocked': ['blocker'],
  'drain-finalizer': ['blocker'],
  'drain-overrides-budget': ['warning'],
  'drains-off': ['warning'],
  'node-cordoned': ['warning'],
  'node-not-ready': ['warning'],
  'bare-pod': ['warning'],
  'emptydir-data': ['warning'],
  'no-room': ['warning'],
  'single-replica': ['warning'],
  'replicas-in-one-batch': ['warning'],
  'single-node': ['warning'],
  'removed-api-object': ['blocker'],
  'removed-api-helm': ['blocker'],
  'removed-api-manifest': ['blocker'],
  'removed-api-client': ['blocker'],
  'removed-api-requested': ['blocker'],
  'run-unfinished': ['blocker'],
  'component-mismatch': ['blocker'],
  'component-not-ready': ['warning'],
  'node-missing': ['blocker'],
  'node-replaced': ['blocker'],
  'workload-degraded': ['blocker'],
  'workload-missing': ['warning'],
  'pod-lost': ['warning'],
  'not-recorded': ['blocker', 'neverWaived'],
  'cluster-not-read': ['not checked'],
  'progress-not-checked': ['not checked'],
  'hosts-not-checked': ['not checked'],
  'node-os-not-checked': ['not checked'],
  'drain-setting-unknown': ['not checked'],
  'component-not-checked': ['not checked'],
  'callers-not-checked': ['not checked'],
  'manifest-not-checked': ['not checked'],
  'audit-log-damaged': ['not checked'],
  'before-not-given': ['not checked'],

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

  // Schedule
  'deadline-missed': ['blocker'],
  'cluster-unreadable': ['blocker'],
  'order-conflict': ['blocker'],
  'shared-targets-differ': ['warning'],
  'cluster-past-target': ['warning'],
  'target-past-end-of-life': ['warning'],
  'next-run-breaks-rule': ['warning'],
  'next-run-passed': ['warning'],
  'earlier-soak': ['not checked'],
  'other-clusters': ['not checked'],
  'end-of-life-unknown': ['not checked'],

  // Audit
  'addon-requirement-broken': ['blocker', 'anyRelease'],
  'addon-leaves-tested-range': ['warning'],
  'kubespray-pairing-untested': ['info'],
  'known-vulnerability': ['blocker'],
  'past-end-of-life': ['warning'],
  'addon-not-checked': ['not checked'],
  'vulnerability-data': ['not checked'],

  // Init
  'start-assumed': ['info'],
  'cluster-not-recorded': ['warning'],
  'extra-vars-not-kept': ['warning'],

  // Catalog sync
  'tag-unreadable': ['warning'],
  'tag-differs': ['warning'],
  'data-not-refreshed': ['warning'],
  'catalog-may-be-old': ['not checked', 'alwaysListed'],
} as const satisfies Record<string, Row>;

export type Code = keyof typeof CODES;

/** Stands for the codes in data/hazards and for advisories' ids. It equals no text, so a misspelt code does not compile. */
declare enum DataCode {
  Any = '',
}

export type AnyCode = Code | DataCode;

export function codeHas(code: AnyCode, trait: Trait): boolean {
  const row: Row | undefined = CODES[code as Code];
  return row?.includes(trait) ?? false;
}
