import { finding, type Finding } from '../../../findings/finding.js';
import { describeVersionsSeen, kubeletVersions } from '../../../inventory/seen-versions.js';
import type { Snapshot } from '../../../live/snapshot/snapshot.js';
import { compareVersions, minorOf, minorsBetween } from '../../../model/version.js';

/** The API servers go first, so every kubelet must support the run's version. Kubespray forces kubeadm's own check. */
export function skewFindings({ nodes, serverVersion }: Snapshot, target: string): Finding[] {
  const kubelets = kubeletVersions(nodes);
  const mostBehind = (version: string): number => (compareVersions(version, '1.25') < 0 ? 2 : 3);
  const old = kubelets.filter(({ version }) => minorsBetween(version, target) > mostBehind(version));
  const young = kubelets.filter(({ version }) => serverVersion && minorsBetween(serverVersion, version) > 0);
  const findings: Finding[] = [];
  if (old.length > 0) {
    const message = `An API server of ${minorOf(target)} does not support a kubelet so old: ${describeVersionsSeen(old)}.`;
    findings.push(finding('version-skew', { message, remedy: 'Upgrade or remove those nodes first.' }));
  }
  if (young.length > 0) {
    // Kubespray installs the kubelet before it runs kubeadm, so a run that failed in between leaves this.
    const fixedByRun = young.every(({ version }) => minorsBetween(target, version) <= 0);
    const message = `A kubelet must not be newer than the API server, which is ${serverVersion}: ${describeVersionsSeen(young)}.`;
    const remedy = 'Upgrade the control plane to that minor before anything else.';
    findings.push(finding('version-skew', { message, remedy, severity: fixedByRun ? 'warning' : 'blocker' }));
  }
  return findings;
}
