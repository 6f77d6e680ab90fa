import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { git, write, type Files } from '../support/files.js';

/** The `group_vars` of v2.27.1's sample, by their path in an inventory. */
export function sampleVariables(clone: string, folder: string): Record<string, string> {
  mkdirSync(folder, { recursive: true });
  const archive = execFileSync('git', ['-C', clone, 'archive', 'v2.27.1:inventory/sample', 'group_vars']);
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

function hostsFile(workers: number) {
  const address = (index: number) => `198.18.${index >> 8}.${index & 255}`;
  const hosts = (name: string, count: number, first: number) =>
    Array.from(
      { length: count },
      (_, index) => `${name}${index} ansible_host=${address(first + index)} ip=${address(first + index)}`,
    );
  const groups = ['[etcd:children]', 'kube_control_plane', '[k8s_cluster:children]', 'kube_control_plane', 'kube_node'];
  return ['[kube_control_plane]', ...hosts('cp', 3, 0), '[kube_node]', ...hosts('w', workers, 3), ...groups, ''].join(
    '\n',
  );
}

/** A committed repository in which no two clusters have a file alike, so that no cache flatters the figures. */
export function writeFleet(folder: string, sample: Record<string, string>, clusters: number, workers = 6) {
  const names = Array.from({ length: clusters }, (_, index) => `c${index}`);
  for (const name of names) {
    const files: Files = { 'hosts.ini': `# ${name}\n${hostsFile(workers)}` };
    for (const [path, text] of Object.entries(sample)) files[path] = `${text}\n# ${name}\n`;
    write(join(folder, 'inventory', name), files);
  }
  const entries = names.map(
    (name, index) =>
      `  - name: ${name}\n    inventory: [inventory/${name}/hosts.ini]\n    kubespray: v2.27.1\n    wave: ${1 + (index % 3)}\n`,
  );
  const schedule = 'schedule:\n  concurrency: 20\n  windows: [{days: [tue, thu], start: "18:00", end: "23:00"}]\n';
  write(folder, { 'kplan.yaml': `version: 1\nclusters:\n${entries.join('')}${schedule}` });
  git(folder, 'init', '-q', '-b', 'main');
  git(folder, 'add', '-A');
  git(folder, '-c', 'gc.auto=0', 'commit', '-qm', 'fleet');
  return folder;
}
