import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { OpenCatalog } from '../catalog/release.js';
import { architecturesOfFlag } from '../model/architectures.js';
import type { FileTree } from '../model/file-tree.js';
import type { Secrets } from '../model/secrets.js';
import { type Environment, expandPath } from './ansible-config.js';
import type { Cluster } from './cluster.js';
import type { Given } from './revision.js';
import { readGivenPasswords } from './vault-passwords.js';

/** What the flags say. Paths are from `cwd`. */
export interface RepositoryOptions {
  cwd: string;
  catalog: OpenCatalog;
  environment?: Environment;
  inventory?: readonly string[];
  cluster?: string;
  extraVars?: readonly string[];
  vaultPasswordFiles?: readonly string[];
  runAnsibleInventory?: boolean;
  architectures?: readonly string[];
  kubespray?: string;

  secrets?: Secrets;
}

/** A flag's path made absolute. It may reach the repository through a link, as /tmp does on macOS. */
export function absolutePath(path: string, { cwd, environment = {} }: RepositoryOptions): string {
  const absolute = resolve(cwd, expandPath(path, environment));
  return existsSync(dirname(absolute)) ? join(realpathSync.native(dirname(absolute)), basename(absolute)) : absolute;
}

export function readGiven(options: RepositoryOptions, tree: FileTree): Given {
  const { catalog, cwd, extraVars = [], vaultPasswordFiles = [], kubespray, secrets } = options;
  return {
    catalog,
    secrets,

    extraVars: extraVars.map((each) =>
      /^@./.test(each) ? `@${tree.locate(absolutePath(each.slice(1), options))}` : each,
    ),
    vaultPasswords: readGivenPasswords(vaultPasswordFiles, cwd),
    kubespray: kubespray && resolve(cwd, kubespray),
  };
}

/** Gives a cluster what `-e` and `--arch` add. */
export function flagsAdder(options: RepositoryOptions, given: Given): (cluster: Cluster) => Cluster {
  const architectures = architecturesOfFlag(options.architectures ?? []);
  return (cluster) => ({
    ...cluster,
    extraVars: [...cluster.extraVars, ...given.extraVars],
    architectures: architectures ?? cluster.architectures,
  });
}
