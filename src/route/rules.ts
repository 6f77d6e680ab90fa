import { compareReleases, furthestLine } from '../catalog/refs.js';
import type { LoadedState, Release } from '../catalog/release.js';
import { type Code, codeHas } from '../findings/codes.js';
import { finding, type Finding } from '../findings/finding.js';
import { acceptedVersions, describeVersions, whyNotAccepted } from '../inventory/accepted.js';
import type { Settings } from '../inventory/settings.js';
import { describeState } from '../model/state.js';
import { compareVersions, minorOf, minorsBetween, nextMinor } from '../model/version.js';

const LAST_ETCD_BEFORE_3_6 = '3.5.26';

export function raisesAboveDefault(from: string, release: Release, to: string): boolean {
  return minorsBetween(from, to) > 0 && minorsBetween(release.defaultKubeVersion, to) > 0;
}

export function tripsEtcdGuard(running: string | undefined, next: string | undefined): boolean {
  if (running === undefined || next === undefined) return false;
  return compareVersions(next, '3.6') >= 0 && compareVersions(running, LAST_ETCD_BEFORE_3_6) < 0;
}

export function tripsCalicoGuard(running: string | undefined, release: Release): boolean {
  const floor = release.floors.calico_version;
  return running !== undefined && floor !== undefined && compareVersions(running, floor) < 0;
}

export function notAccepted(release: Release, version: string, settings: Settings): Finding | undefined {
  const accepted = acceptedVersions(release, settings);
  if (accepted.includes(version)) return undefined;
  const supported = accepted.filter((each) => minorsBetween(release.defaultKubeVersion, each) <= 0);
  return finding('kube-version-not-accepted', {
    variable: 'kube_version',
    subject: describeState({ tag: release.tag, kubeVersion: version }),
    message: `${release.tag} does not accept Kubernetes ${version}: ${whyNotAccepted(release, version, settings)}.`,
    remedy: `It accepts ${describeVersions(supported)}.`,
  });
}

/** Every planning rule that a run breaks. Releases that are known to be broken are among the hazards. */
export function brokenRules(from: LoadedState, to: LoadedState, settings: Settings): Finding[] {
  const [was, will] = [from.release, to.release];
  const moves = `from ${from.kubeVersion} to ${to.kubeVersion}`;
  const floor = will.floors.calico_version;
  const rules: [broken: boolean, code: Code, message: string, remedy: string, variable?: string][] = [
    [
      compareReleases(will, was) < 0,
      'kubespray-downgrade',
      `Kubespray goes back from ${was.tag} to ${will.tag}, which takes components down with it.`,
      `Stay at ${was.tag} or go forward.`,
    ],
    [
      compareVersions(will.line, furthestLine(was)) > 0,
      'kubespray-line-skipped',
      `Kubespray goes from ${was.tag} to ${will.tag}${will.released ? '' : ` (which counts as v${will.line})`}, past v${furthestLine(was)} and its migrations.`,
      'Run each line in turn.',
    ],
    [
      compareVersions(to.kubeVersion, from.kubeVersion) < 0,
      'kube-downgrade',
      `Kubernetes goes down ${moves}, and Kubespray would not stop it.`,
      `Use ${from.kubeVersion} or later.`,
      'kube_version',
    ],
    [
      minorsBetween(from.kubeVersion, to.kubeVersion) > 1,
      'kube-minor-skipped',
      `Kubernetes goes ${moves}, past ${nextMinor(from.kubeVersion)}. kubeadm refuses that only after a node is drained.`,
      'Raise one minor in each run.',
      'kube_version',
    ],
    [
      raisesAboveDefault(from.kubeVersion, will, to.kubeVersion) &&
        acceptedVersions(will, settings).includes(to.kubeVersion),
      'kube-version-checksum-not-support',
      `${will.tag} has checksums for ${to.kubeVersion}, but supports Kubernetes only up to ${minorOf(will.defaultKubeVersion)}.`,
      `Raise it with v${nextMinor(will.line)}.`,
      'kube_version',
    ],
    [
      tripsEtcdGuard(from.etcd, to.etcd),
      'etcd-3-6-needs-3-5-26',
      `etcd goes from ${from.etcd} to ${to.etcd}, but must run ${LAST_ETCD_BEFORE_3_6} or later before it goes to 3.6.`,
      `Bring etcd to ${LAST_ETCD_BEFORE_3_6} or later in a run before this one: raise or remove etcd_version.`,
      'etcd_version',
    ],
    [
      to.calico !== undefined && tripsCalicoGuard(from.calico, will),
      'calico-running-version-too-old',
      `The cluster will be running Calico ${from.calico}, and ${will.tag} refuses anything below ${floor}.`,
      `Bring Calico to ${floor} or later in a run before this one: raise or remove calico_version.`,
      'calico_version',
    ],
  ];
  const findings = rules
    .filter(([broken]) => broken)
    .map(([, code, message, remedy, variable]) =>
      finding(code, { message, remedy, variable, subject: describeState(to) }),
    );
  return [...findings, notAccepted(will, to.kubeVersion, settings) ?? []].flat();
}

export function isSkip({ code }: Finding): boolean {
  return codeHas(code, 'skip');
}

export function isAboutRelease({ code }: Pick<Finding, 'code'>): boolean {
  return codeHas(code, 'needsNoVersion');
}
