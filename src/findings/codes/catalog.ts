import type { CodeTable } from '../finding.js';

export const catalogCodes = {
  'tag-unreadable': { severity: 'warning', summary: 'Sync could not read a tag, and kept the others.' },
  'tag-differs': {
    severity: 'warning',
    summary: "A tag in the repository is not what the catalog holds, and the catalog's is kept.",
  },
} as const satisfies CodeTable;
