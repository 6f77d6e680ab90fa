import { z } from 'zod';

/** By the name of the file in `schemas/` that `npm run generate` writes. The command line never loads these. */
export const SCHEMAS: Record<string, z.ZodType> = {
  error: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
};
