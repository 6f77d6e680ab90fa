import { toJson } from '../../../src/ansible/value.js';
import { openCatalog } from '../../../src/catalog/open.js';
import { stateAt } from '../../../src/catalog/refs.js';
import type { Release } from '../../../src/catalog/release.js';
import { ClusterInventory } from '../../../src/inventory/cluster-inventory.js';
import { WorkTree } from '../../../src/repository/files/work-tree.js';
import { findFixes } from '../../../src/run/checks/index.js';
import { judgeRun } from '../../../src/run/judge-run.js';
import { loadKnowledge } from '../../../src/workspace/load-knowledge.js';
import type { Files } from '../../support/files.js';
import { requestFor } from '../../support/inventory.js';
import { scratch } from '../../support/scratch.js';

export const catalog = openCatalog({ dataFolder: '/nonexistent/kplan' });

export const knowledge = loadKnowledge(catalog);

const OLD_NAMES = { kube_control_plane: 'kube-master', kube_node: 'kube-node', k8s_cluster: 'k8s-cluster' };

export const withOldNames = (hosts: string) => hosts.replace(/\w+/g, (word) => OLD_NAMES[word] ?? word);

export interface Options {
  /** The variables that the cluster last ran with, where they differ. */
  earlier?: string;
  files?: Files;
  hosts?: string;
  ansibleArgs?: string[];
  /** In place of the releases that `hop` names. */
  releases?: (Release | undefined)[];
}

export const HOSTS =
  '[kube_control_plane]\ncp1\ncp2\ncp3\n[etcd]\ncp1\ncp2\ncp3\n[kube_node]\nw1\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n';

/** `a: 1; b: 2` is two lines of YAML. */
function viewOf(variables: string, release: Release, { files, hosts = HOSTS, ansibleArgs = [] }: Options) {
  const hostsFile = release.grouping === 'none' ? withOldNames(hosts) : hosts;
  const folder = scratch({
    'hosts.ini': hostsFile,
    'group_vars/all.yml': `${variables.replaceAll('; ', '\n')}\n`,
    ...files,
  });
  const cluster = { name: 'test', inventory: ['hosts.ini'], extraVars: [], ansibleArgs };
  return { cluster, tree: new WorkTree(folder), inventory: requestFor(), pins: [], findings: [], notChecked: [] };
}

/** Judges the run `2.17 2.18`, or with Kubernetes versions other than the defaults `2.20@1.24.6 2.21@1.24.6`. */
export function judge(hop: string, variables: string, options: Options = {}) {
  const [from, to] = hop.split(' ').map((state, index) => {
    const [tag, version] = state.split('@');
    const release = options.releases?.[index] ?? catalog.load(tag);
    return stateAt(release, version ?? release.defaultKubeVersion);
  });
  const view = viewOf(variables, from.release, options);
  const earlier = options.earlier === undefined ? view : viewOf(options.earlier, from.release, options);
  const before = new ClusterInventory(knowledge, earlier).at(from.release, from.kubeVersion);
  const inventory = new ClusterInventory(knowledge, view);
  const { run, transition, needsSettingsRun } = judgeRun({
    inventory,
    before,
    to,
    invocation: { cwd: '/' },
    pending: false,
  });
  const { after } = transition;
  return {
    run,
    after,
    needsSettingsRun,
    /** What is said under a code, as an edit's reason, a finding or something not checked. */
    said: (code: string) => [
      ...run.edits.filter((edit) => edit.code === code).map(({ reason }) => reason),
      ...[...run.findings, ...run.notChecked].filter((each) => each.code === code).map(({ message }) => message),
    ],
    found: (code: string) => run.findings.filter((finding) => finding.code === code),
    /** `name`, or `name@host`. Null where the inventory does not set it. */
    value: (query: string) => {
      const [name, host = 'cp1'] = query.split('@');
      const [reading] = after.read(name, [host]);
      return reading.definition ? toJson(reading.value ?? reading.definition.value) : null;
    },
    fixesLeft: () => findFixes(transition),
  };
}
