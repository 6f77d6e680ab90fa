import type { CodeTable } from '../finding.js';

export const planCodes = {} as const satisfies CodeTable;
