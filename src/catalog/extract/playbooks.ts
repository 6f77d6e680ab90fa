import { minorOf } from '../../model/version.js';
import type { Release } from '../release.js';
import type { SourceTree } from './source-tree.js';

/** From Ansible's own support table, for the releases whose docs have none. */
const PYTHON_BY_ANSIBLE: Record<string, string> = {
  '2.7': '3.5-3.7',
  '2.8': '3.5-3.7',
  '2.9': '3.5-3.8',
  '2.10': '3.5-3.9',
};

function textOf(source: SourceTree, paths: RegExp): string {
  return [...source].flatMap(([path, { text }]) => (paths.test(path) ? [text] : [])).join('\n');
}

function ansibleNeeds(source: SourceTree): Release['ansible'] {
  const check = textOf(source, /^(?:upgrade-cluster|(?:playbooks\/)?ansible_version)\.yml$/);
  const min = (/minimal_ansible_version: ["']?([\d.]+)/.exec(check) ??
    /ansible_version.*"([\d.]+)", *">="/.exec(check))?.[1];
  if (min === undefined) throw new Error('it does not say which Ansible it needs');
  const below = /maximal_ansible_version: ["']?([\d.]+)/.exec(check)?.[1];
  const requirements = source.get('requirements.txt')?.text.match(/^ansible[^\s#]*/gm) ?? [];
  // Where the docs list several versions of Ansible, the last is the one that requirements.txt installs.
  const documented = [
    ...textOf(source, /^docs\//).matchAll(/^\|[^|\n]*2\.\d+[^|\n]*\|[^|\n]*?(3\.\d+) *- *(3\.\d+) *\|/gm),
  ].at(-1);
  const python = documented
    ? `${documented[1]}-${documented[2]}`
    : PYTHON_BY_ANSIBLE[minorOf(requirements.at(-1) ?? '')];
  return { min, below, requirements, python };
}

export function extractPlaybookTables(source: SourceTree): Pick<Release, 'ansible' | 'grouping' | 'playbooks'> {
  const firstOf = (...paths: string[]): string | undefined => paths.find((path) => source.has(path));
  const upgrade = firstOf('upgrade-cluster.yml', 'upgrade_cluster.yml', 'playbooks/upgrade_cluster.yml');
  if (upgrade === undefined) throw new Error('it has no upgrade playbook');
  const groups = textOf(source, /^(?:legacy_groups\.yml|playbooks\/|roles\/dynamic_groups\/)/);
  return {
    ansible: ansibleNeeds(source),
    grouping: groups.includes('group_mappings') ? 'derived' : groups.includes('group_by') ? 'mapped' : 'none',
    playbooks: { upgrade, facts: firstOf('playbooks/facts.yml', 'facts.yml') },
  };
}
