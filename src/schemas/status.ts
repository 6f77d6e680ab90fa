import { z } from 'zod';
import { findingSchema } from '../findings/schema.js';
import { expiriesSchema } from './cluster.js';
import { changeSchema, countsSchema, historySchema, judgedSchema, stateSchema } from './common.js';

export const statusSchema = judgedSchema.extend({
  clusters: z.array(
    z.object({
      name: z.string(),
      wave: z.int().nullable(),
      ran: stateSchema.nullable().describe('Null where neither the record nor the files say.'),
      basis: z.enum(['given', 'recorded', 'assumed']).nullable(),
      declared: stateSchema.nullable().describe('What the files ask for. Null where that cannot be read.'),
      pending: z.boolean(),
change: changeSchema,
      next: stateSchema.nullable().describe('Where its pending or next run leads.'),
      nextSlot: stateSchema.extend({ run: z.int(), start: z.string(), end: z.string(), overdue: z.boolean().describe('It has ended, and its run is not recorded.') }).nullable().describe('From the saved schedule. Times are ISO 8601 with an offset.'),
      runsLeft: z.int().nullable(),
      certificates: expiriesSchema,
      blockers: z.int().describe('Those of all its runs, without the waived.'),
incomplete: z.boolean().describe('Something that could hide a blocker was not checked.'),
      endOfLife: z.string().nullable().describe('Of the Kubernetes version that it runs, as YYYY-MM-DD.'),
      daysPastEndOfLife: z.int().nullable(),
      vulnerabilities: countsSchema.nullable().describe('The known ones of what it runs.'),
      history: z.array(historySchema),
      live: z
        .object({
          state: z.enum(['as-recorded', 'partial', 'done', 'drifted', 'unknown']),
          kubeVersions: z.array(z.string()).describe('Of the API server and the kubelets.'),
        })
        .optional(),
      findings: z.array(findingSchema).describe('Its blockers, an overdue run, a certificate that expires soon, and what --live found.'),
    }),
  ),
});
