import pMap from 'p-map';
import { groupBy } from '../../model/collections.js';
import { KplanError } from '../../model/errors.js';
import { parseJson } from '../../model/json.js';
import type { Progress } from '../../model/progress.js';
import { parseRequestedApis } from '../apis/metric.js';
import { findRemovedApi, OWN_REQUEST, removalsOfKind } from '../apis/removed.js';
import { calledServices } from './backends.js';
import { Collector } from './collector.js';
import { plainVersion } from './digest.js';
import type { Get, Refusal } from './kubectl.js';
import { HEALTH_LISTINGS, type KubectlListing, LISTINGS, listingsFor, slicesOf } from './listings.js';
import type { KubeObject } from './objects.js';
import { readPages } from './pages.js';
import { type Gap, qualifiedName, type Snapshot, wasRead } from './snapshot.js';

/** Each page costs a start of kubectl, so they are larger than its own 500. */
const PAGE_SIZE = 2000;
const CONCURRENT_LISTS = 4;
const MAY_NOT_BE_SERVED: readonly Gap['part'][] = ['objects', 'admission'];
const ESSENTIAL: readonly Gap['part'][] = ['nodes', 'pods', 'budgets'];

/** The parser's own message quotes the text, which may be secret. */
function explainBadJson(error: unknown, path: string): unknown {
  if (!(error instanceof SyntaxError)) return error;
  const cause = `The answer for ${path} is not JSON`;
  return new KplanError('cluster-unreachable', `${cause}. Check that the context leads to a Kubernetes API server.`);
}

function gapFor(part: Gap['part'], what: string, { reason, message }: Refusal): Gap {
  if (reason === 'Forbidden') return { part, forbidden: what };
  return { part, why: `Reading ${what} failed (${reason}: ${message.slice(0, 200)}).` };
}

class LiveReader {
  readonly collector = new Collector();
  readonly #get: Get;
  readonly #progress: Progress;

  constructor(get: Get, progress: Progress) {
    this.#get = get;
    this.#progress = progress;
  }

  async #fetch(path: string): Promise<string | Refusal> {
    const chunks: Buffer[] = [];
    return (await this.#get(path, (chunk) => chunks.push(chunk))) ?? Buffer.concat(chunks).toString();
  }

  async text(part: Gap['part'], path: string): Promise<string | undefined> {
    const answer = await this.#fetch(path);
    if (typeof answer === 'string') return answer;
    this.collector.snapshot.gaps.push(gapFor(part, path, answer));
    return undefined;
  }

  async json<Shape>(part: Gap['part'], path: string): Promise<Shape | undefined> {
    const body = await this.text(part, path);
    try {
      return body === undefined ? undefined : (JSON.parse(body) as Shape);
    } catch (error) {
      throw explainBadJson(error, path);
    }
  }

  /** Adds one object to the snapshot. False where the API server says that it does not exist. */
  async object(part: Gap['part'], kind: string, namespace: string, name: string): Promise<boolean> {
    const [resource, ...names] = [`${kind.toLowerCase()}s`, namespace, name].map(encodeURIComponent);
    const answer = await this.#fetch(`/api/v1/namespaces/${names.join(`/${resource}/`)}`);
    if (typeof answer !== 'string' && answer.reason === 'NotFound') return false;
    const object = typeof answer === 'string' ? (parseJson(answer) as Partial<KubeObject> | undefined) : undefined;
    const refusal = typeof answer === 'string' ? { reason: 'Unknown', message: `the answer is no ${kind}` } : answer;
    if (object?.metadata?.name === name) this.collector.add(kind, object as KubeObject);
    else this.collector.snapshot.gaps.push(gapFor(part, `the ${kind} ${namespace}/${name}`, refusal));
    return true;
  }

  /** Only the Services that the API server calls are asked for. */
  async backends(): Promise<void> {
    const { snapshot, backends } = this.collector;
    const services = [...groupBy(calledServices(snapshot), ({ service }) => qualifiedName(service!)).values()].map(
      ([first]) => first.service!,
    );
    if (services.length === 0) return;
    await this.list(slicesOf(services.map(({ name }) => name)));
    const slicesListed = wasRead(snapshot, 'backends');
    for (const service of services.filter((each) => !backends.hasSlices(each)))
      if (!(await this.object('backends', 'Service', service.namespace, service.name))) backends.noteMissing(service);
    backends.fillIn(snapshot, slicesListed);
  }

