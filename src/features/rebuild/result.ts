import type { z } from 'zod';
import type { comparedRebuildSchema, rebuildSchema } from '../../schemas/rebuild.js';

export type Rebuild = z.infer<typeof rebuildSchema>;
export type ComparedRebuild = z.infer<typeof comparedRebuildSchema>;
