import { posix } from 'node:path';
import { Cache } from '../model/cache.js';
import type { FileTree } from '../model/file-tree.js';
import { readExtraVars } from './extra-vars.js';
import type { InventoryFiles } from './files.js';
import { definitionsOf, type HostsFile, type Statement } from './hosts/hosts-file.js';
import { readSource } from './hosts/sources.js';
import type { InventoryRequest } from './inventory-request.js';
import { secretsOf } from './secrets.js';
import { buildTopology, type Topology } from './topology.js';
import { type VarsFile, VarsFolder } from './vars-files.js';

export interface VarsFolders {
  groups: VarsFolder;
  hosts: VarsFolder;
}

/** An inventory's files, read but not yet resolved for any host. */
export interface Inventory extends InventoryFiles {
  hostsFiles: readonly HostsFile[];
  topology: Topology;
  /** False where it names no host, and stand-ins take their place so that `group_vars` still count. */
  hasHosts: boolean;
  /** Those beside the sources, then those beside the playbook: the later wins. */
  folders: readonly VarsFolders[];
  extraVars: readonly VarsFile[];
}

/** Where Ansible looks for `group_vars` and `host_vars`. */
export function foldersOf(
  tree: FileTree,
  { sources, playbookFolders }: Pick<InventoryRequest, 'sources' | 'playbookFolders'>,
): string[] {
  const beside = sources.map((source) => (tree.kind(source) === 'directory' ? source : posix.dirname(source)));
  return [...beside, ...playbookFolders];
}

export function loadInventory(tree: FileTree, request: InventoryRequest, cache: Cache = new Cache()): Inventory {
  const files = { tree, request, cache };
  const hostsFiles = request.sources.flatMap((source) => readSource(files, source));
  const folders = foldersOf(tree, request).map((folder) => ({
    groups: new VarsFolder(files, folder, 'group'),
    hosts: new VarsFolder(files, folder, 'host'),
  }));
  const declared = topologyOf(hostsFiles, cache);
  for (const file of hostsFiles) cache.get(file, 'secrets', () => noteSecrets(file, request));
  const hasHosts = declared.hosts.size > 0;
  return {
    ...files,
    hostsFiles,
    topology: hasHosts ? declared : buildTopology([...hostsFiles, standIns(folders, declared)]),
    hasHosts,
    folders,
    extraVars: request.extraVars.map((extra) => readExtraVars(files, extra)),
  };
}

function noteSecrets(file: HostsFile, { secrets }: InventoryRequest): void {
  secrets?.add(secretsOf(definitionsOf(file)));
  secrets?.allow(file.statements.map((each) => ('name' in each ? each.name : undefined)));
}

/** Most edits leave the hosts files alone, and thousands of hosts are then not sorted into groups again. */
function topologyOf(all: readonly HostsFile[], cache: Cache): Topology {
  const files = all.filter((file) => file.statements.length > 0);
  return cache.ofAll(files, 'topology', () => buildTopology(files));
}

/** One control-plane node and one worker, under the group names that the inventory uses. */
function standIns(folders: readonly VarsFolders[], declared: Topology): HostsFile {
  const uses = (name: string): boolean =>
    declared.groups.has(name) || folders.some(({ groups }) => groups.entryFor(name) !== undefined);
  const [cluster, controlPlane, node] =
    uses('k8s-cluster') && !uses('k8s_cluster')
      ? (['k8s-cluster', 'kube-master', 'kube-node'] as const)
      : (['k8s_cluster', 'kube_control_plane', 'kube_node'] as const);
  const statements: Statement[] = [
    { kind: 'host', name: '(control plane)', group: controlPlane },
    { kind: 'host', name: '(control plane)', group: 'etcd' },
    { kind: 'host', name: '(worker)', group: node },
    { kind: 'child', parent: cluster, child: controlPlane },
    { kind: 'child', parent: cluster, child: node },
  ];
  return { file: 'the stand-in hosts', statements, findings: [] };
}
