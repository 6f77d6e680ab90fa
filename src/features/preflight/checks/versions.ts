import { possibly } from '../../../ansible/reading.js';
import { isTrue } from '../../../ansible/value.js';
import type { ComponentKind } from '../../../catalog/components.js';
import { finding, type Finding, notChecked, type NotChecked, type Report } from '../../../findings/finding.js';
import { type Component, componentsOf } from '../../../inventory/components.js';
import { describeVersionsSeen, kubeletVersions } from '../../../inventory/seen-versions.js';
import type { Settings } from '../../../inventory/settings.js';
import { plainVersion } from '../../../live/snapshot/digest.js';
import { type Node, type Snapshot, wasRead } from '../../../live/snapshot/snapshot.js';
import { shellLine } from '../../../model/shell.js';
import { describeState } from '../../../model/state.js';
import { listWords } from '../../../model/words.js';
import type { SeenVersion } from '../../../repository/evidence.js';
import type { verifySchema } from '../../../schemas/cluster.js';
import type { Result } from '../../../schemas/common.js';
import type { AskedRun } from '../asked-run.js';
import {
  componentVersionsSeen,
  controlPlaneVersions,
  isVersion,
  visibleComponents,
} from '../../../live/seen-versions.js';
import { programsSeen } from '../hosts/software.js';

type VersionCheck = Result<typeof verifySchema>['components'][number];

export interface Versions extends Report {
  checks: VersionCheck[];
  remainingNodes: string[];
  /** An API server and a kubelet showed some version. */
  kubernetesSeen: boolean;
  /** The API servers and every kubelet showed the expected one. */
  kubernetesConfirmed: boolean;
}

interface Expectation {
  name: string;
  variable: string;
  expected: string | null;
  seenVersions: SeenVersion[];
}

function wrongIn({ expected, seenVersions }: Expectation): SeenVersion[] {
  return expected === null ? [] : seenVersions.filter((seen) => !isVersion(seen, expected));
}

function checkOf(expectation: Expectation): VersionCheck {
  const { name, variable, expected, seenVersions } = expectation;
  const running = [...new Set(seenVersions.map(({ version }) => version))];
  const seen = expected !== null && running.length > 0;
  return {
    name,
    variable,
    expected,
    running,
    status: !seen ? 'not-checked' : wrongIn(expectation).length > 0 ? 'differs' : 'ok',
  };
}

function howToResume({ run, after, recordCommand }: AskedRun): string {
  if (!run)
    return `Finish the run to ${describeState(after)}. If the cluster is meant to be elsewhere, correct the record with \`${recordCommand} --from-tag TAG --from VERSION\`.`;
  const where = run.command.cwd === '.' ? '' : ` in ${run.command.cwd}`;
  return `To resume, uncordon the nodes and repeat the same run${where}: \`${shellLine(run.command.argv)}\`.`;
}

function versionFindings(
  kubernetes: readonly Expectation[],
  components: readonly Expectation[],
  asked: AskedRun,
): Finding[] {
  const behind = kubernetes.flatMap(wrongIn);
  const findings = components
    .filter((component) => wrongIn(component).length > 0)
    .map((component) =>
      finding('component-mismatch', {
        message: `The plan predicts ${component.expected}, but ${describeVersionsSeen(wrongIn(component))}.`,
        remedy: asked.hasInventory
          ? 'Let its roll-out finish, or repeat the run. If it is managed outside Kubespray, waive this.'
          : "The prediction is the release's default. Pass the inventory with -i if it pins the version.",
        variable: component.variable,
      }),
    );
  if (behind.length === 0) return findings;
  const message = `Kubernetes should be ${asked.after.kubeVersion}, but ${describeVersionsSeen(behind)}.`;
  return [finding('run-unfinished', { message, remedy: howToResume(asked) }), ...findings];
}

function unseen(checks: readonly VersionCheck[], nodes: readonly Node[]): NotChecked[] {
  const hidden = checks
    .filter(({ status, expected }) => status === 'not-checked' && expected !== null)
    .map(({ name }) => name);
  const unpredicted = checks.filter(({ expected }) => expected === null).map(({ name }) => name);
  const silent = nodes.filter((node) => !node.kubeletVersion).map(({ name }) => name);
  return [
    hidden.length > 0 && `The version of ${listWords(hidden, 10)}, which the cluster does not show.`,
    unpredicted.length > 0 && `The version of ${listWords(unpredicted, 10)}, which the plan could not predict.`,
    silent.length > 0 && `The kubelet of ${listWords(silent)}, which reports no version.`,
  ].flatMap((message) => (message ? [notChecked('component-not-checked', message)] : []));
}

/** kubeadm moves it with Kubernetes. A cluster may have none, as where Cilium takes its place. */
function kubeProxy(settings: Settings, now: Snapshot): (Component & ComponentKind)[] {
  const kind = {
    name: 'kube-proxy',
    variable: 'kube_version',
    image: 'kube-proxy',
    version: settings.kubeVersion,
    pinned: false,
  };
  const isManaged = !['kube_proxy_remove', 'cilium_kube_proxy_replacement'].some((name) =>
    possibly(settings.first(name), (value) => isTrue(value) || value === 'strict'),
  );
  return isManaged && (wasRead(now, 'pods') || wasRead(now, 'workloads')) ? [kind] : [];
}

/** Only the hosts show it. */
function runc(settings: Settings, { hosts }: Snapshot): (Component & ComponentKind)[] {
  return hosts.length > 0 ? componentsOf(settings).filter(({ variable }) => variable === 'runc_version') : [];
}

/** What the cluster runs, against what the plan predicts. */
export function judgeVersions(now: Snapshot, nodes: readonly Node[], asked: AskedRun): Versions {
  const { kubeVersion } = asked.after;
  const kubernetes: Expectation[] = [
    { name: 'API server', variable: 'kube_version', expected: kubeVersion, seenVersions: controlPlaneVersions(now) },
    { name: 'kubelet', variable: 'kube_version', expected: kubeVersion, seenVersions: kubeletVersions(nodes) },
  ];
  const components = [...visibleComponents(asked.after), ...kubeProxy(asked.after, now), ...runc(asked.after, now)].map(
    (component): Expectation => {
      const { name, variable, version } = component;
      const expected = version !== null && plainVersion(version) ? version : null;
      const running = componentVersionsSeen(now, nodes, component);
      const isOnDisk = running.length === 0 && variable !== 'kube_version';
      return {
        name,
        variable,
        expected,
        seenVersions: isOnDisk ? programsSeen(now.hosts, asked.after, variable) : running,
      };
    },
  );
  const checks = [...kubernetes, ...components].map(checkOf);
  return {
    checks,
    remainingNodes: [...new Set([...kubernetes, ...components].flatMap(wrongIn).flatMap(({ on }) => on ?? []))],
    kubernetesSeen: kubernetes.every(({ seenVersions }) => seenVersions.length > 0),
    kubernetesConfirmed:
      kubernetes.every((each) => checkOf(each).status === 'ok') && nodes.every((node) => node.kubeletVersion),
    findings: versionFindings(kubernetes, components, asked),
    notChecked: unseen(checks, nodes),
  };
}
