import { listingsForRemovals } from '../apis/removed.js';
import type { Gap } from './snapshot.js';

export interface KubectlListing {
  part: Gap['part'];
  kind: string;
  resource: string;
  /** The first that serves the resource is read. */
  apiVersions: string[];
  labelSelector?: string;
  pageSize?: number;
}

// A release can be as large as a Secret can: 1 MiB.
const HELM = { part: 'helm', labelSelector: 'owner=helm,status=deployed', pageSize: 50 } as const;

export const LISTINGS: readonly KubectlListing[] = [
  { part: 'pods', kind: 'Pod', resource: 'pods', apiVersions: ['v1'] },
  { part: 'nodes', kind: 'Node', resource: 'nodes', apiVersions: ['v1'] },
  {
    part: 'budgets',
    kind: 'PodDisruptionBudget',
    resource: 'poddisruptionbudgets',
    apiVersions: ['policy/v1', 'policy/v1beta1'],
  },
  { part: 'workloads', kind: 'Deployment', resource: 'deployments', apiVersions: ['apps/v1'] },
  { part: 'workloads', kind: 'StatefulSet', resource: 'statefulsets', apiVersions: ['apps/v1'] },
  { part: 'workloads', kind: 'DaemonSet', resource: 'daemonsets', apiVersions: ['apps/v1'] },
  { part: 'volumes', kind: 'PersistentVolume', resource: 'persistentvolumes', apiVersions: ['v1'] },
  { ...HELM, kind: 'Secret', resource: 'secrets', apiVersions: ['v1'] },
  { ...HELM, kind: 'ConfigMap', resource: 'configmaps', apiVersions: ['v1'] },
];

/** What is always read, then the kinds that this server may hold through an API that goes. */
export function listingsFor(serverVersion: string | undefined, served: readonly string[]): KubectlListing[] {
  const forRemovals = listingsForRemovals(serverVersion, served)
    .filter(({ kind }) => !LISTINGS.some((listing) => listing.kind === kind))
    .map((listing): KubectlListing => ({ ...listing, part: 'objects' }));
  return [...LISTINGS, ...forRemovals];
}
