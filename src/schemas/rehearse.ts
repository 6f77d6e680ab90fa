import { z } from 'zod';
import { copySchema, judgedSchema, stateSchema } from './common.js';

export const rehearseSchema = judgedSchema.extend({
  cluster: z.string(),
  from: stateSchema,
  to: stateSchema,
  afterApply: z.boolean().describe('The run is not pending, and was rehearsed with the edits that `kplan apply` will write.'),
kubespray: z.array(copySchema).describe('What was read: for the run, then for the present state.'),
tasks: z.object({ evaluated: z.int(), unknown: z.int() }),
  compared: z.boolean().describe('False where `changes` is empty because the two sides were not compared.'),
  changes: z.array(
    z.object({
      hosts: z.array(z.string()),
      path: z.string().describe('A file on the hosts, or `manifest KIND NAME` for what is piped to kubectl.'),
      change: z.enum(['added', 'removed', 'changed']),
      diff: z.string(),
      restarts: z.array(z.string()),
    }),
  ),
  downloads: z
    .object({
      files: z.array(z.object({ url: z.string(), checksum: z.string().nullable().describe('As the task gives it, such as `sha256:...`.'), hosts: z.array(z.string()) })),
      images: z.array(z.object({ name: z.string(), hosts: z.array(z.string()) })),
    })
    .describe("What the run's tasks would fetch if the nodes had nothing, and the hosts that fetch it."),
});
