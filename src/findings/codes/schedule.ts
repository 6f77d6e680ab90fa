import type { CodeTable } from '../finding.js';

export const scheduleCodes = {} as const satisfies CodeTable;
