import { z } from 'zod';
import { copySchema, judgedSchema, stateSchema } from './common.js';

const common = {
  new: z.boolean().describe('The run before, or for the first run the present state, does not have it.'),
  status: z.enum(['present', 'missing', 'unanswered', 'not-mirrored']).optional().describe('With --check.'),
};

const file = z.object({
  name: z.string().describe("The release's name for it."),
  url: z.string().describe('What the run asks for, without credentials.'),
  upstreamUrl: z.string().describe('Where to copy it from.'),
  checksum: z.string().nullable().describe('Such as sha256:... Null where the release has none.'),
  arch: z.string().describe('Of the nodes that fetch it. A file that all fetch is listed for each.'),
  ...common,
});

const image = z.object({
  name: z.string().describe('What the run asks for, with its tag or digest.'),
  upstreamName: z.string(),
  mirrorName: z.string().optional().describe('Its name on the mirror, if it comes from one.'),
  insecure: z.boolean().optional().describe("The nodes do not verify that mirror's certificate."),
  architectures: z.array(z.string()),
  ...common,
});

export const downloadsSchema = judgedSchema.extend({
  cluster: z.string(),
  from: stateSchema,
    kubespray: z.array(copySchema).describe('What was read for each release.'),
  checked: z.boolean().describe('Whether the mirror was asked.'),
  runs: z.array(stateSchema.extend({ files: z.array(file), images: z.array(image) })),
});
