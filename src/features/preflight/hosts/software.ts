import { possibly, oneOf, surely } from '../../../ansible/reading.js';
import { isTrue } from '../../../ansible/value.js';
import { finding, type Finding } from '../../../findings/finding.js';
import { versionOf, versionsByHost } from '../../../inventory/components.js';
import { describeVersionsSeen } from '../../../inventory/seen-versions.js';
import type { Settings } from '../../../inventory/settings.js';
import { namesOf } from '../../../live/health/hosts.js';
import { isVersion } from '../../../live/seen-versions.js';
import type { ProbedHost } from '../../../live/snapshot/snapshot.js';
import type { SeenVersion } from '../../../repository/evidence.js';
import { listWords } from '../../../model/words.js';

/** By the variable that gives its version, and the group on which Kubespray installs it. */
const PROGRAMS: Record<string, [variable: string, group: string]> = {
  kubelet: ['kube_version', 'k8s_cluster'],
  kubeadm: ['kube_version', 'k8s_cluster'],
  kubectl: ['kube_version', 'kube_control_plane'],
  containerd: ['containerd_version', 'k8s_cluster'],
  runc: ['runc_version', 'k8s_cluster'],
  crio: ['crio_version', 'k8s_cluster'],
  etcd: ['etcd_version', 'etcd'],
};

/** The programs on the hosts that `variable` chooses. */
export function programsSeen(hosts: readonly ProbedHost[], settings: Settings, variable: string): SeenVersion[] {
  if (variable === 'etcd_version' && !surely(settings.first('etcd_deployment_type'), oneOf('host'))) return [];
  return Object.entries(PROGRAMS).flatMap(([what, [own, group]]) => {
    const members = settings.variables.asSet(settings.hosts(group));
    return own !== variable
      ? []
      : hosts.flatMap(({ name, programs: { [what]: version } }) =>
          version && members.has(name) ? [{ what, version, on: name }] : [],
        );
  });
}

/** Those that none of `states` installs, as after a fix by hand. */
export function strayPrograms(hosts: readonly ProbedHost[], ...states: [Settings, ...Settings[]]): Finding[] {
  const strays = [...new Set(Object.values(PROGRAMS).map(([variable]) => variable))].flatMap((variable) => {
    const expected = states.flatMap((each) =>
      variable === 'kube_version'
        ? [each.kubeVersion]
        : [versionOf(each, variable), ...versionsByHost(each, variable).map(({ version }) => version)],
    );
    if (!expected.every((each) => typeof each === 'string')) return [];
    const wrong = programsSeen(hosts, states[0], variable).filter(
      (seen) => !expected.some((each) => isVersion(seen, each)),
    );
    return wrong.length > 0 ? `${describeVersionsSeen(wrong)}, not ${expected[0]}` : [];
  });
  if (strays.length === 0) return [];
  const remedy = "A run installs the plan's version, even an older one. Pin a version that you mean to keep.";
  return [finding('program-differs', { message: `On the hosts, ${strays.join('; ')}.`, remedy })];
}

/** Kubespray removes or replaces these. With Docker, it holds Docker's own packages itself. */
const REPLACED = /^(?:containerd|runc|docker|moby|cri-o|cri-tools|libseccomp|kube(?:let|adm|ctl)\b)/;

export function packageFindings(hosts: readonly ProbedHost[], after: Settings): Finding[] {
  const isDocker = possibly(after.first('container_manager'), oneOf('docker'));
  const upgradesAll = possibly(after.first('system_upgrade'), isTrue);
  const matters = (name: string): boolean =>
    !(isDocker && /^(?:docker|containerd)/.test(name)) && (upgradesAll || REPLACED.test(name));
  const holding = hosts.filter(({ heldPackages }) => heldPackages.some(matters));
  const packages = new Set(holding.flatMap(({ heldPackages }) => heldPackages.filter(matters)));
  const unfinished = hosts.filter(({ signs }) => signs.includes('unfinished-dpkg'));
  return [
    holding.length > 0 &&
      finding('package-held', {
        message: `The package manager holds ${listWords([...packages])} on ${namesOf(holding)}. A task that removes or upgrades such a package fails, or leaves it as it is.`,
        remedy: 'Release it with `apt-mark unhold` or `dnf versionlock delete`.',
      }),
    unfinished.length > 0 &&
      finding('host-cannot-run-tasks', {
        message: `dpkg is at work or was interrupted on ${namesOf(unfinished)}, so every package task fails.`,
        remedy: 'Let it finish, or run `dpkg --configure -a`.',
        subject: 'dpkg',
      }),
  ].filter((each) => each !== false);
}
