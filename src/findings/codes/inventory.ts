import type { CodeTable } from '../finding.js';

export const inventoryCodes = {} as const satisfies CodeTable;
