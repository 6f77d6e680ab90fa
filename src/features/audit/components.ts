import { endOfLifeOf } from '../../advisories/lookup.js';
import type { ClusterNode } from '../../inventory/nodes.js';
import { endOfLife, type Knowledge } from '../../knowledge/knowledge.js';
import type { EndOfLifeDates, KubernetesRange } from '../../knowledge/projects.js';
import type { Installed } from '../../inventory/installed.js';
import { groupBy, pick } from '../../model/collections.js';
import { rangesFor } from '../../run/checks/ranges.js';
import { advisoriesOf } from '../../run/vulnerabilities.js';
import { type Audit, type AuditedComponent, isSerious, type WayOut } from './result.js';

export interface AuditData {
  knowledge: Knowledge;
  dates: EndOfLifeDates;
}

function rangeJson(range: KubernetesRange | undefined): AuditedComponent['kubernetes'] {
  return range && { min: range.noFloor ? null : (range.min ?? null), max: range.max ?? null, url: range.url };
}

/** Kubernetes' date is the one that plans show. */
function endOfLifeFor({ knowledge, dates }: AuditData, { project, version }: Installed): string | undefined {
  if (version === null) return undefined;
  const ofKubernetes = project === 'kubernetes' ? endOfLife(knowledge, version) : undefined;
  return ofKubernetes ?? endOfLifeOf(dates, project, version)?.date ?? undefined;
}

export function auditComponent(
  data: AuditData,
  installed: Installed,
  waysOut?: (installed: Installed, id: string) => WayOut[],
): AuditedComponent {
  const all = advisoriesOf(data.knowledge, installed);
  const held = rangesFor(data.knowledge, installed);
  return {
    name: installed.project,
    ...pick(installed, 'version', 'source', 'file', 'line'),
    endOfLife: endOfLifeFor(data, installed),
    kubernetes: rangeJson(held?.tested ?? held?.required),
    kubernetesRequired: rangeJson(held?.required),
    checked: all !== undefined,
    advisories: (all ?? [])
      .filter(({ setAside }) => setAside === undefined)
      .map((advisory) => ({
        ...pick(advisory, 'id', 'aliases', 'severity', 'fixedIn', 'url', 'needs'),
        waysOut: isSerious(advisory) ? waysOut?.(installed, advisory.id) : undefined,
      })),
    setAside: (all ?? []).flatMap(({ id, setAside }) => (setAside === undefined ? [] : { id, why: setAside })),
  };
}

export function auditSystems(
  { knowledge, dates }: AuditData,
  nodes: readonly Pick<ClusterNode, 'name' | 'osImage'>[],
): Audit['systems'] {
  return [...groupBy(nodes, ({ osImage }) => osImage ?? 'unknown')].map(([name, group]) => {
    const [date] = knowledge.projects.names.systems.flatMap(({ project, pattern }) => {
      const version = new RegExp(pattern).exec(name)?.[1];
      return (version && endOfLifeOf(dates, project, version)?.date) || [];
    });
    return { name, nodes: group.map((node) => node.name), endOfLife: date };
  });
}
