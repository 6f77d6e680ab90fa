import { listingsForRemovals } from '../apis/removed.js';
import { SERVICE_LABEL } from './backends.js';
import type { Gap } from './snapshot.js';

export interface KubectlListing {
  part: Gap['part'];
  kind: string;
  resource: string;
  /** The first that serves the resource is read. */
  apiVersions: string[];
  namespace?: string;
  labelSelector?: string;
  pageSize?: number;
}

// A release can be as large as a Secret can: 1 MiB.
const HELM = { part: 'helm', labelSelector: 'owner=helm,status=deployed', pageSize: 50 } as const;

const ADMISSION = { part: 'admission' as const, apiVersions: ['admissionregistration.k8s.io/v1'] };
const POLICIES = { ...ADMISSION, apiVersions: [...ADMISSION.apiVersions, 'admissionregistration.k8s.io/v1beta1'] };
const SYSTEM = { ...ADMISSION, namespace: 'kube-system', apiVersions: ['v1'] };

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
  { ...ADMISSION, kind: 'ValidatingWebhookConfiguration', resource: 'validatingwebhookconfigurations' },
  { ...ADMISSION, kind: 'MutatingWebhookConfiguration', resource: 'mutatingwebhookconfigurations' },
  { ...POLICIES, kind: 'ValidatingAdmissionPolicy', resource: 'validatingadmissionpolicies' },
  { ...POLICIES, kind: 'ValidatingAdmissionPolicyBinding', resource: 'validatingadmissionpolicybindings' },
  { ...ADMISSION, kind: 'APIService', resource: 'apiservices', apiVersions: ['apiregistration.k8s.io/v1'] },
  { ...SYSTEM, kind: 'ResourceQuota', resource: 'resourcequotas' },
  { ...SYSTEM, kind: 'LimitRange', resource: 'limitranges' },
];

/** What is always read, then the kinds that this server may hold through an API that goes. */
export function listingsFor(serverVersion: string | undefined, served: readonly string[]): KubectlListing[] {
  const forRemovals = listingsForRemovals(serverVersion, served)
    .filter(({ kind }) => !LISTINGS.some((listing) => listing.kind === kind))
    .map((listing): KubectlListing => ({ ...listing, part: 'objects' }));
  return [...LISTINGS, ...forRemovals];
}

/** What shows whether the cluster is healthy now, whatever its size. */
export const HEALTH_LISTINGS: readonly KubectlListing[] = LISTINGS.flatMap((listing) => {
  if (listing.part === 'nodes' || /Webhook|APIService/.test(listing.kind)) return listing;
  return /^(?:Pod|Deployment|DaemonSet)$/.test(listing.kind) ? { ...listing, namespace: 'kube-system' } : [];
});

export function slicesOf(services: readonly string[]): KubectlListing {
  return {
    part: 'backends',
    kind: 'EndpointSlice',
    resource: 'endpointslices',
    apiVersions: ['discovery.k8s.io/v1', 'discovery.k8s.io/v1beta1'],
    labelSelector: `${SERVICE_LABEL} in (${[...new Set(services)].join()})`,
  };
}
