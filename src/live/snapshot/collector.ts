import { decodeRelease, helmWrites, isHelmRelease } from '../apis/helm.js';
import { objectWrite } from '../apis/objects.js';
import { AddonFinder } from './addons.js';
import { digestBudget, digestNode, digestPod, digestVolume, digestWorkload } from './digest.js';
import { needsSharer } from './needs.js';
import type { BudgetObject, KubeObject, NodeObject, PodObject, VolumeObject, WorkloadObject } from './objects.js';
import { emptyLists, hasFinished, qualifiedName, type Snapshot } from './snapshot.js';

/** One may share its kind with a built-in resource, as Longhorn's Node and Calico's NetworkPolicy do. */
function isCustomResource({ apiVersion }: KubeObject): boolean {
  return apiVersion !== undefined && /\..*(?<!\.k8s\.io)\//.test(apiVersion);
}

/** Turns Kubernetes objects into a snapshot one at a time, so that none of them need be kept. */
export class Collector {
  readonly snapshot: Snapshot = emptyLists();
  readonly shareNeeds = needsSharer();
  readonly #addons = new AddonFinder();
  // An object comes twice when a list starts over, or when two files overlap.
  readonly #namesByKind = new Map<string, Set<string>>();

  has(kind: string): boolean {
    return this.#namesByKind.has(kind);
  }

  /** The API server has listed the kind, so that no object of it means that there is none. */
  noteListed(kind: string): void {
    if (!this.has(kind)) this.#namesByKind.set(kind, new Set());
  }

  add(kind: string, object: KubeObject): void {
    if (isCustomResource(object)) return;
    const names = this.#namesByKind.get(kind) ?? new Set();
    const name = qualifiedName(object.metadata);
    if (names.has(name)) return;
    this.#namesByKind.set(kind, names.add(name));
    this.#digest(kind, object);
    const write = objectWrite(kind, object);
    if (write) this.snapshot.apiWrites.push(write);
  }

  #digest(kind: string, object: KubeObject): void {
    const { snapshot } = this;
    switch (kind) {
      case 'Pod': {
        const pod = digestPod(object as PodObject);
        pod.needs = this.shareNeeds(pod.needs);
        snapshot.pods.push(pod);
        if (!hasFinished(pod)) snapshot.addons.push(...this.#addons.inPods((object as PodObject).spec, pod.namespace));
        break;
      }
      case 'Node':
        snapshot.nodes.push(digestNode(object as NodeObject));
        break;
      case 'PodDisruptionBudget':
        snapshot.budgets.push(digestBudget(object as BudgetObject));
        break;
      case 'Deployment':
      case 'StatefulSet':
      case 'DaemonSet':
        snapshot.workloads.push(digestWorkload(object as WorkloadObject, kind));
        snapshot.addons.push(
          ...this.#addons.inPods((object as WorkloadObject).spec?.template?.spec, object.metadata.namespace),
        );
        break;
      case 'PersistentVolume':
        snapshot.boundClaims.push(...digestVolume(object as VolumeObject));
        break;
      case 'Namespace':
        if (object.metadata.name === 'kube-system') snapshot.uid = object.metadata.uid;
        break;
      case 'Secret':
      case 'ConfigMap':
        if (isHelmRelease(object)) this.#addRelease(kind, object);
    }
  }

  #addRelease(kind: string, object: KubeObject): void {
    const release = decodeRelease(kind, object);
    if (release) {
      this.snapshot.apiWrites.push(...helmWrites(release, object));
      this.snapshot.addons.push(this.#addons.inRelease(release, object));
    } else {
      const why = `The ${kind} ${qualifiedName(object.metadata)} could not be decoded.`;
      this.snapshot.gaps.push({ part: 'helm', why, partial: true });
    }
  }
}
