import { possibly } from '../../../ansible/reading.js';
import { scalarsOf, toText } from '../../../ansible/value.js';
import type { Severity } from '../../../findings/finding.js';
import type { Settings } from '../../../inventory/settings.js';
import { isFromTag } from '../../../knowledge/knowledge.js';
import { readShippedData } from '../../../model/package-root.js';

export interface KubeadmComponent {
  /** In `kubeadm-config`. */
  section: string;
  /** The variable with the operator's own flags. */
  extraArgs: string;
  /** The flags that kubeadm or Kubespray writes, and whose values kplan does not compare. */
  always: string[];
  /** The variable that gives a flag its value. */
  values: Record<string, string>;
  /** By the start of a flag's name, the variables of which one must be on for Kubespray to write it. */
  switches: Record<string, string[]>;
}

interface KubeadmKnowledge {
  since: Record<'enforcesChecks' | 'readsConfigMap' | 'uploadsConfig', string>;
  /** Later ones read the socket from a file on the node. */
  needsSocketAnnotationBelow: string;
  corefile: {
    /** The CoreDNS to which kubeadm would migrate, by its first version that does. */
    targetFrom: Record<string, string>;
    knownThrough: string;
    /** Those that it can migrate, with their options. */
    plugins: Record<string, string[]>;
  };
  components: Record<string, KubeadmComponent>;
}

export const KUBEADM = readShippedData('kubeadm.json') as KubeadmKnowledge;

export function releaseHas({ release }: Settings, trait: keyof KubeadmKnowledge['since']): boolean {
  return isFromTag(release, KUBEADM.since[trait]);
}

/** What it means that one of kubeadm's preflight checks fails. Undefined where the run ignores that check. */
export function severityOfCheck(after: Settings, name: string): Severity | undefined {
  const reading = after.first('kubeadm_ignore_preflight_errors');
  const mayIgnore = possibly(reading, (value) =>
    scalarsOf(value ?? []).some((each) => ['all', name.toLowerCase()].includes(toText(each).toLowerCase())),
  );
  if (!releaseHas(after, 'enforcesChecks')) return undefined;
  return !mayIgnore ? 'blocker' : reading.status === 'unknown' ? 'warning' : undefined;
}

export const AFTER_THE_DRAIN = 'The run stops with the first control-plane node drained.';
