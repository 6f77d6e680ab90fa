import { resolve } from 'node:path';
import { finding, type Finding } from '../../findings/finding.js';
import { pick } from '../../model/collections.js';
import { didYouMean } from '../../model/did-you-mean.js';
import { KplanError } from '../../model/errors.js';
import { listWords } from '../../model/words.js';
import type { Cluster } from '../cluster.js';
import { folderOf, isWithin, withParents } from '../files/paths.js';
import { candidateNames, newCluster } from './discovery.js';
import { missingInventory, resolveSources, separateClusters, sniffFolder, sniffHostsFile } from './hosts-files.js';
import type { Layout } from './layout.js';

export interface Selection {
  cluster: Cluster;
  findings: Finding[];
  /** The repository does not know it. */
  unlisted?: boolean;
}

export const NO_INVENTORY: Cluster = newCluster('default', []);

const MOST_LISTED = 30;

function chooseOne(clusters: readonly Cluster[], where: string, isListed: boolean = true): KplanError {
  const rows = clusters.slice(0, MOST_LISTED).map(({ name, inventory }) => `  ${name} (${inventory.join(', ')})`);
  const more = clusters.length > MOST_LISTED ? [`  and ${clusters.length - MOST_LISTED} more`] : [];
  const heading = `There are ${clusters.length} clusters ${where}. Pass --cluster NAME, or -i with one hosts file:`;
  return new KplanError(
    'several-clusters',
    [
      heading,
      ...rows,
      ...more,
      ...(isListed ? [] : ['`kplan init` writes them to kplan.yaml, where you can correct the list.']),
    ].join('\n'),
  );
}

function clustersBelow({ clusters, tree, place }: Layout, folder: string): Cluster[] {
  const real = (path: string): string => resolve(place.cwd, tree.realPath(path));
  return clusters.filter(({ inventory }) => inventory.some((source) => isWithin(real(source), real(folder))));
}

function selectByName(layout: Layout, name: string): Cluster {
  const cluster = layout.found.get(name)?.cluster;
  if (cluster) return cluster;
  const names = [...layout.found.keys()];
  const known =
    names.length > 0
      ? `The clusters are ${listWords(names, MOST_LISTED)}.`
      : 'None was found here: pass -i, or list one with `kplan init -i PATH`.';
  throw new KplanError('unknown-cluster', `There is no cluster "${name}".${didYouMean(name, names)} ${known}`);
}

/** The known cluster that `-i FOLDER` means. Undefined where the folder is an inventory of its own. */
function clusterInFolder(
  layout: Layout,
  [folder = '.', other]: readonly string[],
  name: string | undefined,
): Cluster | undefined {
  if (other !== undefined || layout.tree.kind(folder) !== 'directory') return undefined;
  const below = clustersBelow(layout, folder);
  const named = below.find((cluster) => cluster.name === name);
  const files = sniffFolder(layout.tree, folder);
  const holdsOthers = !files.some((file) => file.hasHosts) && !layout.tree.list(folder).includes('group_vars');
  const isOne = below.length === 1 && (holdsOthers || layout.config.clusters.length > 0);
  if (named || isOne) return named ?? below[0];
  if (
    below.length > 1 &&
    (holdsOthers || separateClusters(files).length > 0 || !files.some((file) => file.hasControlPlane))
  )
    throw chooseOne(below, `in ${folder}`);
  return undefined;
}

/** Another hosts file beside a cluster's variables, such as saved ansible-inventory output, is that cluster. */
function clusterBeside(
  { tree, clusters, config }: Layout,
  inventory: readonly string[],
  usualName: string | undefined,
): Cluster | undefined {
  const folderFor = (sources: readonly string[]): string => tree.realPath(folderOf(tree, sources.at(-1) ?? '.'));
  const folder = folderFor(inventory);
  const [beside, other] = clusters.filter((each) => folderFor(each.inventory) === folder);
  if (!beside || other) return undefined;
  const isSame =
    config.clusters.length === 0 ? beside.name === usualName : separateClusters(sniffFolder(tree, folder)).length === 0;
  return isSame ? beside : undefined;
}

/** The cluster that `-i` means: a known one where it names that one's inventory. */
export function selectByInventory(
  layout: Layout,
  paths: readonly string[],
  name: string | undefined,
  namedBy: string,
): Selection {
  const { tree, place } = layout;
  const missing = paths.find((path) => tree.kind(path) === 'missing');
  if (missing !== undefined) throw missingInventory(missing, namedBy);
  const below = clusterInFolder(layout, paths, name);
  if (below) return { cluster: below, findings: [] };

  const { inventory, findings } = resolveSources(tree, paths);
  const known = layout.clustersWith(inventory);
  const named = name === undefined ? undefined : layout.found.get(name)?.cluster;
  if (named && known.length > 0 && !known.includes(named)) {
    throw new KplanError(
      'usage',
      `-i names the inventory of ${known[0]?.name}, and --cluster names ${name}. Pass one of them.`,
    );
  }
  if (!named && known.length > 1) throw chooseOne(known, `that read ${listWords(paths)}`);
  const candidates = candidateNames(tree, place, inventory);
  const same = named ?? known[0] ?? clusterBeside(layout, inventory, candidates[0]);
  if (same)
    return {
      cluster: known.includes(same) && same.inventory.length === inventory.length ? same : { ...same, inventory },
      findings,
    };
  const free = name ?? candidates.find((each) => !layout.found.has(each)) ?? inventory.join(',');
  return {
    cluster: { ...newCluster(free, inventory), ...pick(layout.config, 'duration', 'addons', 'os') },
    findings,
    unlisted: true,
  };
}

/** By name, else the one at or around the working folder, else Ansible's default inventory. */
export function selectCluster(layout: Layout, name: string | undefined): Selection {
  if (name !== undefined) return { cluster: selectByName(layout, name), findings: [] };
  const { tree, place } = layout;
  const { inventory, inventoryFrom } = layout.ansibleConfig();
  const defaults = inventory.filter((path) => tree.kind(path) !== 'missing');
  if (inventoryFrom === 'ANSIBLE_INVENTORY' && inventory.length > 0)
    return selectByInventory(layout, inventory, undefined, inventoryFrom);
  const around = withParents(place.cwd).filter((folder) => isWithin(folder, place.root));
  let near: Cluster[] = [];
  for (const folder of around) if (near.length === 0 && folder !== place.root) near = clustersBelow(layout, folder);
  const [only, second] = near.length > 0 ? near : layout.clusters;
  if (only && !second) return { cluster: only, findings: [] };
  const [usual, other] = defaults.length > 0 ? layout.clustersWith(resolveSources(tree, defaults).inventory) : [];
  if (usual && !other && layout.config.clusters.length === 0 && (near.length === 0 || near.includes(usual))) {
    const message = `${usual.name} is the default inventory in ${inventoryFrom}. --cluster picks one of the others.`;
    return { cluster: usual, findings: [finding('cluster-from-ansible-config', { message, file: inventoryFrom })] };
  }
  if (only) throw chooseOne(near.length > 0 ? near : layout.clusters, 'here', layout.config.file !== undefined);
  const files = resolveSources(tree, defaults).inventory.map((source) => sniffHostsFile(tree, source));
  const isOwnDefault = files.some((file) => file.forKubespray || file.isOpaque) && !inventoryFrom.startsWith('/');
  if (isOwnDefault) return selectByInventory(layout, defaults, undefined, inventoryFrom);
  return { cluster: NO_INVENTORY, findings: [], unlisted: true };
}
