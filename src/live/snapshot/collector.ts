import { decodeRelease, helmWrites, isHelmRelease } from '../apis/helm.js';
import { objectWrite } from '../apis/objects.js';
import { AddonFinder } from './addons.js';
import {
  type ApiServiceObject,
  type BindingObject,
  defaultedBy,
  digestApiService,
  digestBinding,
  digestPolicy,
  digestQuota,
  digestWebhooks,
  isCustomGroup,
  type LimitRangeObject,
  type PolicyObject,
  type QuotaObject,
} from './admission.js';
import { Backends, type ServiceObject } from './backends.js';
import { digestBudget, digestNode, digestPod, digestVolume, digestWorkload } from './digest.js';
import { droppedFieldsIn, droppedVolumesIn } from './dropped-fields.js';
import { digestCorefile, digestKubeadmConfig } from './kubeadm.js';
import { needsSharer } from './needs.js';
import type { BudgetObject, KubeObject, NodeObject, PodObject, VolumeObject, WorkloadObject } from './objects.js';
import { emptyLists, hasFinished, qualifiedName, type Snapshot, workloadOf } from './snapshot.js';

/** Turns Kubernetes objects into a snapshot one at a time, so that none of them need be kept. */
export class Collector {
  readonly snapshot: Snapshot = emptyLists();
  readonly shareNeeds = needsSharer();
  readonly backends = new Backends();
  /** It has met a ConfigMap that shows that those of `kube-system` were listed. */
  hasSystemConfigMaps = false;
  readonly #addons = new AddonFinder();
  readonly #droppedFields = new Set<string>();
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
    // One may share its kind with a built-in resource, as Longhorn's Node and Calico's NetworkPolicy do.
    if (isCustomGroup(object.apiVersion)) return;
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
        for (const field of hasFinished(pod)
          ? []
          : droppedFieldsIn((object as PodObject).spec, object.metadata.annotations))
          this.#addDropped(field, workloadOf(pod));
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
        this.#addWorkload(kind, object as WorkloadObject);
        break;
      case 'PersistentVolume':
        snapshot.boundClaims.push(...digestVolume(object as VolumeObject));
        for (const field of droppedVolumesIn([object.spec ?? {}]))
          this.#addDropped(field, `${kind} ${object.metadata.name}`);
        break;
      case 'Namespace':
        if (object.metadata.name === 'kube-system')
          Object.assign(snapshot, { uid: object.metadata.uid, systemLabels: object.metadata.labels });
        break;
      case 'Secret':
      case 'ConfigMap':
        if (isHelmRelease(object)) this.#addRelease(kind, object);
        else if (object.metadata.namespace === 'kube-system' && kind === 'ConfigMap') this.#addSystemConfig(object);
        break;
      default:
        this.#digestAdmission(kind, object);
    }
  }

  #digestAdmission(kind: string, object: KubeObject): void {
    const { snapshot } = this;
    const isSystem = object.metadata.namespace === 'kube-system';
    if (kind.endsWith('WebhookConfiguration'))
      snapshot.webhooks.push(...digestWebhooks(object, kind.startsWith('Validating')));
    else if (kind === 'ValidatingAdmissionPolicy') snapshot.policies.push(digestPolicy(object as PolicyObject));
    else if (kind === 'ValidatingAdmissionPolicyBinding')
      snapshot.policyBindings.push(...digestBinding(object as BindingObject));
    else if (kind === 'APIService') snapshot.aggregatedApis.push(...digestApiService(object as ApiServiceObject));
    else if (kind === 'ResourceQuota' && isSystem) snapshot.quotas.push(digestQuota(object as QuotaObject));
    else if (kind === 'LimitRange' && isSystem)
      (snapshot.systemDefaults ??= []).push(...defaultedBy(object as LimitRangeObject));
    else if (kind === 'Service') this.backends.addService(object as ServiceObject);
    else if (kind === 'EndpointSlice') this.backends.addSlice(object);
  }

  #addSystemConfig(object: KubeObject): void {
    if (object.metadata.name === 'kubeadm-config') this.snapshot.kubeadmConfig = digestKubeadmConfig(object);
    else if (object.metadata.name === 'coredns') this.snapshot.corefile = digestCorefile(object);
    else this.hasSystemConfigMaps = true;
  }

  #addWorkload(kind: string, object: WorkloadObject): void {
    const { snapshot } = this;
    const { metadata, spec: { template = {} } = {} } = object;
    snapshot.workloads.push(digestWorkload(object, kind));
    snapshot.addons.push(...this.#addons.inPods(template.spec, metadata.namespace));
    for (const field of droppedFieldsIn(template.spec, template.metadata?.annotations))
      this.#addDropped(field, `${kind} ${qualifiedName(metadata)}`);
    if (kind !== 'Deployment' || metadata.namespace !== 'kube-system' || metadata.labels?.['k8s-app'] !== 'kube-dns')
      return;
    (snapshot.dnsVersions ??= []).push(
      /:v?([^:/@]+)(?:@|$)/.exec(template.spec?.containers?.[0]?.image ?? '')?.[1] ?? '',
    );
  }

  #addDropped(field: string, user: string): void {
    if (!this.#droppedFields.has(field + user)) this.snapshot.droppedFields.push({ field, user });
    this.#droppedFields.add(field + user);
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
