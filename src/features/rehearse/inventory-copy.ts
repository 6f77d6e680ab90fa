import {
  existsSync,
  lstatSync,
  realpathSync,
  type Stats,
  mkdirSync,
  readdirSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { walkFolder } from '../../ansible/files.js';
import { safeSources } from '../../ansible/hosts/sources.js';
import { foldersOf } from '../../ansible/inventory.js';
import { nodeVersions } from '../../inventory/kube-version.js';
import { spell } from '../../inventory/roles.js';
import type { Settings } from '../../inventory/settings.js';
import { withRealBooleans } from '../../inventory/switches.js';
import { systemCode } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { asExtraVars } from '../../run/command.js';

function filesIn(tree: FileTree, path: string): string[] {
  const kind = tree.kind(path);
  return kind === 'directory' ? walkFolder(tree, path) : kind === 'file' ? [path] : [];
}

/**
 * Writes an inventory as a commit or a run's edits have it, below `target` at its own absolute path, and gives Ansible's
 * arguments for it.
 */
export function copyInventory(settings: Settings, cwd: string, target: string): string[] {
  const { tree, request, hostsFiles } = settings.draft;
  const copyOf = (path: string): string => join(target, resolve(cwd, path));
  const varsFolders = foldersOf(tree, request).flatMap((folder) =>
    ['group_vars', 'host_vars'].map((name) => join(folder, name)),
  );
  const passed = request.extraVars.flatMap((each) =>
    typeof each === 'string' && each.startsWith('@') ? each.slice(1) : [],
  );
  const isRead = (path: string): boolean =>
    hostsFiles.some(({ file, statements }) => statements.length > 0 && file === tree.realPath(path));
  // Ansible skips an .ini file in a folder, where kplan takes it if it alone has hosts.
  const sources = request.sources.flatMap((source) => {
    const read = filesIn(tree, source).filter(isRead);
    return read.some((file) => file.endsWith('.ini')) ? read : (safeSources(settings.draft, source) ?? source);
  });
  const files = new Set([...request.sources, ...varsFolders, ...passed].flatMap((path) => filesIn(tree, path)));
  for (const file of files) {
    mkdirSync(dirname(copyOf(file)), { recursive: true });
    writeFileSync(copyOf(file), tree.read(file));
  }
  const extraVars = request.extraVars.flatMap((each) => {
    if (typeof each === 'string') return each.startsWith('@') ? `@${copyOf(tree.locate(each.slice(1)))}` : each;
    return each.unreadable === undefined ? asExtraVars(each) : [];
  });
  return [
    ...sources.flatMap((source) => ['-i', copyOf(source)]),
    ...withRealBooleans(
      [...extraVars, ...versionArgument(settings)].flatMap((each) => ['-e', each]),
      settings.release,
    ),
  ];
}

/** Some systems let users pass through /home, but not list it. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (['EACCES', 'ENOENT'].includes(systemCode(error))) return [];
    throw error;
  }
}

/** Links what each folder holds into its copy, as a template may read any file from `inventory_dir` or `playbook_dir`. */
export function linkSurroundings(folders: readonly string[], target: string): void {
  const statsOf = (path: string): Stats | undefined => lstatSync(join(target, path), { throwIfNoEntry: false });
  // Chosen before any link is made, so that nothing is written through one.
  for (const folder of [...new Set(folders)].filter(
    (each) =>
      existsSync(join(target, each)) && realpathSync(join(target, each)) === join(target, each).replace(/\/$/, ''),
  )) {
    for (const name of namesIn(folder).filter((each) => !/^(?:group|host)_vars$/.test(each)))
      if (!statsOf(join(folder, name))) symlinkSync(join(folder, name), join(target, folder, name));
  }
}

/** The record or a flag may name a version that the files do not. */
function versionArgument(settings: Settings): string[] {
  const { release, kubeVersion } = settings;
  const [oldest] = nodeVersions(settings);
  const stated = oldest?.reading.definition ? oldest.version : release.defaultKubeVersion;
  return stated === kubeVersion ? [] : [`kube_version=${spell(release, 'kube_version', kubeVersion)}`];
}
