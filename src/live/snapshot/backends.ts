import { groupBy, pick } from '../../model/collections.js';
import { selects } from '../selectors.js';
import { requirementsOf } from './needs.js';
import type { KubeObject, Texts } from './objects.js';
import { type AggregatedApi, type Pod, qualifiedName, type Snapshot, type Webhook } from './snapshot.js';

export const SERVICE_LABEL = 'kubernetes.io/service-name';

export type ServiceObject = KubeObject<{ type?: string; selector?: Texts }>;
export interface SliceObject extends KubeObject {
  endpoints?: { conditions?: { ready?: boolean }; targetRef?: { kind?: string; name: string } }[] | null;
}

type Service = AggregatedApi['service'];

/** Those that the API server calls, and whose failure it passes on. */
export function calledServices({ webhooks, aggregatedApis }: Snapshot): (Webhook | AggregatedApi)[] {
  return [...webhooks.filter(({ failsClosed, service }) => failsClosed && service), ...aggregatedApis];
}

/** Works out who answers for a Service. Objects come in any order, so it decides at the end. */
export class Backends {
  /** Null for one that does not exist. */
  readonly #services = new Map<string, ServiceObject['spec'] | null>();
  /** For each ready endpoint, its pod where it is one. */
  readonly #ready = new Map<string, (string | undefined)[]>();

  addService({ metadata, spec = {} }: ServiceObject): void {
    this.#services.set(qualifiedName(metadata), pick(spec, 'type', 'selector'));
  }

  noteMissing(service: Service): void {
    this.#services.set(qualifiedName(service), null);
  }

  addSlice({ metadata: { namespace, labels }, endpoints }: SliceObject): void {
    const name = qualifiedName({ namespace, name: labels?.[SERVICE_LABEL] });
    const ready = (endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false);
    const pods = ready.map(({ targetRef }) => (targetRef?.kind === 'Pod' ? targetRef.name : undefined));
    this.#ready.set(name, [...(this.#ready.get(name) ?? []), ...pods]);
  }

  hasSlices(service: Service): boolean {
    return this.#ready.has(qualifiedName(service));
  }

  /** `slicesListed`: a Service with no slice has no endpoint. */
  fillIn(snapshot: Snapshot, slicesListed: boolean): void {
    const called = calledServices(snapshot);
    const pods = groupBy(called.length > 0 ? snapshot.pods : [], ({ namespace }) => namespace);
    for (const each of called) {
      const service = each.service!;
      const ready = this.#readyOf(service, pods.get(service.namespace), slicesListed);
      // With two address families, a pod is in two slices.
      each.backend = ready && { ready: ready.length, pods: [...new Set(ready.filter((pod) => pod !== undefined))] };
    }
  }

  #readyOf(service: Service, pods: readonly Pod[] = [], slicesListed: boolean): (string | undefined)[] | undefined {
    const [spec, ready] = [this.#services.get(qualifiedName(service)), this.#ready.get(qualifiedName(service))];
    if (ready) return ready;
    if (spec === undefined || spec?.type === 'ExternalName') return undefined;
    if (spec === null) return [];
    if (!spec.selector) return slicesListed ? [] : undefined;
    const selector = requirementsOf({ matchLabels: spec.selector });
    const serving = pods.filter((pod) => pod.ready && !pod.terminating && selects(selector, pod));
    return pods.length > 0 || slicesListed ? serving.map(({ name }) => name) : undefined;
  }
}
