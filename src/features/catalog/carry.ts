import { parseExported, storeExported } from '../../advisories/carry.js';
import { loadProjectData } from '../../advisories/store.js';
import { isTaggedRelease } from '../../catalog/release-schema.js';
import { defaultDataFolder, readStored, storedTags, storeRelease } from '../../catalog/store.js';
import { differs, isReadInPart, knownTags } from '../../catalog/sync.js';
import { type ChecksummedFormat, checksummedText, damagedFile, parseChecksummed } from '../../model/checksummed.js';
import { LIMITS } from '../../model/limits.js';
import { readBounded } from '../../model/read-file.js';
import { decodeText } from '../../model/text.js';
import { compareVersions } from '../../model/version.js';
import { saveOutput } from '../../model/write-file.js';
import type { catalogExportSchema, catalogImportSchema } from '../../schemas/catalog.js';
import type { Result } from '../../schemas/common.js';
import { rootToSaveIn, saveReleases } from './share.js';

export type Exported = Result<typeof catalogExportSchema>;
export type Imported = Result<typeof catalogImportSchema>;

const FORMAT: ChecksummedFormat = {
  key: 'content',
  version: 1,
  heading: { kind: 'KplanCatalog' },
  remedy: 'Nothing was imported. Export and copy it again.',
};

/** The data is the one in use, because this kplan may ship a newer one than the kplan that imports it. */
export function exportCatalog(file: string): Exported {
  const folder = defaultDataFolder();
  const tags = storedTags(folder).sort(compareVersions);
  const data = {
    vulnerabilities: loadProjectData(folder, 'vulnerabilities'),
    endOfLife: loadProjectData(folder, 'endOfLife'),
  };
  const content = { releases: tags.map((tag) => readStored(folder, tag)), ...data };
  saveOutput(file, checksummedText(FORMAT, content), 'Choose another file.');
  const kinds = (['vulnerabilities', 'endOfLife'] as const).map((kind) => ({ kind, asOf: data[kind].asOf }));
  return { file, releases: tags, data: kinds, findings: [], notChecked: [] };
}

/** All of the file is checked before anything is stored. */
export function importCatalog(file: string, save: boolean = false): Imported {
  const root = save ? rootToSaveIn(process.cwd()) : undefined;
  const content = parseChecksummed(FORMAT, file, decodeText(readBounded(file, LIMITS.fileBytes), file)) as {
    releases?: unknown;
  };
  const { releases } = content;
  if (!Array.isArray(releases) || !releases.every(isTaggedRelease))
    throw damagedFile(FORMAT, file, 'it holds something that is not a release');
  const data = parseExported(content, file);
  // It would outrank every refresh until that day. Two machines' dates may be a day apart.
  const tomorrow = new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);
  const late = Object.values(data).find(({ asOf }) => asOf > tomorrow);
  if (late) throw damagedFile(FORMAT, file, `it has data of ${late.asOf}, which lies ahead of this machine's clock`);

  const dataFolder = defaultDataFolder();
  const { known } = knownTags(dataFolder);
  const fresh = releases.filter((release) => {
    const had = known.get(release.tag);
    return !had || (had.isOutdated && had.commit === release.commit && !isReadInPart(release));
  });
  const moved = releases.filter(({ tag, commit }) => (known.get(tag)?.commit ?? commit) !== commit);
  for (const release of fresh) storeRelease(dataFolder, release);
  return {
    file,
    dataFolder,
    added: fresh.map(({ tag }) => tag),
    known: releases.length - fresh.length,
    saved:
      root === undefined
        ? undefined
        : saveReleases(
            root,
            dataFolder,
            releases.filter((each) => !moved.includes(each)).map(({ tag }) => tag),
          ),
    data: storeExported(dataFolder, data).map((kind) => ({ kind, asOf: data[kind]!.asOf })),
    findings: moved.map(({ tag, commit }) =>
      differs(`${tag} is commit ${commit.slice(0, 12)} in ${file}, not the catalog's.`),
    ),
    notChecked: [],
  };
}
