import type { CodeTable } from '../finding.js';

export const derivedCodes = {} as const satisfies CodeTable;
