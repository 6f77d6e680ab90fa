import { z } from 'zod';
import { findingSchema, notCheckedSchema } from '../findings/schema.js';
import { commandSchema, editSchema, stateSchema } from './common.js';

const obstacleSchema = z.object({ kind: z.enum(['api', 'addon', 'volume']), names: z.array(z.string()), message: z.string() });

export const rebuildSchema = z.object({
  name: z.string().describe('For `path`, a free name that stands in its paths.'),
  hostsFile: z.string(),
  to: stateSchema,
  edits: z.array(editSchema).describe("How its variables differ from the old cluster's."),
  findings: z.array(findingSchema).describe('About the new cluster, with what it must not share with the old one.'),
  notChecked: z.array(notCheckedSchema),
  command: commandSchema,
  machines: z.int().nullable().describe('Needed beside those of the old cluster, if it gets as many.'),
  afresh: z.array(z.object({
    variable: z.string(),
    value: z.string().nullable().describe('In the new cluster. Null where it is not known or not shown.'),
    inPlace: z.string().nullable().optional().describe('The old default that an upgrade would keep.'),
  })).describe('What cannot change on a running cluster, and can be chosen now.'),
  namespaces: z.array(z.object({
    name: z.string().nullable().describe('Null for what belongs to the whole cluster.'),
    state: z.enum(['ready', 'held', 'unknown']),
    obstacles: z.array(obstacleSchema),
  })).nullable().describe('Null without a snapshot.'),
});

export const comparedRebuildSchema = rebuildSchema.extend({
  recommended: z.enum(['rebuild', 'in-place']),
  reason: z.string(),
  blockersGone: z.array(findingSchema).describe('Those of the runs in place that the new cluster does not have.'),
  inPlace: z.object({
    runs: z.int(),
    nodeDrains: z.int().nullable(),
    minutes: z.int().describe('The estimates of all runs.'),
    finish: z.string().nullable().describe("By the fleet's schedule, as ISO 8601 with an offset. Null where there is none."),
    days: z.int().nullable().describe('From now until then.'),
    blockers: z.int(),
    irreversible: z.array(z.string()),
  }),
});
