import { openCatalog } from '../../src/catalog/open.js';
import type { Waiver } from '../../src/findings/waivers.js';
import type { Plan } from '../../src/plan/plan.js';
import { reportOf } from '../../src/plan/summary.js';
import type { RepositoryOptions } from '../../src/repository/given.js';
import { openRepository } from '../../src/repository/repository.js';
import { loadKnowledge } from '../../src/workspace/load-knowledge.js';
import { Workspace, type WorkspaceOptions } from '../../src/workspace/workspace.js';
import type { Files } from './files.js';

export const catalog = openCatalog({ dataFolder: '/nonexistent' });

export const knowledge = loadKnowledge(catalog);

export const HOSTS = `[kube_control_plane]
cp1

[etcd]
cp1

[kube_node]
w1
w2

[k8s_cluster:children]
kube_control_plane
kube_node
`;
export const HA_HOSTS = HOSTS.replaceAll('cp1', 'cp[1:3]');
export const VARS = 'inventory/prod/group_vars/k8s_cluster.yml';

export function clusterFiles(vars: string, hosts = HOSTS, name = 'prod'): Files {
  return { [`inventory/${name}/hosts.ini`]: hosts, [`inventory/${name}/group_vars/k8s_cluster.yml`]: vars };
}

export function configPinning(pins: Record<string, string>): Files {
  const clusters = Object.entries(pins).map(
    ([name, tag]) => `  - name: ${name}\n    inventory: [inventory/${name}/hosts.ini]\n    kubespray: ${tag}\n`,
  );
  return { 'kplan.yaml': `version: 1\nclusters:\n${clusters.join('')}` };
}

export function galaxyPin(tag: string): Files {
  const source = 'https://github.com/kubernetes-sigs/kubespray';
  return { 'requirements.yml': `collections:\n  - name: ${source}\n    type: git\n    version: ${tag}\n` };
}

type Options = Partial<Omit<WorkspaceOptions, 'waivers'>> &
  Partial<Pick<RepositoryOptions, 'cluster' | 'architectures' | 'extraVars' | 'inventory'>> & {
    waivers?: Waiver[];
    today?: string;
  };

/** Plans in this process, which is quicker than the command line and gives the whole plan. */
export async function planningIn(cwd: string, { waivers = [], today = '2026-12-25', ...options }: Options = {}) {
  const repository = await openRepository({ cwd, catalog, ...options });
  const given = { target: {}, invocation: { cwd }, ...options, waivers: { list: waivers, today } };
  return new Workspace(repository, catalog, given).plan(repository.select());
}

/** With what its runs did not check. */
export async function planIn(cwd: string, options: Options = {}) {
  const { plan } = await planningIn(cwd, options);
  return { ...plan, notChecked: reportOf(plan).notChecked };
}

export function stops({ runs }: Pick<Plan, 'runs'>) {
  return runs.map(({ tag, kubeVersion, pending }) => `${tag} ${kubeVersion}${pending ? ' pending' : ''}`);
}

export function codes(findings: readonly { code: string }[] | undefined) {
  return findings?.map(({ code }) => code);
}
