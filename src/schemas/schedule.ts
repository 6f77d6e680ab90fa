import { z } from 'zod';
import { findingSchema } from '../findings/schema.js';
import { CONSTRAINTS } from '../repository/config/config.js';
import { componentSchema, editSchema, historySchema, judgedSchema, stateSchema, vulnerabilitiesSchema } from './common.js';

const time = z.string().describe('ISO 8601 with an offset.');
const day = z.string().describe('YYYY-MM-DD.');
const constraint = z.enum(CONSTRAINTS);
const windowSchema = z.object({ days: z.array(z.string()), start: z.string(), end: z.string(), timezone: z.string() });

const freezeSchema = z.object({ from: day, to: day, reason: z.string().optional() });
const periodSchema = z.object({ start: time, end: time });
const runSchema = stateSchema.extend({ cluster: z.string(), run: z.int(), ...periodSchema.shape });

const slotSchema = stateSchema.extend({
  cluster: z.string(),
  kind: z.enum(['upgrade', 'settings']),
  start: time,
  end: time,
  id: z.string(),
  run: z.int().describe("Its place among the cluster's runs, from 1. Recorded runs count."),
  from: stateSchema,
  pending: z.boolean(),
  blocked: z.boolean(),
  booked: z.boolean().describe('`nextRun` in kplan.yaml gave it its time.'),
  announced: periodSchema.nullable().describe('Its slot in the saved schedule.'),
estimatedMinutes: z.int().describe('Before the slot is rounded up.'),
  durationBasis: z.string(),
  heldBy: z.object({ constraint, cluster: z.string().optional() }).nullable(),
  components: z.array(componentSchema),
  vulnerabilities: vulnerabilitiesSchema,
  edits: z.array(editSchema),
  findings: z.array(findingSchema),
});

const clusterSchema = z.object({
  name: z.string(),
  owner: z.string().nullable(),
  wave: z.int().nullable(),
  standing: z.enum(['recorded', 'pending', 'assumed', 'given']),
  basis: z.enum(['recorded', 'assumed', 'given']),
  from: stateSchema,
  to: stateSchema,
  runs: z.int(),
  finish: time.nullable(),
  daysPastEndOfLife: z.int().nullable().describe('At the start, since the end of life of the version that it runs.'),
  moreDaysPastEndOfLife: z.int().nullable().describe('From the start until its last run.'),
  endsPastEndOfLife: z.boolean(),
  timezone: z.string(),
  windows: z.array(windowSchema).nullable().describe("Its own, which replace the fleet's."),
freezes: z.array(freezeSchema).describe("Its own, beside the fleet's."),
noticeMinutes: z.int(),
  shares: z.array(z.object({ kind: z.enum(['pin', 'version-file']), description: z.string() })),
  findings: z.array(findingSchema),
});

export const scheduleSchema = judgedSchema.extend({
  start: time,
  finish: time.nullable(),
  decidedBy: constraint.nullable(),
  constraints: z.array(z.object({ constraint, finishWithout: time })),
  deadline: z
    .object({
      date: day,
      met: z.boolean(),
      options: z.array(z.object({ changes: z.array(z.object({ constraint, change: z.string() })), finish: time })),
    })
    .nullable(),
  rules: z.object({
    timezone: z.string(),
    windows: z.array(windowSchema),
    freezes: z.array(freezeSchema),
 soakMinutes: z.int(),
noticeMinutes: z.int(),
    concurrency: z.int(),
    minimumReleaseAgeMinutes: z.int().nullable(),
    defaults: z.array(z.enum(['timezone', 'windows', 'soak', 'concurrency'])),
  }),
  announced: z.object({
  kept: z.int(),
  moved: z.array(runSchema.extend({
    was: periodSchema,
    minutes: z.int().describe('By which its start is later. 0 where only its end is.'),
    cause: z.object({ constraint: z.enum([...constraint.exclude(['notice', 'announced']).options, 'missed', 'nextRun', 'duration']), cluster: z.string().optional() }),
    reason: z.string(),
  })),
  added: z.array(runSchema),
  dropped: z.array(runSchema),
}).nullable().describe('How it differs from the saved schedule, before any --save. Null where there was none.'),
clusters: z.array(clusterSchema),
  unreadable: z.array(z.string()),
  finished: z.array(historySchema.extend({ cluster: z.string(), run: z.int() })),
  slots: z.array(slotSchema),
});
