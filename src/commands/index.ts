import type { Command } from '@oclif/core';
import { Apply } from './apply.js';
import { AuditCluster } from './audit.js';
import { CatalogExport } from './catalog/export.js';
import { CatalogImport } from './catalog/import.js';
import { CatalogList } from './catalog/list.js';
import { CatalogShow } from './catalog/show.js';
import { CatalogSync } from './catalog/sync.js';
import { Preflight } from './cluster/preflight.js';
import { TakeSnapshot } from './cluster/snapshot.js';
import { Verify } from './cluster/verify.js';
import { Completion } from './completion.js';
import { Diagnose } from './diagnose.js';
import { ListDownloads } from './downloads.js';
import { Init } from './init.js';
import { Inspect } from './inspect.js';
import { LintInventory } from './lint.js';
import { Path } from './path.js';
import { RecordRun } from './record.js';
import { Rehearse } from './rehearse.js';
import { Review } from './review.js';
import { CheckRunbook } from './runbook/check.js';
import { WriteRunbook } from './runbook/runbook.js';
import { ScheduleFleet } from './schedule.js';
import { ShowStatus } from './status.js';

/** Command classes stay light: each imports its feature inside `run`, so that start-up pays only for one. */
export const COMMANDS: Record<string, Command.Class> = {
  init: Init,
  path: Path,
  apply: Apply,
  record: RecordRun,
  review: Review,
  lint: LintInventory,
  audit: AuditCluster,
  downloads: ListDownloads,
  rehearse: Rehearse,
  runbook: WriteRunbook,
  'runbook:check': CheckRunbook,
  preflight: Preflight,
  verify: Verify,
  diagnose: Diagnose,
  snapshot: TakeSnapshot,
  schedule: ScheduleFleet,
  status: ShowStatus,
  inspect: Inspect,
  'catalog:list': CatalogList,
  'catalog:show': CatalogShow,
  'catalog:sync': CatalogSync,
  'catalog:export': CatalogExport,
  'catalog:import': CatalogImport,
  completion: Completion,
};
