import type { RemovedApi } from '../../../knowledge/removed-apis.js';
import type { NotChecked } from '../../../findings/finding.js';
import type { ApiWrite } from '../../../live/snapshot/snapshot.js';

/** One sign that something uses an API that Kubernetes removes. */
export interface ApiUse {
  api: RemovedApi;
  source: ApiWrite['source'] | 'manifest' | 'audit-log' | 'metric';
  namespace?: string;
  name?: string;
  /** The field manager, or the Helm release. */
  by?: string;
  file?: string;
  line?: number;
  /** A template chooses between this version and another. */
  conditional?: boolean;
  client?: { user: string; userAgent: string };
  calls?: number;
  /** ISO 8601. */
  lastCall?: string;
}

export interface ApiEvidence {
  uses: ApiUse[];
  notChecked: NotChecked[];
}
