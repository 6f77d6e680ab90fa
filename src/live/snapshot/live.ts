import { KplanError } from '../../model/errors.js';
import { parseRequestedApis } from '../apis/metric.js';
import { findRemovedApi, OWN_REQUEST } from '../apis/removed.js';
import { Collector } from './collector.js';
import { plainVersion } from './digest.js';
import { JsonSplitter } from './json-splitter.js';
import type { Get, Refusal } from './kubectl.js';
import { LISTINGS, listingsFor, type KubectlListing } from './listings.js';
import type { KubeObject } from './objects.js';
import type { Gap, Snapshot } from './snapshot.js';

/** Each page costs a start of kubectl, so they are larger than its own 500. */
const PAGE_SIZE = 2000;
const CONCURRENT_LISTS = 4;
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
  readonly #progress: (text: string) => void;

  constructor(get: Get, progress: (text: string) => void) {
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

  /** `/readyz` is open to every account. When a check fails, the report comes back as an error's text. */
  async etcdHealth(): Promise<boolean | undefined> {
    let answer = await this.#fetch('/readyz?verbose');
    if (typeof answer !== 'string' && answer.reason === 'NotFound') answer = await this.#fetch('/healthz?verbose');
    const report = typeof answer === 'string' ? answer : answer.message;
    const marks = [...report.matchAll(/\[([+-])\]etcd(?:-readiness)? /g)];
    if (marks.length > 0) return marks.every(([, mark]) => mark === '+');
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
    if (!refusal || (refusal.reason === 'NotFound' && listing.part === 'objects')) return;
    const gap = gapFor(listing.part, listing.resource, refusal);
    // Unlike a missing permission, a server's failure is worth another try.
    if (gap.why && ESSENTIAL.includes(gap.part)) throw new KplanError('cluster-unreachable', `${gap.why} Try again.`);
    this.collector.snapshot.gaps.push(gap);
  }

  async #readPages(listing: KubectlListing, apiVersion: string): Promise<Refusal | undefined> {
    const { kind, resource, labelSelector, pageSize = PAGE_SIZE } = listing;
    const path = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/${resource}`;
    const query = [`limit=${pageSize}`];
    if (labelSelector) query.push(`labelSelector=${encodeURIComponent(labelSelector)}`);
    if (findRemovedApi(apiVersion, kind)) query.push(OWN_REQUEST);
    const first = `${path}?${query.join('&')}`;
    let count = 0;
    // A page may be short or empty before the end: only a missing token ends the list.
    for (let url = first; ;) {
      const page = await this.#readPage(url, kind).catch((error: unknown) =>
        Promise.reject(explainBadJson(error, path)),
      );
      if ('reason' in page) return page;
      if (!page.token) return undefined;
      url = `${first}&continue=${encodeURIComponent(page.token)}`;
      this.#progress(`Read ${(count += page.count)} ${resource} so far`);
    }
  }

  /** Parsed an item at a time, each is garbage before the next comes, which keeps memory and collection time down. */
  async #readPage(url: string, kind: string): Promise<{ count: number; token?: string } | Refusal> {
    let list: { items?: unknown[] | null; metadata?: { continue?: string } } | undefined;
    const splitter = new JsonSplitter({
      item: (object, key) => key === 'items' && this.collector.add(kind, object as unknown as KubeObject),
      document: (members) => (list = members),
    });
    const refusal = await this.#get(url, (chunk) => splitter.write(chunk));
    if (refusal) return refusal;
    splitter.end();
    if (list?.items === undefined) return { reason: 'Unknown', message: 'the answer is not a list' };
    return { count: list.items?.length ?? 0, token: list.metadata?.continue };
  }
}

/** Only what shows which cluster it is, and which versions it runs. */
export async function readLiveVersions(get: Get): Promise<Snapshot> {
  const reader = new LiveReader(get, () => {});
  const { snapshot } = reader.collector;
  snapshot.serverVersion = plainVersion(
    (await reader.json<{ gitVersion?: string }>('version', '/version'))?.gitVersion,
  );
  snapshot.uid = (await reader.json<KubeObject>('identity', '/api/v1/namespaces/kube-system'))?.metadata?.uid;
  for (const listing of LISTINGS.filter(({ part }) => part === 'nodes')) await reader.list(listing);
  return snapshot;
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
  const waiting = listingsFor(snapshot.serverVersion, served);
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
  snapshot.addons.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  snapshot.workloads.sort((a, b) => a.kind.localeCompare(b.kind));
  snapshot.apiWrites.sort((a, b) => a.kind.localeCompare(b.kind));
  return snapshot;
}
