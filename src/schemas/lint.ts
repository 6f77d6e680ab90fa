import { z } from 'zod';
import { judgedSchema } from './common.js';

export const lintSchema = judgedSchema.extend({
  clusters: z.array(z.object({ name: z.string(), tag: z.string() })),
  removable: z.int().describe('How many of the lines --fix may remove.'),
  fixed: z
    .object({
      outcome: z.enum(['written', 'dry-run', 'unchanged']),
      removed: z.array(z.object({ variable: z.string(), file: z.string(), line: z.int().optional() })),
      diff: z.string(),
    })
    .optional()
    .describe('With --fix or --dry-run. `findings` then holds what is left.'),
});
