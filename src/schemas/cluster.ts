import { z } from 'zod';
import { judgedSchema, resultSchema, stateSchema } from './common.js';

const text = z.string().optional();
const names = z.array(z.string());

const observedSchema = z.object({ takenAt: text, uid: text, serverVersion: text });

export const expirySchema = z.object({
  kind: z.enum(['authority', 'control-plane', 'etcd', 'kubelet']),
  ends: z.string().describe('ISO 8601.'),
  source: z.enum(['nodes', 'served', 'record']),
  path: text,
  host: text,
  renewedBy: z.enum(['run', 'timer', 'kubelet', 'none']),
});
export const expiriesSchema = z.array(expirySchema).describe('The first of each kind to expire, the earliest first.');

const judgementSchema = judgedSchema.extend({
  cluster: z.string(),
  start: stateSchema.extend({
    basis: z.enum(['given', 'recorded', 'assumed']),
    tagFrom: z.string(),
    kubeVersionFrom: z.string(),
  }),
  run: stateSchema.extend({ kind: z.enum(['upgrade', 'settings']), pending: z.boolean() }).nullable(),
  observed: observedSchema,
});

export const preflightSchema = judgementSchema.extend({
  progress: z.enum(['not-started', 'partial', 'done', 'drifted', 'unknown']),
  serial: z.string(),
  certificates: expiriesSchema,
  checked: z.object({ drains: z.boolean(), objects: z.boolean(), calls: z.boolean() }).describe('Whether a count of zero means anything.'),
  nodes: z.array(
    z.object({
      name: z.string(),
      drain: z.enum(['ok', 'blocked', 'skipped', 'unknown']),
      skippedBecause: z.enum(['not-in-inventory', 'not-ready', 'cordoned', 'drains-off']).optional(),
      batch: z.int().optional(),
      kubeletVersion: text,
      evictedPods: z.int(),
      blockingPods: names,
      blockingBudgets: names,
      unplacedPods: names.describe('Their replacements find no node while the batch is cordoned.'),
    }),
  ),
  removedApis: z.array(
    z.object({
      apiVersion: z.string(),
      kind: z.string(),
      removedIn: z.string(),
      replacement: text,
      run: z.int().optional().describe('The run of the plan that removes it, from 1.'),
      source: z.enum(['last-applied', 'managed-fields', 'stored', 'helm', 'manifest', 'audit-log', 'metric']),
      namespace: text,
      name: text,
      by: text,
      file: text,
      line: z.int().optional(),
      conditional: z.boolean().optional(),
      client: z.object({ user: z.string(), userAgent: z.string() }).optional(),
      calls: z.int().optional(),
      lastCall: text,
    }),
  ),
});

export const verifySchema = judgementSchema.extend({
  expected: stateSchema,
  nodes: z.object({ count: z.int(), cordoned: names, notReady: names }).nullable(),
  components: z.array(
    z.object({
      name: z.string(),
      variable: z.string(),
      expected: z.string().nullable(),
      running: names,
      status: z.enum(['ok', 'differs', 'not-checked']),
    }),
  ),
  remainingNodes: names,
  certificates: expiriesSchema,
  confirmed: z.boolean().describe('The cluster shows that the run was made. A run that changes no version cannot be confirmed.'),
  recorded: z.boolean(),
});

export const snapshotSchema = resultSchema.extend({
  ...judgementSchema.pick({ cluster: true, start: true, run: true }).partial().shape,
  file: z.string(),
  observed: observedSchema,
  counts: z.object({ nodes: z.int(), pods: z.int(), hosts: z.int().optional().describe('Those that answered --nodes.') }),
});
