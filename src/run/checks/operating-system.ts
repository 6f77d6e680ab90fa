import { valueIfKnown } from '../../ansible/reading.js';
import { isTrue, toText, type Value } from '../../ansible/value.js';
import { type ClusterNode, kubeletNodes, nodesOf } from '../../inventory/nodes.js';
import { hasTrait, type NodeKnowledge, type OperatingSystem } from '../../knowledge/knowledge.js';
import type { AnyCode, Code } from '../../findings/codes.js';
import { finding, type NotChecked, notChecked, type Severity } from '../../findings/finding.js';
import { describeNodes, systemOf } from '../../hazards/node-systems.js';
import type { Transition } from '../../hazards/transition.js';
import { componentsOf } from '../../inventory/components.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { compareVersions, minorOf } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { NodeSystem } from '../../repository/evidence.js';
import type { CheckResult } from './check.js';

/** A node as one run meets it. */
interface Case {
  node: ClusterNode;
  run: Settings;
  system?: OperatingSystem;
  /** Whether the node's release is this one or older. */
  upTo: (release: string | undefined) => boolean;
  limits: NodeKnowledge['limits'];
  /** Undefined where it is unknown, so that a setting which would lift a limit never counts unseen. */
  value: (name: string) => Value | undefined;
}

interface Rule {
  code: Code;
  judge: (node: Case) => Severity | false;
  /** `nodes` names them with their operating system. */
  message: (nodes: string, run: Settings) => string;
  remedy: string;
  /** What it needs to know of a node beside its system. */
  needs?: keyof NodeSystem;
  /** Where this is known of a node, its system does not matter. */
  settledBy?: keyof NodeSystem;
  /** It holds for etcd members that run no kubelet, too. */
  isForEtcd?: boolean;
}

function atLeast(version: string | null | undefined, floor: string): boolean {
  return compareVersions(version ?? '0', floor) >= 0;
}

const RULES: readonly Rule[] = [
  {
    code: 'el8-python-too-old',
    isForEtcd: true,
    judge: ({ run, system, upTo }) =>
      upTo(system?.oldPython) && hasTrait(run.knowledge, run.release, 'needsNewPython') && 'blocker',
    message: (nodes, { tag }) => `${tag} needs an Ansible that cannot manage packages with the Python of ${nodes}.`,
    remedy: 'Move the nodes to release 9 first. v2.28 is the last line for them.',
  },
  {
    code: 'containerd-needs-newer-glibc',
    settledBy: 'libc',
    judge: ({ node, run, system, upTo, value, limits }) => {
      const containerd = componentsOf(run).find(({ variable }) => variable === 'containerd_version');
      if (!containerd || (node.runtime ?? 'containerd') !== 'containerd') return false;
      if (
        !hasTrait(run.knowledge, run.release, 'needsNewGlibc') ||
        (node.libc ? atLeast(node.libc, limits.containerdGlibc) : !upTo(system?.oldGlibc)) ||
        isTrue(value('containerd_static_binary'))
      )
        return false;
      // Which glibc an older, pinned build needs is not known.
      return atLeast(containerd.version, limits.containerdNeedsGlibc) ? 'blocker' : 'warning';
    },
    message: (nodes, { tag, knowledge }) =>
      `The containerd of ${tag} needs glibc ${knowledge.nodes.limits.containerdGlibc}, so it does not start on ${nodes}.`,
    remedy: 'Set containerd_static_binary: true.',
  },
  {
    code: 'kernel-too-old',
    needs: 'kernelVersion',
    judge: ({ node: { kernelVersion, isControlPlane }, run, value, limits }) => {
      if (
        !kernelVersion ||
        atLeast(minorOf(kernelVersion), limits.oldestKernel) ||
        !atLeast(run.kubeVersion, limits.joinChecksKernel) ||
        atLeast(run.kubeVersion, limits.kernelOnlyWarns)
      )
        return false;
      if (/\b(all|SystemVerification)\b/i.test(toText(value('kubeadm_ignore_preflight_errors') ?? ''))) return false;
      // Kubespray runs `kubeadm upgrade` only on the control plane, and that checks the kernel only in later minors.
      return isControlPlane && atLeast(run.kubeVersion, limits.upgradeChecksKernel) ? 'blocker' : 'warning';
    },
    message: (nodes, { kubeVersion, knowledge }) =>
      `kubeadm ${minorOf(kubeVersion)} refuses a kernel before ${knowledge.nodes.limits.oldestKernel}, as on ${nodes}: when a node joins, and in ${knowledge.nodes.limits.upgradeChecksKernel} when it upgrades the control plane.`,
    remedy: 'Upgrade the kernel, or add SystemVerification to kubeadm_ignore_preflight_errors.',
  },
  {
    code: 'cgroup-v1-refused',
    needs: 'forcesCgroupV1',
    settledBy: 'cgroupVersion',
    judge: ({ node, run, system, upTo, value, limits }) =>
      (node.cgroupVersion ? node.cgroupVersion === 1 : node.forcesCgroupV1 === true || upTo(system?.cgroupV1)) &&
      atLeast(run.kubeVersion, limits.refusesCgroupV1) &&
      isTrue(value('kubelet_fail_cgroup_v1') ?? true) &&
      (node.cgroupVersion ? 'blocker' : 'warning'),
    message: (nodes, { kubeVersion }) =>
      `The kubelet ${minorOf(kubeVersion)} does not start on cgroup v1, with which ${nodes} boots.`,
    remedy:
      '`stat -fc %T /sys/fs/cgroup` must print cgroup2fs. Else switch, or set kubelet_fail_cgroup_v1: false and ignore SystemVerification.',
  },
  {
    code: 'os-dropped',
    isForEtcd: true,
    judge: ({ run, system, upTo }) =>
      Object.entries(system?.droppedBy ?? {}).some(
        ([line, release]) => atLeast(run.release.line, line) && upTo(release),
      ) && 'warning',
    message: (nodes, { tag }) =>
      `${tag} no longer supports ${nodes}. It does not check, so it fails late or works only by chance.`,
    remedy: 'Upgrade or replace the nodes first.',
  },
];

