import { z } from 'zod';
import type { AnyCode } from './codes.js';

export const codeSchema = z.string() as z.ZodType<AnyCode>;

export const findingSchema = z.object({
  code: codeSchema,
  severity: z.enum(['blocker', 'warning', 'info']),
  message: z.string(),
  remedy: z.string().optional(),
  cluster: z.string().optional(),
  variable: z.string().optional(),
  // Tells apart findings with one code and place, such as the run or the group that each is about.
  subject: z.string().optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  upstream: z.string().optional().describe('`path:line` in the release.'),
  fixedIn: z.string().optional().describe('The first tag without this bug, or else the commit that fixes it.'),
  evidence: z.array(z.string()).optional().describe('Links to reports, commits, files and documentation.'),
  waived: z.boolean().optional(),
  waiverReason: z.string().optional(),
});

/** What could not be determined. It is never a pass and never a guess. */
export const notCheckedSchema = z.object({
  code: codeSchema,
  message: z.string(),
  // It could hide a blocker, so the verdict is `incomplete` at best.
  affectsVerdict: z.boolean().optional(),
  brief: z.string().optional().describe('A few words for it, where almost every result has this gap.'),
  onNodes: z.string().optional().describe('The nodes to look for.'),
});
