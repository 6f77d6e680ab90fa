import { z } from 'zod';
import { commandSchema, resultSchema, stateSchema } from './common.js';

const clock = z.string().optional().describe('The time of day, as the log writes it.');
const progress = z.enum(['not-started', 'partly', 'done', 'unknown']);

const step = commandSchema.extend({
  line: z.string().describe('For a shell in the working folder.'),
  why: z.string(),
});

export const diagnoseSchema = resultSchema.extend({
  outcome: z.enum(['failed', 'finished', 'unfinished']),
  playbook: z.enum(['upgrade', 'cluster', 'scale', 'other']).nullable(),
  cluster: z.string().nullable(),
  from: stateSchema.nullable(),
  to: stateSchema.nullable(),
  seconds: z.number().optional(),
  lastTask: z.string().optional().describe('Of an unfinished run.'),
  failures: z
    .array(
      z.object({
        task: z.string().describe('As Ansible names it, with its role. Empty where the log does not show it.'),
        role: z.string().optional(),
        hosts: z.array(z.string()),
        message: z.string().describe('The lines of the error that matter.'),
        line: z.int().optional().describe('In the log.'),
        upstream: z.string().optional().describe('`path:line` in the release.'),
        link: z.string().optional(),
      }),
    )
    .describe('The first is where the run stopped.'),
  hosts: z.array(
    z.object({
      name: z.string(),
      state: z.enum(['untouched', 'cordoned', 'drained', 'partly-upgraded', 'done', 'unreachable', 'unknown']),
      cordoned: z.boolean().optional().describe('Absent where it is not known.'),
      note: z.string().optional(),
      cordonedAt: clock,
      drainSeconds: z.number().optional(),
      uncordonedAt: clock,
    }),
  ),
  etcd: progress,
  controlPlane: progress,
  slowestTasks: z.array(z.object({ task: z.string(), seconds: z.number() })),
  look: z.array(z.object({ on: z.string().optional(), line: z.string() })).describe('Read-only commands, and the host for each.'),
  advice: z.array(z.string()).describe('What to know before `resume`.'),
  resume: z.array(step).describe('To be run in this order, once the cause is fixed.'),
});
