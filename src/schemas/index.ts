import { z } from 'zod';
import { configSchema } from '../repository/config/schema.js';
import { auditSchema } from './audit.js';
import { catalogExportSchema, catalogImportSchema, catalogListSchema, catalogShowSchema, catalogSyncSchema } from './catalog.js';
import { preflightSchema, snapshotSchema, verifySchema } from './cluster.js';
import { diagnoseSchema } from './diagnose.js';
import { downloadsSchema } from './downloads.js';
import { initSchema } from './init.js';
import { lintSchema } from './lint.js';
import { applySchema, inspectSchema, pathSchema, recordSchema } from './plan.js';
import { rehearseSchema } from './rehearse.js';
import { reviewSchema } from './review.js';
import { runbookSchema } from './runbook.js';
import { scheduleSchema } from './schedule.js';
import { statusSchema } from './status.js';

/** By the name of the file in `schemas/` that `npm run generate` writes. The command line never loads these. */
export const SCHEMAS: Record<string, z.core.$ZodType> = {
  path: pathSchema,
  apply: applySchema,
  record: recordSchema,
  review: reviewSchema, lint: lintSchema,
  runbook: runbookSchema,
  rehearse: rehearseSchema,
  preflight: preflightSchema,
  verify: verifySchema,
  diagnose: diagnoseSchema,
  snapshot: snapshotSchema,
  schedule: scheduleSchema,
  status: statusSchema,
  init: initSchema,
  audit: auditSchema,
  downloads: downloadsSchema,
  'catalog-export': catalogExportSchema,
  'catalog-import': catalogImportSchema,
  inspect: inspectSchema,
  'kplan-yaml': configSchema,
  'catalog-list': catalogListSchema,
  'catalog-show': catalogShowSchema,
  'catalog-sync': catalogSyncSchema,
  error: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
};
