import { z } from 'zod';
import { findingSchema } from '../findings/schema.js';
import { commandSchema, componentSchema, editSchema, judgedSchema, settingChangeSchema, stateSchema, vulnerabilitiesSchema } from './common.js';

const commitSchema = z.object({ ref: z.string(), commit: z.string() });

export const reviewSchema = judgedSchema.extend({
  base: commitSchema,
  head: commitSchema.nullable().describe('Null for the work tree.'),
  clusterCount: z.int(),
  only: z.string().optional().describe('The one cluster that -i or --cluster asked about.'),
  clusters: z.array(
    z.object({
      name: z.string(),
      change: z.enum(['upgrade', 'settings', 'added', 'removed', 'reverted', 'recorded']),
      before: stateSchema.nullable().describe('Null for a new cluster, and for a removed one that cannot be read.'),
      after: stateSchema.nullable(),
      basis: z.enum(['given', 'recorded', 'assumed']),
      components: z.array(componentSchema),
      vulnerabilities: vulnerabilitiesSchema,
      findings: z.array(findingSchema.extend({ replacement: z.string().optional() })),
      edits: z.array(editSchema).describe('Those that the run needs and the change lacks.'),
      settingChanges: z.array(settingChangeSchema),
hostChanges: z.array(z.object({ host: z.string(), change: z.enum(['added', 'removed', 'changed']), groups: z.array(z.string()), details: z.array(z.string()).describe('For a changed host, what changes, in words.') })),
command: commandSchema.nullable().optional().describe('Null where nothing needs to run.'),
commandBefore: commandSchema.optional().describe('It gathers the facts that a command with `--limit` needs.'),
drains: z.int().optional(),
      commandNote: z.string().optional(),
      movedAt: z.object({ file: z.string(), line: z.int().optional() }).optional().describe('The line that moves it.'),
    }),
  ),
});