  /** `/readyz` is open to every account. When a check fails, the report comes back as an error's text. */
  async etcdHealth(tries: number = 3): Promise<boolean | undefined> {
    let answer = await this.#fetch('/readyz?verbose');
    if (typeof answer !== 'string' && answer.reason === 'NotFound') answer = await this.#fetch('/healthz?verbose');
    const report = typeof answer === 'string' ? answer : answer.message;
    const marks = [...report.matchAll(/\[([+-])\]etcd(?:-readiness)? /g)];
    // The API server gives etcd two seconds, which a busy one misses now and then.
    if (marks.length > 0) return marks.every(([, mark]) => mark === '+') || (tries > 1 && this.etcdHealth(tries - 1));
    const silent: Gap = { part: 'etcd', why: "The API server's /readyz does not mention it." };
    this.collector.snapshot.gaps.push(typeof answer === 'string' ? silent : gapFor('etcd', '/readyz', answer));
    return undefined;
  }

  async list(listing: KubectlListing): Promise<void> {
    let refusal: Refusal | undefined;
    for (const apiVersion of listing.apiVersions) {
      refusal = await this.#readPages(listing, apiVersion);
      // A continue token lasts until etcd compacts, which is every five minutes.
      if (refusal?.reason === 'Expired' || refusal?.reason === 'Gone') {
        refusal = await this.#readPages(listing, apiVersion);
      }
      if (refusal?.reason !== 'NotFound') break;
    }
    if (!refusal || (refusal.reason === 'NotFound' && MAY_NOT_BE_SERVED.includes(listing.part))) return;
    const gap = gapFor(listing.part, listing.resource, refusal);
    // Unlike a missing permission, a server's failure is worth another try.
    if (gap.why && ESSENTIAL.includes(gap.part)) throw new KplanError('cluster-unreachable', `${gap.why} Try again.`);
    this.collector.snapshot.gaps.push(gap);
  }

  #readPages(listing: KubectlListing, apiVersion: string): Promise<Refusal | undefined> {
    const { kind, resource, namespace, labelSelector, pageSize = PAGE_SIZE } = listing;
    const path = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`;
    const query = [`limit=${pageSize}`];
    if (labelSelector) query.push(`labelSelector=${encodeURIComponent(labelSelector)}`);
    if (findRemovedApi(apiVersion, kind)) query.push(OWN_REQUEST);
    return readPages(this.#get, `${path}?${query.join('&')}`, {
      needsManagedFields: removalsOfKind(kind).length > 0,
      item: (object) => this.collector.add(kind, object),
      progress: (done) => this.#progress(`Read ${done} ${resource} so far`, { done }),
    }).catch((error: unknown) => Promise.reject(explainBadJson(error, path)));
  }
}

/** Reads what is no list, and gives the lists. The metric comes before them, as they may have to use an old API. */
async function readForRun(reader: LiveReader): Promise<KubectlListing[]> {
  const { snapshot } = reader.collector;
  const [metrics, discovery] = await Promise.all([
    reader.text('metric', '/metrics'),
    reader.json<{ groups?: { versions: { groupVersion: string }[] }[] }>('objects', '/apis'),
    ...['kubeadm-config', 'coredns'].map((name) => reader.object('kubeadm', 'ConfigMap', 'kube-system', name)),
  ]);
  snapshot.requestedApis = parseRequestedApis(metrics ?? '');
  const served = (discovery?.groups ?? []).flatMap((group) => group.versions.map((version) => version.groupVersion));
  return listingsFor(snapshot.serverVersion, served);
}

/**
 * Reads what the checks need, a page at a time. What the API server refuses becomes a gap. With `health`, it leaves out
 * what only a run needs, and what grows with the number of pods.
 */
export async function readLiveCluster(
  get: Get,
  progress: Progress,
  now: Date,
  extent: 'all' | 'health' = 'all',
): Promise<Snapshot> {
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
    const parts = ['identity', 'metric', 'objects', 'kubeadm', ...new Set(LISTINGS.map(({ part }) => part))] as const;
    snapshot.gaps.push(...parts.map((part) => ({ part, why: 'etcd is not healthy.' })));
    return snapshot;
  }
  const namespace = await reader.json<KubeObject>('identity', '/api/v1/namespaces/kube-system');
  snapshot.uid = namespace?.metadata?.uid;
  snapshot.systemLabels = namespace?.metadata?.labels;
  const listings = extent === 'all' ? await readForRun(reader) : HEALTH_LISTINGS;
  await pMap(listings, (listing) => reader.list(listing), { concurrency: CONCURRENT_LISTS });
  await reader.backends();
  snapshot.webhooks.sort((a, b) => Number(a.validates) - Number(b.validates));
  snapshot.droppedFields.sort((a, b) => a.user.localeCompare(b.user));
  const keyOf = ({ forbidden = '', part, why = '' }: Gap): string => `${forbidden} ${part} ${why}`;
  snapshot.gaps.sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  snapshot.addons.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  snapshot.workloads.sort((a, b) => a.kind.localeCompare(b.kind));
  snapshot.apiWrites.sort((a, b) => a.kind.localeCompare(b.kind));
  return snapshot;
}
