import type { CodeTable } from '../finding.js';

export const repositoryCodes = {} as const satisfies CodeTable;
