import { oneOf, surely } from '../ansible/reading.js';
import { isTrue } from '../ansible/value.js';
import { versionOf } from './components.js';
import type { CertificateKind } from '../repository/record/record-entry.js';
import type { Settings } from './settings.js';

/** `timer` is that of `auto_renew_certificates`. */
export type Renewal = 'run' | 'timer' | 'kubelet' | 'none';

/** What gives the certificates of a kind a new date. A setting that is not known renews nothing. */
export function renewalOf(kind: CertificateKind, before: Settings, after: Settings): Renewal {
  const is = (wanted: boolean, name: string, settings: Settings = after): boolean =>
    settings
      .read(name, settings.hosts(name.includes('etcd') ? 'etcd' : 'kube_control_plane'))
      .every((reading) => surely(reading, (value) => (value === undefined ? !wanted : isTrue(value) === wanted)));
  if (kind === 'authority') return 'none';
  if (kind === 'kubelet') return is(true, 'kubelet_rotate_certificates', before) ? 'kubelet' : 'none';
  if (kind === 'etcd' && !surely(after.first('etcd_deployment_type'), oneOf('kubeadm')))
    return is(true, 'force_etcd_cert_refresh') ? 'run' : 'none';
  // kubeadm renews a component's certificates only where it writes that component a new manifest.
  const [was, now] = [before, after].map((each) =>
    kind === 'etcd' ? versionOf(each, 'etcd_version') : each.kubeVersion,
  );
  if (was !== now && is(true, 'kubeadm_upgrade_auto_cert_renewal') && is(false, 'kube_external_ca_mode')) return 'run';
  return is(true, 'auto_renew_certificates', before) ? 'timer' : 'none';
}

export const CERTIFICATE_WORDS: Record<CertificateKind, string> = {
  authority: 'a certificate authority',
  'control-plane': 'a certificate of the control plane',
  etcd: 'a certificate of etcd',
  kubelet: "a kubelet's certificate",
};

export const RENEWAL_WORDS: Record<Renewal, string> = {
  run: 'the next run renews it',
  timer: 'the timer of auto_renew_certificates should renew it',
  kubelet: 'the kubelet should renew it',
  none: 'the next run does not renew it',
};

export const HOW_TO_RENEW: Record<CertificateKind, string> = {
  authority: 'No run renews an authority: see "Manual Rotation of CA Certificates" in the Kubernetes docs.',
  'control-plane': 'Run `kubeadm certs renew all` on each control-plane node, and restart its static pods.',
  etcd: "Run the etcd role with force_etcd_cert_refresh: true, or `kubeadm certs renew all` where etcd is kubeadm's.",
  kubelet: "Look at the kubelet's log and at `kubectl get csr`, and at kubelet_rotate_certificates.",
};
