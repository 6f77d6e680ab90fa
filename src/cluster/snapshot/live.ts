import { KplanError } from '../../model/errors.js';
import { parseRequestedApis } from '../apis/metric.js';
import { findRemovedApi, listingsForRemovals, OWN_REQUEST } from '../apis/removed.js';
import { Collector } from './collector.js';
import { plainVersion } from './digest.js';
import type { Answer, Get } from './kubectl.js';
import type { KubeObject } from './objects.js';
import type { Gap, Snapshot } from './snapshot.js';

interface Listing {
  part: Gap['part'];
  kind: string;
  resource: string;
  /** The first that serves the resource is read. */
  apiVersions: string[];
  labelSelector?: string;
  pageSize?: number;
}

interface Page {
  metadata?: { continue?: string };
  items?: KubeObject[] | null;
}

/** Each page costs a start of kubectl, so they are larger than its own 500. */
const PAGE_SIZE = 2000;
const CONCURRENT_LISTS = 4;

// A release can be as large as a Secret can: 1 MiB.
const HELM = { part: 'helm', labelSelector: 'owner=helm,status=deployed', pageSize: 50 } as const;

const LISTINGS: readonly Listing[] = [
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

type Refusal = Exclude<Answer, { body: string }>;

function parse<Shape>(body: string, path: string): Shape {
  try {
    return (JSON.parse(body) ?? {}) as Shape;
  } catch {
    const cause = `The answer for ${path} is not JSON`;
    throw new KplanError('cluster-unreachable', `${cause}. Check that the context leads to a Kubernetes API server.`);
  }
}

function gapFor(part: Gap['part'], what: string, { reason, message }: Refusal): Gap {
  if (reason === 'Forbidden') return { part, forbidden: what };
  return { part, why: `Reading ${what} failed (${reason}: ${message.slice(0, 200)}).` };
}

class LiveReader {
  readonly collector = new Collector();
  readonly #get: Get;
  readonly #progress: (text: string) => void;

  constructor(get: Get, progress: (text: string) => void) {
    this.#get = get;
    this.#progress = progress;
  }

  async text(part: Gap['part'], path: string): Promise<string | undefined> {
    const answer = await this.#get(path);
    if ('body' in answer) return answer.body;
    this.collector.snapshot.gaps.push(gapFor(part, path, answer));
    return undefined;
  }

  async json<Shape>(part: Gap['part'], path: string): Promise<Shape | undefined> {
    const body = await this.text(part, path);
    return body === undefined ? undefined : parse<Shape>(body, path);
  }

  /** `/readyz` is open to every account. When a check fails, the report comes back as an error's text. */
  async etcdHealth(): Promise<boolean | undefined> {
    let answer = await this.#get('/readyz?verbose');
    if ('reason' in answer && answer.reason === 'NotFound') answer = await this.#get('/healthz?verbose');
    const marks = [...('body' in answer ? answer.body : answer.message).matchAll(/\[([+-])\]etcd(?:-readiness)? /g)];
    if (marks.length > 0) return marks.every(([, mark]) => mark === '+');
    const silent: Gap = { part: 'etcd', why: "The API server's /readyz does not mention it." };
    this.collector.snapshot.gaps.push('body' in answer ? silent : gapFor('etcd', '/readyz', answer));
    return undefined;
  }

  async list(listing: Listing): Promise<void> {
    let refusal: Refusal | undefined;
    for (const apiVersion of listing.apiVersions) {
      refusal = await this.#readPages(listing, apiVersion);
      // A continue token lasts until etcd compacts, which is every five minutes.
      if (refusal?.reason === 'Expired' || refusal?.reason === 'Gone') {
        refusal = await this.#readPages(listing, apiVersion);
      }
      if (refusal?.reason !== 'NotFound') break;
    }
    if (!refusal || (refusal.reason === 'NotFound' && listing.part === 'objects')) return;
    this.collector.snapshot.gaps.push(gapFor(listing.part, listing.resource, refusal));
  }

  async #readPages(listing: Listing, apiVersion: string): Promise<Refusal | undefined> {
    const { kind, resource, labelSelector, pageSize = PAGE_SIZE } = listing;
    const path = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/${resource}`;
    const query = [`limit=${pageSize}`];
    if (labelSelector) query.push(`labelSelector=${encodeURIComponent(labelSelector)}`);
    if (findRemovedApi(apiVersion, kind)) query.push(OWN_REQUEST);
    const first = `${path}?${query.join('&')}`;
    let count = 0;
    // A page may be short or empty before the end: only a missing token ends the list.
    for (let url: string | undefined = first; url !== undefined;) {
      const answer: Answer = await this.#get(url);
      if (!('body' in answer)) return answer;
      const { metadata, items }: Page = parse<Page>(answer.body, path);
      if (items === undefined) return { reason: 'Unknown', message: 'the answer is not a list' };
      for (const item of items ?? []) this.collector.add(kind, item);
      count += items?.length ?? 0;
      url = metadata?.continue ? `${first}&continue=${encodeURIComponent(metadata.continue)}` : undefined;
      if (url) this.#progress(`Read ${count} ${resource} so far`);
    }
    return undefined;
  }
}

/** Reads what the checks need, a page at a time. What the API server refuses becomes a gap. */
export async function readLiveCluster(get: Get, progress: (text: string) => void, now: Date): Promise<Snapshot> {
  const reader = new LiveReader(get, progress);
  const { snapshot } = reader.collector;
  snapshot.takenAt = now.toISOString();
  // Alone, so that a credential plugin asks its question once.
  snapshot.serverVersion = plainVersion(
    (await reader.json<{ gitVersion?: string }>('version', '/version'))?.gitVersion,
  );
  snapshot.etcdHealthy = await reader.etcdHealth();
  if (snapshot.etcdHealthy === false) {
    // Each request would only wait for its time-out.
    const parts = ['identity', 'metric', 'objects', ...new Set(LISTINGS.map(({ part }) => part))] as const;
    snapshot.gaps.push(...parts.map((part) => ({ part, why: 'etcd is not healthy.' })));
    return snapshot;
  }
  // The metric comes before the lists, which may themselves have to use an old API.
  const [namespace, metrics, discovery] = await Promise.all([
    reader.json<KubeObject>('identity', '/api/v1/namespaces/kube-system'),
    reader.text('metric', '/metrics'),
    reader.json<{ groups?: { versions: { groupVersion: string }[] }[] }>('objects', '/apis'),
  ]);
  snapshot.uid = namespace?.metadata?.uid;
  snapshot.requestedApis = parseRequestedApis(metrics ?? '');

  const served = (discovery?.groups ?? []).flatMap((group) => group.versions.map((version) => version.groupVersion));
  const forRemovals = listingsForRemovals(snapshot.serverVersion, served)
    .filter(({ kind }) => !LISTINGS.some((listing) => listing.kind === kind))
    .map((listing): Listing => ({ ...listing, part: 'objects' }));
  const waiting = [...LISTINGS, ...forRemovals];
  await Promise.all(
    Array.from({ length: CONCURRENT_LISTS }, async () => {
      try {
        for (let listing = waiting.shift(); listing; listing = waiting.shift()) await reader.list(listing);
      } finally {
        // After a failure the others start nothing new.
        waiting.length = 0;
      }
    }),
  );
  snapshot.gaps.sort((a, b) => (a.forbidden ?? '').localeCompare(b.forbidden ?? ''));
  snapshot.workloads.sort((a, b) => a.kind.localeCompare(b.kind));
  snapshot.apiWrites.sort((a, b) => a.kind.localeCompare(b.kind));
  return snapshot;
}
