import { join } from 'node:path';
import { Vault } from 'ansible-vault';
import { FINISHED_POD, list, node } from '../cluster/objects.js';
import { commit, git, read, write, type Files } from './files.js';
import { HOSTS as HOSTS_TEXT } from './planning.js';
import { scratch, scratchRepository } from './scratch.js';

// A repository with one cluster, whose kplan.yaml names it and pins its release.

export const HOSTS = 'inventory/prod/hosts.ini';
export const VARS = 'inventory/prod/group_vars/k8s_cluster/k8s-cluster.yml';
export const RECORD = '.kplan-state.yaml';

export function prodFiles(tag: string, version: string, variables = '', config = ''): Files {
  return {
    [HOSTS]: HOSTS_TEXT,
    [VARS]: `kube_version: ${version}\n${variables}\n`,
    'kplan.yaml': `version: 1\nclusters:\n  - name: prod\n    inventory: [${HOSTS}]\n    kubespray: ${tag}\n    arch: amd64\n${config}`,
  };
}

/** Committed on `main`, with the branch `change` checked out. */
export function prod(tag: string, version: string, variables = '', files: Files = {}) {
  const folder = scratchRepository({ ...prodFiles(tag, version, variables), ...files });
  git(folder, 'checkout', '-q', '-b', 'change');
  return folder;
}

export function recordOf(tag: string, version: string): Files {
  return { [RECORD]: `version: 1\nclusters:\n  prod: {tag: ${tag}, kubeVersion: ${version}}\n` };
}

export function replace(folder: string, file: string, old: string, text: string) {
  if (!read(folder, file).includes(old)) throw new Error(`${file} does not hold ${old}`);
  write(folder, { [file]: read(folder, file).replace(old, () => text) });
}

/** Makes `main` what the work tree is now. */
export function merge(folder: string) {
  commit(folder);
  git(folder, 'branch', '-f', 'main');
}

export const PASSWORD = 'invented-password';

export const encrypted = (text: string) => new Vault({ password: PASSWORD }).encryptSync(text, '');

/** A file outside the repository. */
export const outside = (content: string | Buffer) => join(scratch({ file: content }), 'file');

/** What kubectl prints of these nodes, with no pod that runs and no budget. */
export function nodesAt(version: string, names = ['cp1', 'w1', 'w2'], objects: object[] = []) {
  const items = [...names.map((name) => node(name, { version })), FINISHED_POD, ...objects];
  return (
    list(items) +
    JSON.stringify({ kind: 'PodDisruptionBudgetList', items: [] }) +
    JSON.stringify({ serverVersion: { gitVersion: `v${version}` } })
  );
}
