import { TemplateError } from '../../ansible/jinja/render.js';
import { Float, toText, type ValueMap } from '../../ansible/value.js';
import { ARCHITECTURES, type Architecture } from '../../model/state.js';
import { compareVersions, minorOf, withoutV } from '../../model/version.js';
import type { Release } from '../release.js';
import { fails, type Evaluator, type Outcome, type View } from './evaluator.js';

const BINARIES = ['kubeadm', 'kubelet', 'kubectl', 'hyperkube'];

/** Every run renders these, whatever the cluster uses. */
const LOOKUPS = [
  ...'etcd coredns pod_infra containerd runc crictl crio cni calico cilium flannel nodelocaldns helm metrics_server'
    .split(' ')
    .map((name) => `${name}_version`),
  'snapshot_controller_image_tag',
];

/** How far around the default minor the look-ups are tried. */
const MINORS_AROUND = 6;

export type KubernetesTables = Pick<
  Release,
  'defaultKubeVersion' | 'minKubeVersion' | 'leadingV' | 'kubeVersions' | 'kubeMinors' | 'kubeChecksumTables'
>;

export interface KubernetesSurvey {
  tables: KubernetesTables;
  /** Those under the minimum too. */
  resolvingMinors: string[];
  at: (kubeVersion: string, architecture?: Architecture) => View;
}

export function scalarText(outcome: Outcome): string | undefined {
  return typeof outcome === 'string' || typeof outcome === 'number' || outcome instanceof Float
    ? toText(outcome)
    : undefined;
}

/** `0` is upstream's placeholder. */
export function isChecksum(outcome: Outcome): boolean {
  return typeof outcome === 'string' && /^(?:(?:sha256:)?[\da-f]{64}|sha512:[\da-f]{128})$/i.test(outcome);
}

function requiredVersion(view: View, name: string): string {
  const outcome = view(name);
  if (outcome instanceof TemplateError) throw new Error(`for ${name}, ${outcome.message}`);
  if (typeof outcome === 'string' && /^v?\d+\.\d+\.\d+$/.test(outcome)) return outcome;
  throw new Error(outcome === undefined ? `no role defines ${name}` : `its ${name} is not a version`);
}

function versionsListed(table: Outcome): string[] {
  if (!(table instanceof Map)) return [];
  return [...table].flatMap(([key, item]) => (/^v?\d+\.\d+\.\d+$/.test(key) ? [withoutV(key)] : versionsListed(item)));
}

export function surveyKubernetes(evaluator: Evaluator, values: ValueMap): KubernetesSurvey {
  const defaults = evaluator.view();
  const spelled = requiredVersion(defaults, 'kube_version');
  const minKubeVersion = withoutV(requiredVersion(defaults, 'kube_version_min_required'));
  const leadingV = spelled.startsWith('v');
  const at: KubernetesSurvey['at'] = (version, architecture) =>
    evaluator.view({ kube_version: (leadingV ? 'v' : '') + version }, architecture);
  const resolves = (version: string): boolean => {
    const view = at(version);
    return !LOOKUPS.some((name) => fails(view, name));
  };

  const binaries = BINARIES.filter((binary) => values.has(`${binary}_binary_checksum`));
  const kubeChecksumTables = binaries.map((binary) => `${binary}_checksums`);
  const listed = new Set(kubeChecksumTables.flatMap((table) => versionsListed(defaults(table))));
  const usable = [...listed]
    .sort(compareVersions)
    .filter((version) => compareVersions(version, minKubeVersion) >= 0 && resolves(version));
  const accepted = (architecture: Architecture): string[] =>
    usable.filter((version) => {
      const view = at(version, architecture);
      return binaries.every(
        (binary) => !fails(view, `${binary}_binary_checksum`) && isChecksum(view(`${binary}_binary_checksum`)),
      );
    });
  const kubeVersions = Object.fromEntries(
    ARCHITECTURES.map((name) => [name, accepted(name)]),
  ) as Release['kubeVersions'];
  if (kubeVersions.amd64.length === 0)
    throw new Error('it accepts no Kubernetes version, by the tables that kplan knows');

  const [major = 1, minor = 0] = minorOf(spelled).split('.').map(Number);
  const around = Array.from(
    { length: 2 * MINORS_AROUND + 1 },
    (_, index) => `${major}.${minor - MINORS_AROUND + index}`,
  );
  const resolvingMinors = around.filter((each) => resolves(`${each}.0`));
  const kubeMinors = resolvingMinors.filter((each) => compareVersions(each, minorOf(minKubeVersion)) >= 0);
  const defaultKubeVersion = withoutV(spelled);
  return {
    tables: { defaultKubeVersion, minKubeVersion, leadingV, kubeVersions, kubeMinors, kubeChecksumTables },
    resolvingMinors,
    at,
  };
}
