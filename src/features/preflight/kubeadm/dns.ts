import { finding, notChecked, type Report } from '../../../findings/finding.js';
import type { Settings } from '../../../inventory/settings.js';
import type { Snapshot } from '../../../live/snapshot/snapshot.js';
import { compareVersions, minorOf } from '../../../model/version.js';
import { listWords } from '../../../model/words.js';
import { AFTER_THE_DRAIN, KUBEADM, severityOfCheck } from './knowledge.js';

const [PLUGINS, MIGRATION] = ['CoreDNSUnsupportedPlugins', 'CoreDNSMigration'];

function isMigrated(entry: string): boolean {
  const [plugin = '', option] = entry.split(' ');
  const { plugins } = KUBEADM.corefile;
  if (!Object.hasOwn(plugins, plugin)) return option !== undefined;
  return option === undefined || plugins[plugin]!.includes(option);
}

/** Why kubeadm refuses, and the checks that then fail. */
function objection(
  { corefile, dnsVersions = [] }: Snapshot,
  target: string,
): [why: string, checks: string[]] | undefined {
  const [version = ''] = dnsVersions;
  const both = [PLUGINS, MIGRATION];
  if (corefile === null) return ['the ConfigMap coredns has no Corefile', both];
  if (dnsVersions.length > 1) return ['several Deployments have the label k8s-app=kube-dns', both];
  if (version === target) return undefined;
  if (!/^\d+\.\d+\.\d+$/.test(version)) return [`the tag of the CoreDNS image, "${version}", is no version`, both];
  if (compareVersions(version, target) > 0) return [`CoreDNS ${version} is newer than its own ${target}`, both];
  const unknown = (corefile ?? []).filter((entry) => !isMigrated(entry));
  return unknown.length > 0 ? [`it does not know ${listWords(unknown)} in the Corefile`, [PLUGINS]] : undefined;
}

/** kubeadm asks whether it could migrate CoreDNS, although Kubespray does not let it. */
export function judgeDnsMigration(snapshot: Snapshot, after: Settings): Partial<Report> {
  const { targetFrom, knownThrough } = KUBEADM.corefile;
  const isEnforced = (check: string): boolean => severityOfCheck(after, check) !== undefined;
  if (snapshot.corefile === undefined || !snapshot.dnsVersions || ![PLUGINS, MIGRATION].some(isEnforced)) return {};
  const kubeadm = `kubeadm ${minorOf(after.kubeVersion)}`;
  const [, target] =
    Object.entries(targetFrom).findLast(([from]) => compareVersions(from, after.kubeVersion) <= 0) ?? [];
  if (target === undefined || compareVersions(minorOf(after.kubeVersion), knownThrough) > 0)
    return { notChecked: [notChecked('kubeadm-not-checked', `Whether ${kubeadm} can migrate this CoreDNS.`)] };
  const [why, checks = []] = objection(snapshot, target) ?? [];
  const failing = checks.filter(isEnforced);
  if (failing.length === 0) return {};
  const refusal = finding('kubeadm-cannot-migrate-dns', {
    severity: severityOfCheck(after, failing[0]!),
    message: `${kubeadm} refuses to upgrade, because ${why}. ${AFTER_THE_DRAIN}`,
    remedy: `Kubespray installs CoreDNS itself, so it is safe to add ${listWords(failing)} to kubeadm_ignore_preflight_errors.`,
    variable: 'kubeadm_ignore_preflight_errors',
  });
  return { findings: [refusal] };
}
