import { valueIfKnown } from '../../../ansible/reading.js';
import { toText } from '../../../ansible/value.js';
import { finding, type Finding } from '../../../findings/finding.js';
import type { Settings } from '../../../inventory/settings.js';
import type { Node, Snapshot } from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { ARCHITECTURES } from '../../../model/state.js';
import { compareVersions, minorOf, minorsBetween } from '../../../model/version.js';
import { listWords } from '../../../model/words.js';
import { type NodeHosts, readByNode } from '../../../live/hosts.js';
import { describeVersionsSeen, kubeletVersions, runtimeOf } from '../../../live/seen-versions.js';

export function etcdFindings({ etcdHealthy }: Snapshot): Finding[] {
  if (etcdHealthy !== false) return [];
  const message = "The API server's /readyz reports that etcd is not healthy.";
  return [finding('etcd-unhealthy', { message, remedy: 'Fix etcd first: a run restarts its members.' })];
}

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

export function runtimeFindings(nodeHosts: NodeHosts, settings: Settings): Finding[] {
  const readingOf = readByNode(settings, 'container_manager', nodeHosts);
  const mismatches = nodeHosts.nodes.flatMap((node) => {
    const reading = readingOf(node.name);
    const running = runtimeOf(node)?.name.replace('cri-o', 'crio');
    const wanted = reading && !reading.secret ? valueIfKnown(reading) : undefined;
    if (!running || wanted === undefined || toText(wanted) === running) return [];
    return [{ node: node.name, running, wanted: toText(wanted), definition: reading?.definition }];
  });
  return [...groupBy(mismatches, ({ running, wanted }) => `${running} ${wanted}`).values()].map((group) => {
    const [{ running, wanted, definition }] = group;
    const nodes = listWords(group.map(({ node }) => node));
    return finding('runtime-differs', {
      message: `container_manager is ${wanted}, but ${running} runs on ${nodes}. The run would replace the runtime, which Kubespray does not support.`,
      remedy: `Set container_manager: ${running}.`,
      variable: 'container_manager',
      file: definition?.file,
      line: definition?.line,
    });
  });
}

/** The plan has judged its own architectures. One more is a blocker only if the release cannot install it. */
export function architectureFindings(
  nodes: readonly Node[],
  { architectures, release, kubeVersion }: Settings,
): Finding[] {
  return [...groupBy(nodes, (node) => node.architecture)].flatMap(([name, group]) => {
    const architecture = ARCHITECTURES.find((known) => known === name);
    if (name === undefined || (architecture && architectures.includes(architecture))) return [];
    const missing =
      architecture && release.kubeVersions[architecture].includes(kubeVersion)
        ? (release.downloadProblems[architecture]?.[minorOf(kubeVersion)] ?? [])
        : [`Kubernetes ${kubeVersion}`];
    const planned = `The plan is for ${listWords(architectures)}, but ${name} runs on ${listWords(group.map((node) => node.name))}.`;
    const all = [...architectures, name].map((each) => `--arch ${each}`).join(' ');
    return finding('architecture-differs', {
      severity: missing.length > 0 ? 'blocker' : 'warning',
      message:
        missing.length > 0 ? `${planned} For it, ${release.tag} cannot download ${listWords(missing)}.` : planned,
      remedy: architecture ? `Plan with ${all}, or set arch in kplan.yaml.` : 'Upgrade those nodes another way.',
    });
  });
}
