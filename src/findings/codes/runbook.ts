import type { CodeTable } from '../finding.js';

export const runbookCodes = {} as const satisfies CodeTable;
