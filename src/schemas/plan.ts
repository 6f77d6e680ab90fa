import { z } from 'zod';
import { findingSchema } from '../findings/schema.js';
import { changeSchema, commandSchema, componentSchema, editSchema, historySchema, judgedSchema, resultSchema, stateSchema, vulnerabilitiesSchema } from './common.js';
import { comparedRebuildSchema, rebuildSchema } from './rebuild.js';

const originSchema = z.object({ source: z.enum(['flag', 'record', 'repository', 'default']), description: z.string() });

export const startSchema = z.object({
  basis: z.enum(['given', 'recorded', 'assumed']),
  pending: z.boolean(), change: changeSchema, tagOrigin: originSchema,
  kubeVersionOrigin: originSchema,
});

export const runSchema = stateSchema.extend({
  kind: z.enum(['upgrade', 'settings']),
  pending: z.boolean(),
  released: z.boolean(),
  releaseNotes: z.array(z.string()).describe('Links for the tags that this run reaches or passes.'),
  ansible: z.object({
    requirements: z.array(z.string()),
    min: z.string(),
    below: z.string().optional(),
    python: z.string().optional(),
  }),
  nodeDrains: z.int().nullable(),
  command: commandSchema,
  findings: z.array(findingSchema),
  edits: z.array(editSchema),
  components: z.array(componentSchema),
  vulnerabilities: vulnerabilitiesSchema,
});

export const pathSchema = judgedSchema.extend({
  cluster: z.string().nullable(),
  from: stateSchema,
  to: stateSchema,
  start: startSchema,
  summary: z.object({
    runs: z.int(),
    nodeDrains: z.int().nullable(),
    ansibleEnvironments: z.int(),
    blockers: z.int(),
    warnings: z.int(),
    endOfLife: z.object({ from: z.string().nullable(), to: z.string().nullable() }),
  }),
  runs: z.array(runSchema),
rebuild: comparedRebuildSchema.optional().describe('With --rebuild.'),
});

export const applySchema = judgedSchema.extend({
  outcome: z.enum(['written', 'dry-run', 'unchanged', 'blocked']),
  files: z.array(z.string()),
  diff: z.string(),
rebuild: rebuildSchema.optional().describe('With --rebuild. `clusters` is then empty.'),
  clusters: z.array(
    z.object({ name: z.string(), from: stateSchema, start: startSchema, run: runSchema.nullable(), waiting: z.boolean().describe('Its run still needs its own `kplan apply`.') }),
  ),
});

export const recordSchema = resultSchema.extend({
  cluster: z.string(),
  file: z.string(),
  changed: z.boolean(),
  from: stateSchema.nullable(),
  to: stateSchema,
  history: historySchema.nullable().describe('What was added to the history.'),
});

const placeSchema = z.object({ file: z.string().optional(), line: z.int().optional() });

export const inspectSchema = resultSchema.extend({
  cluster: z.string(),
  release: z.string().nullable(),
  recorded: stateSchema.extend({ prepared: stateSchema.optional() }).nullable(),
  from: stateSchema.nullable(),
  start: startSchema.nullable(),
  pins: z.array(placeSchema.extend({ kind: z.string(), ref: z.string(), description: z.string() })),
  groups: z.record(z.string(), z.array(z.string())),
  hosts: z.record(z.string(), z.record(z.string(), z.unknown())),
  origins: z.record(
    z.string(),
    z.record(
      z.string(),
      placeSchema.extend({
        status: z.enum(['set', 'unset', 'encrypted', 'unknown']),
        why: z.string().optional(),
        concealed: z.boolean().optional(),
        loses: z.array(placeSchema).optional(),
        outrankedBy: z.array(z.string()).optional(),
      }),
    ),
  ),
  neverLoaded: z.array(z.object({ name: z.string(), file: z.string(), line: z.int(), why: z.string() })),
});
