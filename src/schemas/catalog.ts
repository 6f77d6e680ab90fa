import { z } from 'zod';
import { findingSchema } from '../findings/schema.js';
import { resultSchema } from './common.js';

const releaseSchema = z.object({
  tag: z.string(),
  line: z.string(),
  released: z.boolean(),
  branch: z.string().optional().describe('The release branch whose head it was.'),
  commit: z.string(),
  date: z.string(),
  defaultKubeVersion: z.string(),
  minKubeVersion: z.string(),
  ansible: z.object({ min: z.string(), below: z.string().optional(), requirements: z.array(z.string()), python: z.string().optional() }),
});

export const catalogListSchema = resultSchema.extend({ date: z.string(), releases: z.array(releaseSchema) });

export const catalogShowSchema = resultSchema.extend({
  ...releaseSchema.shape,
  leadingV: z.boolean(),
  kubeVersions: z.record(z.string(), z.array(z.string())),
  floors: z.record(z.string(), z.string()),
  downloadProblems: z.record(z.string(), z.record(z.string(), z.array(z.string()))),
  components: z.record(z.string(), z.record(z.string(), z.string().nullable())),
  bugs: z.array(findingSchema).describe('Its known bugs, whichever cluster they affect.'),
});

const saved = z.object({ folder: z.string(), tags: z.array(z.string()) }).optional().describe('With --save: what the repository now holds of them.');

const dataKind = z.enum(['vulnerabilities', 'endOfLife']);

export const catalogSyncSchema = resultSchema.extend({
  repository: z.string().describe('Empty where no tags were asked for.'),
  dataFolder: z.string(),
  added: z.array(z.string()),
  known: z.int(),
  saved,
  data: z.array(
    z.object({ kind: dataKind, source: z.string(), outcome: z.enum(['updated', 'unchanged', 'refused']), asOf: z.string(), reason: z.string().optional() }),
  ),
});

const carried = z.array(z.object({ kind: dataKind, asOf: z.string() }));

export const catalogExportSchema = resultSchema.extend({ file: z.string(), releases: z.array(z.string()), data: carried });

export const catalogImportSchema = resultSchema.extend({
  file: z.string(),
  dataFolder: z.string(),
  added: z.array(z.string()),
  known: z.int(),
  saved,
  data: carried.describe('What was newer than the data in use.'),
});
