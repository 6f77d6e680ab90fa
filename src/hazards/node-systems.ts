import type { NodeCondition } from '../knowledge/hazard-schema.js';
import type { Knowledge, OperatingSystem } from '../knowledge/knowledge.js';
import { mergeReports, type NotChecked, type Report } from '../findings/finding.js';
import { evidenceUrls } from './fixes-upstream.js';
import { holdsFor } from './window.js';
import type { Settings } from '../inventory/settings.js';
import { groupBy } from '../model/collections.js';
import { listWords } from '../model/words.js';

/** What a snapshot or Ansible's facts tell of a node. */
export interface NodeSystem {
  name: string;
  /** Undefined without an inventory. */
  host?: string;
  osImage?: string;
  kernelVersion?: string;
  runtime?: string;
  isControlPlane: boolean;
  /** Its kernel's command line asks for cgroup v1. */
  forcesCgroupV1?: boolean;
}

export function systemOf({ nodes }: Knowledge, osImage: string = ''): OperatingSystem | undefined {
  return nodes.systems.find(({ pattern }) => new RegExp(pattern).test(osImage));
}

export function describeNodes(nodes: readonly NodeSystem[]): string {
  const groups = groupBy(nodes, (node) => node.osImage ?? `kernel ${node.kernelVersion}`);
  return listWords(
    [...groups].map(
      ([system, group]) =>
        `${system} (${listWords(
          group.map(({ name }) => name),
          3,
        )})`,
    ),
  );
}

const DISTRIBUTIONS: Record<string, string> = {
  RedHat: 'Red Hat Enterprise Linux',
  Rocky: 'Rocky Linux',
  OracleLinux: 'Oracle Linux',
  Amazon: 'Amazon Linux',
};

/** The nodes as `--facts` describes them. Empty without that flag. */
export function systemsInFacts(settings: Settings): NodeSystem[] {
  const { factsOf } = settings;
  if (!factsOf || !settings.hasHosts) return [];
  const controlPlane = settings.variables.asSet(settings.hosts('kube_control_plane'));
  return settings.hosts('k8s_cluster').map((host) => {
    const {
      ansible_distribution: name,
      ansible_distribution_version: version,
      ansible_kernel: kernelVersion,
      ansible_cmdline: commandLine,
    } = factsOf(host) ?? {};
    const osImage = name && `${DISTRIBUTIONS[name] ?? name} ${version ?? ''}`.trim();
    const forcesCgroupV1 = /^(?:0|false|no)$/i.test(String(commandLine?.['systemd.unified_cgroup_hierarchy']));
    return { name: host, host, osImage, kernelVersion, forcesCgroupV1, isControlPlane: controlPlane.has(host) };
  });
}

/** Those that run the system which a hazard needs. Undefined where it names none, or a node that might is not known. */
export function nodesWithSystem({ system }: NodeCondition, nodes: readonly NodeSystem[]): NodeSystem[] | undefined {
  if (system === undefined || nodes.length === 0) return undefined;
  const found = nodes.filter(({ osImage }) => new RegExp(system).test(osImage?.replace(' GNU/Linux', '') ?? ''));
  return found.length > 0 || nodes.every(({ osImage }) => osImage) ? found : undefined;
}

/** Turns what a plan asks to check on the nodes into findings, or drops it, where their systems decide it. */
export function settleOnNodes(items: readonly NotChecked[], nodes: readonly NodeSystem[], run: Settings): Report {
  const reports = items.map((item): Partial<Report> => {
    const hazard = run.knowledge.hazards.find(
      ({ code, onNodes }) => code === item.code && onNodes?.check === item.onNodes,
    );
    const found = hazard?.onNodes && nodesWithSystem(hazard.onNodes, nodes);
    if (found?.length === 0) return {};
    if (!found || !hazard.onNodes?.settles) return { notChecked: [item] };
    const severity = hazard.severity === 'blocker' && holdsFor(hazard, run.release) ? 'blocker' : 'warning';
    const message = `${item.message} That concerns ${describeNodes(found)}.`;
    return { findings: [{ code: item.code, severity, message, evidence: evidenceUrls(hazard) }] };
  });
  return mergeReports(reports);
}
