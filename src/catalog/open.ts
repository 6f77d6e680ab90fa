import { KplanError } from '../model/errors.js';
import { readShippedData } from '../model/package-root.js';
import { compareVersions, minorOf } from '../model/version.js';
import { keepCommit, readKeptCommit } from './kept-commits.js';
import { compareReleases, findRef, indexEntry, OLDEST_TAG } from './refs.js';
import type { Catalog, IndexEntry, OpenCatalog, Release } from './release.js';
import { isShipped, shippedEffects, shippedIndex, shippedRelease } from './shipped.js';
import { defaultDataFolder, readStored, storedTags } from './store.js';

/** The shipped releases and the synced ones. Nothing is read until it is needed. */
export function openCatalog(options: { dataFolder?: string } = {}): OpenCatalog {
  const folder = options.dataFolder ?? defaultDataFolder();
  const shipped = shippedIndex();
  const added = new Map<string, Release>();
  const loaded = new Map<string, Release>();
  const aliases = new Map<string, string>();
  const unreadable = new Map<string, string>();
  let sorted: IndexEntry[] | undefined;

  function refs(): IndexEntry[] {
    if (sorted) return sorted;
    const synced = storedTags(folder).filter((tag) => !findRef(shipped, tag));
    for (const tag of synced) added.set(tag, readStored(folder, tag));
    return (sorted = [...shipped, ...[...added.values()].map(indexEntry)].sort(compareReleases));
  }

  function add(release: Release): Release {
    if (refs().some((ref) => ref.tag === release.tag)) return catalog.load(release.tag);
    added.set(release.tag, release);
    sorted = [...refs(), indexEntry(release)].sort(compareReleases);
    return release;
  }

  const catalog: OpenCatalog = {
    get refs() {
      return refs();
    },
    get date() {
      return refs()
        .reduce((newest, { date }) => (date > newest ? date : newest), '')
        .slice(0, 10);
    },
    find: (name) => findRef(refs(), aliases.get(name) ?? name),
    effectsOf: ({ tag, commit, effects }) =>
      effects ??
      (shippedIndex().some((each) => each.tag === tag && each.commit === commit) ? shippedEffects(tag) : undefined),
    ships: ({ commit }) => isShipped(commit),
    get announced() {
      return (readShippedData('kubespray.json') as Partial<Catalog>).announced;
    },
    addShared(release) {
      if (findRef(shipped, release.tag)) return;
      sorted = [...refs().filter(({ tag }) => tag !== release.tag), indexEntry(release)].sort(compareReleases);
      added.set(release.tag, release);
    },
    load(name) {
      const ref = catalog.find(name);
      if (!ref) throw unknownRelease(name, catalog, unreadable.get(name) ?? unreadable.get(`v${name}`));
      const release = added.get(ref.tag) ?? loaded.get(ref.tag) ?? shippedRelease(ref.tag);
      loaded.set(ref.tag, release);
      return release;
    },
    readKept(commit) {
      const kept = readKeptCommit(folder, commit, catalog);
      return kept && add(kept);
    },
    async readFrom(repository, ref) {
      const { readRef } = await import('./checkout.js');
      const release = add(
        catalog.readKept(ref) ?? (await readRef(catalog, repository, ref, (read) => keepCommit(folder, read, catalog))),
      );
      if (!catalog.find(ref)) aliases.set(ref, release.tag);
      return release;
    },
    readFolder: async (copy) => add((await import('./vendored.js')).readVendored(catalog, copy)),
    async addCheckout(dir) {
      const { isGitDirectory, readNewTags } = await import('./checkout.js');
      const hasHistory = isGitDirectory(dir);
      for (const read of hasHistory ? await readNewTags(catalog, dir) : []) {
        if ('why' in read) unreadable.set(read.tag, read.why);
        else add(read);
      }
      try {
        aliases.set('HEAD', (await (hasHistory ? catalog.readFrom(dir, 'HEAD') : catalog.readFolder(dir))).tag);
      } catch (error) {
        // A checkout whose HEAD is of no use may still have been passed for its tags.
        if (!hasHistory || !(error instanceof KplanError)) throw error;
        unreadable.set('HEAD', error.message);
      }
    },
  };
  return catalog;
}

/** From the catalog, else any branch or commit of the checkout that `--kubespray` names. */
export async function loadRelease(catalog: OpenCatalog, name: string, checkout: string | undefined): Promise<Release> {
  if (checkout === undefined) return catalog.load(name);
  await catalog.addCheckout(checkout);
  return loadFromCheckout(catalog, name, checkout);
}

export async function loadFromCheckout(catalog: OpenCatalog, name: string, checkout: string): Promise<Release> {
  const isVersion = /^[vV]?\d+\.\d+(?:\.\d+)?$/.test(name);
  return catalog.find(name) || isVersion ? catalog.load(name) : catalog.readFrom(checkout, name);
}

function unknownRelease(name: string, catalog: Catalog, why: string | undefined): KplanError {
  if (why !== undefined) return new KplanError('unreadable-release', why);
  if (/^[vV]?\d+\.\d+(?:\.\d+)?$/.test(name) && compareVersions(name, OLDEST_TAG) < 0) {
    const advice = minorOf(name).startsWith('1.')
      ? 'If that is a Kubernetes version, pass it to --from or --to.'
      : `Upgrade to ${OLDEST_TAG} by hand first, or build a new cluster.`;
    return new KplanError(
      'release-too-old',
      `Kubespray ${name} is older than ${OLDEST_TAG}, where kplan starts. ${advice}`,
    );
  }
  if (/^[\da-f]{7,40}$/.test(name)) {
    return new KplanError(
      'unknown-release',
      `Kubespray ${name} is a commit that has no tag, so kplan has to read it. Run \`git submodule update --init\` if it is a submodule's, or pass a clone that has it with --kubespray DIR.`,
    );
  }
  const newest = catalog.refs.findLast((ref) => ref.released)?.tag;
  return new KplanError(
    'unknown-release',
    `Kubespray ${name} is not in the catalog, which is from ${catalog.date} and ends at ${newest}. ` +
      'Run `kplan catalog sync` for newer tags (with --save, for everyone who uses the repository), or pass a checkout with --kubespray DIR. `kplan catalog list` shows the rest.',
  );
}
