// Refreshed data on its way through the file of `kplan catalog export` and `import`.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { SEVERITIES } from '../knowledge/projects.js';
import { KplanError } from '../model/errors.js';
import { day, identifier, problemOf } from './checked.js';
import { PROJECTS } from './modules.js';
import { inUse, type Kind, type ProjectData, storeProjectData } from './store.js';

const KINDS: readonly Kind[] = ['vulnerabilities', 'endOfLife'];

const version = z
  .string()
  .regex(/^\d+\.\d+\.\d+[\w.-]*$/)
  .optional();
const words = z
  .string()
  .regex(/^[ -~]{1,200}$/)
  .optional();
const cycle = z.string().regex(/^[\w.*-]+$/);

// The keys are in the importer's order, so that data that went through is the same text as before.
const advisory = z.object({
  id: identifier,
  aliases: z.array(identifier),
  severity: z.enum(SEVERITIES),
  ranges: z.array(z.object({ introduced: version, fixed: version, lastAffected: version })).min(1),
  url: z.string().regex(/^https:\/\/[\w./?=#:-]+$/),
  published: day.optional(),
  setAside: words,
  needs: words,
});

const carried: z.ZodType<Partial<ProjectData>> = z.object({
  vulnerabilities: z
    .object({
      asOf: day,
      projects: z
        .record(identifier, z.array(advisory))
        .refine((projects) => PROJECTS.every((name) => projects[name]?.length), 'a project has no advisories'),
    })
    .optional(),
  endOfLife: z
    .object({
      asOf: day,
      projects: z
        .record(identifier, z.record(cycle, day.nullable()))
        .refine((projects) => Object.keys(projects).length > 0, 'it has no products'),
      undated: z.record(identifier, z.array(cycle)).optional(),
    })
    .optional(),
});

/** Checks the data of an export, after it was read from `file`. */
export function parseExported(value: unknown, file: string): Partial<ProjectData> {
  const result = carried.safeParse(value);
  if (result.success) return result.data;
  throw new KplanError('damaged-catalog', `${file} is damaged: ${problemOf(result.error)}. Export it again.`);
}

/** Stores each part that is new and no older than the one in use, and names those that it stored. */
export function storeExported(dataFolder: string, exported: Partial<ProjectData>): Kind[] {
  return KINDS.filter((kind) => {
    const data = exported[kind];
    const used = inUse(dataFolder, kind);
    if (!data || data.asOf < used.data.asOf || (!used.isDamaged && isDeepStrictEqual(data, used.data))) return false;
    storeProjectData(dataFolder, kind, data);
    return true;
  });
}
