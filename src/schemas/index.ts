import { z } from 'zod';
import { catalogListSchema, catalogShowSchema, catalogSyncSchema } from './catalog.js';

/** By the name of the file in `schemas/` that `npm run generate` writes. The command line never loads these. */
export const SCHEMAS: Record<string, z.ZodType> = {
  'catalog-list': catalogListSchema,
  'catalog-show': catalogShowSchema,
  'catalog-sync': catalogSyncSchema,
  error: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
};
