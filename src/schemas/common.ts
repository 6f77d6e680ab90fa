import { z } from 'zod';
import { VERDICTS } from '../findings/finding.js';
import { codeSchema, findingSchema, notCheckedSchema } from '../findings/schema.js';
import { HISTORY_BASES, HISTORY_KINDS } from '../repository/record/record-entry.js';


export const stateSchema = z.object({ tag: z.string(), kubeVersion: z.string() });

export const historySchema = stateSchema.extend({
  at: z.string().describe('When the run ended: ISO 8601 with an offset.'),
  kind: z.enum(HISTORY_KINDS).describe('`set` is no run: the operator said what the cluster runs.'),
  basis: z.enum(HISTORY_BASES).describe("`stated` is the operator's word."),
  from: stateSchema.optional(),
  minutes: z.int().optional(),
  note: z.string().optional(),
});

export const settingChangeSchema = z.object({
  variable: z.string(),
  before: z.json().describe('Null where it is not set and its default is no literal, and where many hosts have their own. A secret is `***`.'),
  after: z.json(),
  isDefault: z.enum(['before', 'after']).optional().describe("The side on which the release's default applies."),
  hosts: z.array(z.string()).describe('Those that see another value.'),
  files: z.array(z.string()).describe('Paths on the nodes. `*` stands for what only a run knows.'),
  manifests: z.array(z.string()),
  downloads: z.array(z.string()),
  restarts: z.array(z.string()),
  appliedOn: z.array(z.string()).optional().describe('The hosts that a run must reach, where that can be told.'),
  idle: z.enum(['run-setting', 'switched-off', 'other-hosts']).optional().describe('Why it changes no node.'),
});

export const changeSchema = z.object({ settings: z.array(settingChangeSchema), variables: z.array(z.string()), hosts: z.array(z.string()), files: z.array(z.string()) }).optional().describe('What has changed since the last run and reaches the nodes, where no version has. `files` could not be read.');

export const componentSchema = z.object({
  name: z.string(),
  variable: z.string(),
  from: z.string().nullable(),
  to: z.string().nullable(),
  pinned: z.boolean(),
});

const count = z.int();
export const countsSchema = z.object({ total: count, critical: count, high: count, medium: count, low: count, unknown: count });

export const vulnerabilitiesSchema = z
  .object({ fixed: countsSchema, introduced: countsSchema, remaining: countsSchema })
  .optional()
  .describe('Known vulnerabilities by severity. `kplan audit` has the detail.');

export const editSchema = z.object({
  kind: z.enum(['set', 'add', 'remove', 'rename', 'move-file', 'pin']),
  file: z.string(),
  line: z.int().optional(),
  variable: z.string().optional(),
  from: z.string().optional(),
  to: z.string().optional(),
  reason: z.string(),
  code: codeSchema,
  severity: findingSchema.shape.severity,
  fixedIn: findingSchema.shape.fixedIn,
  evidence: findingSchema.shape.evidence,
  replacement: z.string().optional(),
  commands: z.array(z.array(z.string())).optional(),
});

export const copySchema = z.object({
  tag: z.string(),
  folder: z.string(),
  commit: z.string().nullable().describe("Null where the folder's own files were read, with their local changes."),
});

export const commandSchema = z.object({ cwd: z.string(), argv: z.array(z.string()) });

/** What every result has. */
export const resultSchema = z.object({
  schemaVersion: z.literal(1),
  findings: z.array(findingSchema),
  notChecked: z.array(notCheckedSchema),
});

export const judgedSchema = resultSchema.extend({ verdict: z.enum(VERDICTS) });

/** A result as a feature returns it. */
export type Result<Schema extends z.ZodType> = Omit<z.infer<Schema>, 'schemaVersion'>;
