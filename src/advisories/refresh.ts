import { isDeepStrictEqual } from 'node:util';
import { hasCode, KplanError } from '../model/errors.js';
import { readShippedData } from '../model/package-root.js';
import { namesOf, type Corrections } from './corrections.js';
import { isAddress, LIMITS, shown, type Limits } from './download.js';
import { PRODUCTS } from './end-of-life-product.js';
import { readEndOfLifeSource } from './end-of-life-source.js';
import { importEndOfLife } from './import-end-of-life.js';
import { importOsv } from './import-osv.js';
import { readOsvSource } from './osv-source.js';
import { inUse, type Kind, type ProjectData, shipped, storeProjectData } from './store.js';

/** Go's records and GitHub's, which have severities. */
export const OSV_ADDRESS = 'https://osv-vulnerabilities.storage.googleapis.com/Go/all.zip';
export const END_OF_LIFE_ADDRESS = 'https://endoflife.date/api/v1';

/** Go's database never deletes a record, but may move one to another module. A copy that lacks more is partial. */
const MOST_MOVED = 3;

export interface RefreshRequest {
  dataFolder: string;
  /** A path or an address. Nothing is read for a source that is not given. */
  osv?: string;
  endOfLife?: string;
  limits?: Partial<Limits>;
  /** YYYY-MM-DD. */
  today?: string;
}

export interface Refreshed {
  kind: Kind;
  /** Without credentials. */
  source: string;
  /** After `refused` the old data is still in use. */
  outcome: 'updated' | 'unchanged' | 'refused';
  /** Of the data that is in use now. */
  asOf: string;
  /** Why it was refused, or why the date did not move. Whole sentences. */
  reason?: string;
}

/** A source that has been read. */
interface Offer<Data> {
  asOf: string | undefined;
  /** What a whole copy would have. */
  lacks: string[];
  merge: (asOf: string, onlyAdds: boolean) => Data;
}

type Reader<Which extends Kind> = (
  source: string,
  limits: Limits,
  known: { earlier: ProjectData[Which]; corrections: Corrections },
) => Promise<Offer<ProjectData[Which]>>;

const readVulnerabilities: Reader<'vulnerabilities'> = async (source, limits, known) => {
  const { records, asOf } = await readOsvSource(source, limits);
  const ids = new Set(records.map(({ id }) => id));
  const names = Object.values(shipped('vulnerabilities').projects).flatMap((all) => all.flatMap(namesOf));
  const lacks = [...new Set(names)].filter((name) => name.startsWith('GO-') && !ids.has(name));
  return {
    asOf,
    lacks: lacks.length > MOST_MOVED ? lacks : [],
    merge: (day, onlyAdds) => importOsv({ ...known, records, asOf: day, onlyAdds }),
  };
};

const readEndOfLife: Reader<'endOfLife'> = async (source, limits, known) => {
  const { products, asOf } = await readEndOfLifeSource(source, limits);
  return {
    asOf,
    lacks: PRODUCTS.filter((name) => !products.some((product) => product.name === name)),
    merge: (day, onlyAdds) => importEndOfLife({ ...known, products, asOf: day, onlyAdds }),
  };
};

async function refreshOne<Which extends Kind>(
  kind: Which,
  source: string,
  read: Reader<Which>,
  { dataFolder, limits, today = new Date().toISOString().slice(0, 10) }: RefreshRequest,
): Promise<Refreshed> {
  if (source === '') throw new KplanError('usage', 'A source cannot be empty. Name a folder or an address.');
  const name = shown(source);
  const { data: earlier, isDamaged } = inUse(dataFolder, kind);
  const refused = (reason: string): Refreshed => ({
    kind,
    source: name,
    outcome: 'refused',
    asOf: earlier.asOf,
    reason,
  });
  const corrections = readShippedData('projects/corrections.json') as Corrections;
  let offer: Offer<ProjectData[Which]>;
  try {
    offer = await read(source, { ...LIMITS, ...limits }, { earlier, corrections });
  } catch (error) {
    if (hasCode(error, 'unreadable-file', 'limit-exceeded', 'git-failed')) return refused(error.message);
    throw error;
  }
  const { asOf, lacks } = offer;
  if (asOf !== undefined && asOf < earlier.asOf) {
    return refused(`${name} is from ${asOf}, which is older than the data in use (${earlier.asOf}).`);
  }
  const more = lacks.length > 1 ? ` and ${lacks.length - 1} more` : '';
  const partial = lacks.length > 0 ? `${name} is not complete: it lacks ${lacks[0]}${more}.` : undefined;
  if (partial && isAddress(source)) return refused(partial);
  // A folder of a few records is of use, but must not make the rest look up to date.
  const doubt = partial ?? (asOf === undefined ? `${name} does not say how old it is.` : undefined);
  // A date in the future would make every later source look older.
  const day = doubt || !asOf ? earlier.asOf : [earlier.asOf, asOf, today].sort()[1]!;
  const data = offer.merge(day, doubt !== undefined);
  const isSame = isDeepStrictEqual(data, earlier);
  if (!isSame || isDamaged) storeProjectData(dataFolder, kind, data);
  const reason = doubt && `${doubt} It can only add to the data, whose date stays ${day}.`;
  return { kind, source: name, outcome: isSame ? 'unchanged' : 'updated', asOf: day, ...(reason && { reason }) };
}

/** One result for each source that is given. A source that is refused does not stop the other. */
export async function refresh(request: RefreshRequest): Promise<Refreshed[]> {
  const { osv, endOfLife } = request;
  const results: Refreshed[] = [];
  if (osv !== undefined) results.push(await refreshOne('vulnerabilities', osv, readVulnerabilities, request));
  if (endOfLife !== undefined) results.push(await refreshOne('endOfLife', endOfLife, readEndOfLife, request));
  return results;
}
