import type { Requirement } from '../../../live/snapshot/snapshot.js';

/** How Kubespray drains a node. */
export interface DrainSettings {
  enabled: boolean;
  alwaysCordon: boolean;
  podSelector: Requirement[];
  /** `drain_timeout`, as it is written. */
  timeout: string;
  retries: number;
  /** `drain_fallback_enabled`: a drain that fails is repeated without eviction, and so without budgets. */
  fallback: boolean;
  uncordonsAfterFailure: boolean;
  stopsAfterFailure: boolean;
}

export const DEFAULT_DRAIN_SETTINGS: DrainSettings = {
  enabled: true,
  alwaysCordon: false,
  podSelector: [],
  timeout: '360s',
  retries: 3,
  fallback: false,
  uncordonsAfterFailure: true,
  stopsAfterFailure: true,
};

/** The order in which a run takes the nodes. A node that is in no batch is not upgraded. */
export interface DrainOrder {
  /** Node names. */
  batches: string[][];
  settingsOf: (node: string) => DrainSettings;
  /** What the run installs, which is the API server that judges the evictions. */
  kubeVersion: string;
}
