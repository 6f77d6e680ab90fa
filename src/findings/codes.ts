import { CATALOG_CODES } from './codes/catalog.js';
import { CLUSTER_CODES } from './codes/cluster.js';
import { DIAGNOSE_CODES } from './codes/diagnose.js';
import { PLANNING_CODES } from './codes/planning.js';
import { READING_CODES } from './codes/reading.js';
import { RUNNING_CODES } from './codes/running.js';
import { SCHEDULE_CODES } from './codes/schedule.js';
import type { Row, Trait } from './codes/row.js';

/** Every code that the source emits, with its usual severity and its traits. docs/findings.md says what each means. */
export const CODES = {
  ...READING_CODES,
  ...PLANNING_CODES,
  ...CLUSTER_CODES,
  ...RUNNING_CODES,
  ...DIAGNOSE_CODES,
  ...SCHEDULE_CODES,
  ...CATALOG_CODES,
};

export type Code = keyof typeof CODES;

/** Stands for the codes in data/hazards and for advisories' ids. It equals no text, so a misspelt code does not compile. */
declare enum DataCode {
  Any = '',
}

export type AnyCode = Code | DataCode;

export function codeHas(code: AnyCode, trait: Trait): boolean {
  const row: Row | undefined = CODES[code as Code];
  return row?.includes(trait) ?? false;
}
