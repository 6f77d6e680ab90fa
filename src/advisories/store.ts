import { join } from 'node:path';
import type { EndOfLifeDates, SupportedRanges, Vulnerabilities } from '../knowledge/projects.js';
import { type ChecksummedFormat, damagedFile, readChecksummed, storeChecksummed } from '../model/checksummed.js';
import { attempt, KplanError } from '../model/errors.js';
import { readShippedData } from '../model/package-root.js';

/** What a refresh can replace. */
export interface ProjectData {
  vulnerabilities: Vulnerabilities;
  endOfLife: EndOfLifeDates;
}
export type Kind = keyof ProjectData;

/** Below both `data/` and the data folder. */
const FILES: Readonly<Record<Kind, string>> = {
  vulnerabilities: 'projects/vulnerabilities.json',
  endOfLife: 'projects/end-of-life.json',
};

export function storedFile(dataFolder: string, kind: Kind): string {
  return join(dataFolder, FILES[kind]);
}

function formatOf(kind: Kind): ChecksummedFormat {
  return { key: kind, version: 1, remedy: 'Run `kplan catalog sync --advisories` again, or delete it.' };
}

export function storeProjectData<Which extends Kind>(dataFolder: string, kind: Which, data: ProjectData[Which]): void {
  storeChecksummed(formatOf(kind), storedFile(dataFolder, kind), data);
}

/** Undefined if no refresh has stored it. */
export function readStored<Which extends Kind>(dataFolder: string, kind: Which): ProjectData[Which] | undefined {
  const file = storedFile(dataFolder, kind);
  const data = readChecksummed(formatOf(kind), file) as ProjectData[Which] | undefined;
  if (data && typeof data.asOf !== 'string') throw damagedFile(formatOf(kind), file, `it does not hold ${kind}`);
  return data;
}

export function shipped<Which extends Kind>(kind: Which): ProjectData[Which] {
  return readShippedData(FILES[kind]) as ProjectData[Which];
}

/** The newer of the shipped and the stored. On one day that is the stored, which was made from the shipped. */
export function loadProjectData<Which extends Kind>(dataFolder: string, kind: Which): ProjectData[Which] {
  const [stored, own] = [readStored(dataFolder, kind), shipped(kind)];
  return stored && stored.asOf >= own.asOf ? stored : own;
}

export function loadRanges(): SupportedRanges {
  return readShippedData('projects/kubernetes-ranges.json') as SupportedRanges;
}

/** What new data is compared with. A damaged file counts as lacking, so that new data fixes it. */
export function inUse<Which extends Kind>(
  dataFolder: string,
  kind: Which,
): { data: ProjectData[Which]; isDamaged: boolean } {
  const data = attempt(() => loadProjectData(dataFolder, kind), 'damaged-catalog');
  return data instanceof KplanError ? { data: shipped(kind), isDamaged: true } : { data, isDamaged: false };
}
