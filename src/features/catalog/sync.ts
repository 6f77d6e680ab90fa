import { defaultDataFolder } from '../../catalog/store.js';
import { syncCatalog, type SyncRequest } from '../../catalog/sync.js';
import { finding } from '../../findings/finding.js';
import { KplanError } from '../../model/errors.js';
import type { catalogSyncSchema } from '../../schemas/catalog.js';
import type { Result } from '../../schemas/common.js';
import { rootToSaveIn, saveReleases } from './share.js';

export type Synced = Result<typeof catalogSyncSchema>;

export const DATA_NAMES = { vulnerabilities: 'vulnerabilities', endOfLife: 'ends of life' } as const;

interface Request extends SyncRequest {
  /** Each source that is not given is the public one. */
  advisories: boolean;
  osv?: string;
  endOfLife?: string;
  /** Keep the tags in the repository around the working folder too. */
  save?: boolean;
}

async function refreshData(request: Request): Promise<Synced['data']> {
  const { END_OF_LIFE_ADDRESS, OSV_ADDRESS, refresh } = await import('../../advisories/refresh.js');
  const usual = request.advisories ? { osv: OSV_ADDRESS, endOfLife: END_OF_LIFE_ADDRESS } : {};
  const { osv = usual.osv, endOfLife = usual.endOfLife } = request;
  request.progress('Reading vulnerabilities and dates');
  return refresh({ dataFolder: defaultDataFolder(), osv, endOfLife });
}

/** With only a source of data named, upstream is not asked for tags. */
export async function sync(request: Request): Promise<Synced> {
  const namesData = (request.osv ?? request.endOfLife) !== undefined;
  const wantsTags = !namesData || request.advisories || request.all || request.save || request.repository !== undefined;
  const root = request.save ? rootToSaveIn(process.cwd()) : undefined;
  const { held, ...tags } = wantsTags
    ? await syncCatalog(request)
    : { repository: '', dataFolder: defaultDataFolder(), added: [], known: 0, held: [], findings: [], notChecked: [] };
  const saved = root === undefined ? undefined : saveReleases(root, tags.dataFolder, held);
  const data = namesData || request.advisories ? await refreshData(request) : [];
  const refused = data.filter(({ outcome }) => outcome === 'refused');
  if (refused.length > 0) {
    const lines = refused.map(({ kind, asOf, reason }) => `The ${DATA_NAMES[kind]} stay as of ${asOf}. ${reason}`);
    throw new KplanError('data-not-refreshed', [...lines, 'Whatever else was synced is kept.'].join('\n'));
  }
  const doubts = data.flatMap(({ reason }) =>
    reason === undefined ? [] : finding('data-not-refreshed', { message: reason }),
  );
  return { ...tags, saved, data, findings: [...tags.findings, ...doubts] };
}
