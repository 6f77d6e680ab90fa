import { finding, type Finding, type Report } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import { readTags } from './checkout.js';
import { isSupportedTag, OLDEST_TAG, UPSTREAM } from './refs.js';
import type { Release } from './release.js';
import { withoutCredentials, withTagSource } from './remote.js';
import { isShipped, shippedEffects, shippedIndex, shippedRelease } from './shipped.js';
import { defaultDataFolder, readStored, storedTags, storeRelease } from './store.js';

export interface SyncRequest {
  /** A path or a URL. Defaults to upstream. */
  repository?: string;
  /** Read the known tags again too, and report those that differ. */
  all: boolean;
  progress: Progress;
}

export interface SyncResult extends Report {
  repository: string;
  dataFolder: string;
  added: string[];
  /** How many of the repository's tags the catalog had already. */
  known: number;
  /** The repository's tags that the catalog now has, at the same commit. */
  held: string[];
}

interface Known {
  commit: string;
  load: () => Release;
  /** An older kplan synced it, and read less. */
  isOutdated?: boolean;
}

export function isReadInPart({ effects, openBugs, commit }: Release): boolean {
  return !effects || (!openBugs && !isShipped(commit));
}

/** A damaged file counts as lacking, so that a sync fixes it. */
export function knownTags(dataFolder: string): { known: Map<string, Known>; damaged: Map<string, KplanError> } {
  const known = new Map<string, Known>(
    shippedIndex().map(({ tag, commit }) => [
      tag,
      { commit, load: (): Release => ({ ...shippedRelease(tag), effects: shippedEffects(tag) }) },
    ]),
  );
  const damaged = new Map<string, KplanError>();
  for (const tag of storedTags(dataFolder).filter((each) => !known.has(each))) {
    try {
      const release = readStored(dataFolder, tag);
      known.set(tag, { commit: release.commit, load: () => release, isOutdated: isReadInPart(release) });
    } catch (error) {
      if (!(error instanceof KplanError) || error.code !== 'damaged-catalog') throw error;
      damaged.set(tag, error);
    }
  }
  return { known, damaged };
}

export function differs(message: string): Finding {
  return finding('tag-differs', {
    message,
    remedy: 'The catalog keeps its own. To plan with this one, pin its commit.',
  });
}

/** Adds the tags that the catalog lacks, each as soon as it is read, so that an interrupted sync keeps them. */
export function syncCatalog({ repository = UPSTREAM, all, progress }: SyncRequest): Promise<SyncResult> {
  const dataFolder = defaultDataFolder();
  const { known, damaged } = knownTags(dataFolder);
  const shownAs = withoutCredentials(repository);
  return withTagSource(repository, progress, async (source) => {
    const tags = [...source.tags].filter(([tag]) => isSupportedTag(tag));
    if (tags.length === 0) {
      const advice = 'Name a Kubespray repository; in a clone, run `git fetch --tags` first.';
      throw new KplanError('no-release-tags', `${shownAs} has no release tag from ${OLDEST_TAG} on. ${advice}`);
    }
    const moved = tags.filter(([tag, commit]) => (known.get(tag)?.commit ?? commit) !== commit);
    const findings = moved.map(([tag, commit]) =>
      differs(`${tag} is commit ${commit.slice(0, 12)} in ${shownAs}, not the catalog's.`),
    );
    const isOutdated = (tag: string): boolean => known.get(tag)?.isOutdated === true;
    const wanted = tags.filter(
      ([tag, commit]) => !known.has(tag) || ((all || isOutdated(tag)) && known.get(tag)?.commit === commit),
    );
    const added: string[] = [];
    let count = 0;
    for await (const read of wanted.length > 0 ? readTags(await source.open(wanted.map(([tag]) => tag)), wanted) : []) {
      progress(`Reading ${read.tag}`, { done: ++count, of: wanted.length });
      const had = known.get(read.tag)?.load();
      if ('why' in read) {
        findings.push(finding('tag-unreadable', { message: read.why, remedy: 'A newer kplan may read it.' }));
      } else if (!had || isOutdated(read.tag)) {
        storeRelease(dataFolder, read);
        added.push(read.tag);
        damaged.delete(read.tag);
      } else if (JSON.stringify(had) !== JSON.stringify(read)) {
        findings.push(differs(`${read.tag} is now read differently from what the catalog holds.`));
      }
    }
    for (const error of damaged.values()) throw error;
    const had = tags.filter(([tag]) => known.has(tag)).length;
    const held = tags.flatMap(([tag, commit]) => (added.includes(tag) || known.get(tag)?.commit === commit ? tag : []));
    return { repository: shownAs, dataFolder, added, known: had, held, findings, notChecked: [] };
  });
}
