import type { CodeTable } from '../finding.js';

export const clusterCodes = {} as const satisfies CodeTable;
