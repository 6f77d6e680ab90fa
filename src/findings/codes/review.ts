import type { CodeTable } from '../finding.js';

export const reviewCodes = {} as const satisfies CodeTable;