function casesOf(nodes: readonly ClusterNode[], run: Settings): Case[] {
  return nodes.map((node) => {
    const system = systemOf(run.knowledge, node.osImage);
    const own = system && node.osImage?.match(system.pattern)?.[1];
    return {
      node,
      run,
      system,
      limits: run.knowledge.nodes.limits,
      upTo: (release) => own !== undefined && release !== undefined && atLeast(release, own),
      value: (name) => {
        const readings = run.read(name);
        const ofNode = readings.find(({ hosts }) => run.variables.asSet(hosts).has(node.host ?? ''));
        const reading = ofNode ?? (readings.length === 1 ? readings[0] : undefined);
        return reading && valueIfKnown(reading);
      },
    };
  });
}

function gapsOf(nodes: readonly ClusterNode[], run: Settings): NotChecked[] {
  const silent = nodes.filter((node) => !node.osImage).map((node) => node.name);
  const unfamiliar = nodes.filter(({ osImage }) => osImage && !systemOf(run.knowledge, osImage));
  return [
    silent.length > 0 && `The operating system of ${listWords(silent, 3)}, which is not reported.`,
    unfamiliar.length > 0 && `Whether Kubespray suits ${describeNodes(unfamiliar)}, which kplan does not know.`,
  ].flatMap((message) => (message ? [notChecked('node-os-not-checked', message)] : []));
}

export function checkOperatingSystems({ after }: Transition): CheckResult {
  const nodes = nodesOf(after);
  if (nodes.length === 0) return {};
  const cases = casesOf(nodes, after);
  const findings = RULES.flatMap(({ code, judge, message, remedy, isForEtcd }) =>
    [
      ...groupBy(
        cases.filter(({ node }) => isForEtcd || !node.isEtcdOnly),
        judge,
      ),
    ].flatMap(([severity, group]) => {
      const text = message(describeNodes(group.map(({ node }) => node)), after);
      return severity ? finding(code, { severity, message: text, remedy, subject: 'nodes' }) : [];
    }),
  );
  return {
    findings,
    notChecked: gapsOf(kubeletNodes(after), after),
  };
}

/** The nodes' systems are all that it takes to decide it. */
export function isAboutSystems(code: AnyCode): boolean {
  return RULES.some((rule) => rule.code === code && rule.needs === undefined);
}

/** A curated entry can only warn of what depends on a node. With enough known of every node, the rules here decide. */
export function isDecidedByNodes(code: AnyCode, settings: Settings): boolean {
  const rule = RULES.find((each) => each.code === code);
  if (!rule) return false;
  const nodes = kubeletNodes(settings);
  const { needs = 'osImage', settledBy } = rule;
  const isKnown = (node: ClusterNode): boolean =>
    (settledBy !== undefined && node[settledBy] !== undefined) ||
    (systemOf(settings.knowledge, node.osImage) !== undefined && node[needs] !== undefined);
  return nodes.length > 0 && nodes.every(isKnown);
}
