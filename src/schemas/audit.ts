import { z } from 'zod';
import { findingSchema } from '../findings/schema.js';
import { SEVERITIES } from '../knowledge/projects.js';
import { judgedSchema, stateSchema, vulnerabilitiesSchema } from './common.js';

const day = z.string().describe('YYYY-MM-DD.');
const range = z.object({ min: z.string().nullable(), max: z.string().nullable(), url: z.string() });

const wayOut = z.object({
  kind: z.enum(['patch', 'branch', 'pin', 'run']),
  description: z.string(),
  run: z.int().optional(),
  variable: z.string().optional(),
  version: z.string().optional(),
  lines: z.array(z.string()).optional().describe('For a pin: the YAML to put into the inventory.'),
});

const advisory = z.object({
  id: z.string().describe('Its CVE, where it has one.'),
  aliases: z.array(z.string()),
  severity: z.enum(SEVERITIES),
  fixedIn: z.string().optional(),
  url: z.string(),
  needs: z.string().optional().describe('What a cluster must use to be exposed.'),
  waysOut: z.array(wayOut).optional().describe('For a serious one, the cheapest first. Empty where none is known.'),
});

const component = z.object({
  name: z.string(),
  version: z.string().nullable(),
  source: z.enum(['kubespray', 'pin', 'left', 'user']).describe('`left`: Kubespray installed it, and no longer updates it.'),
  file: z.string().optional(),
  line: z.int().optional(),
  endOfLife: day.optional(),
  kubernetes: range.optional().describe('The minors that it is tested with, or else those that it requires.'),
  kubernetesRequired: range.optional(),
  checked: z.boolean().describe('Whether kplan has vulnerability data for it. If not, `advisories` says nothing.'),
  advisories: z.array(advisory).describe('Those that list this version as affected.'),
  setAside: z.array(z.object({ id: z.string(), why: z.string() })),
});

export const auditSchema = judgedSchema.extend({
  asOf: day.describe('Of the vulnerabilities.'),
  dataDates: z.object({ vulnerabilities: day, endOfLife: day, kubernetesRanges: day }),
  cluster: z.string().nullable(),
  from: stateSchema.nullable().describe('Null with --component.'),
  components: z.array(component),
  systems: z.array(z.object({ name: z.string(), nodes: z.array(z.string()), endOfLife: day.optional() })),
  runs: z.array(
    stateSchema.extend({
      fixes: z.array(z.string()),
      introduces: z.array(z.string()),
      vulnerabilities: vulnerabilitiesSchema,
      components: z.array(component),
      findings: z.array(findingSchema),
    }),
  ),
});
