import type { ProjectNames } from '../../knowledge/projects.js';
import { readShippedData } from '../../model/package-root.js';
import type { HelmRelease } from '../apis/helm.js';
import { plainVersion } from './digest.js';
import type { KubeObject, PodSpec } from './objects.js';
import type { SnapshotAddon } from './snapshot.js';

/** Recognises add-ons among a cluster's Helm releases and images. */
export class AddonFinder {
  readonly #known = (readShippedData('addons.json') as ProjectNames).addons.map((addon) => ({
    ...addon,
    pattern: new RegExp(`(?:^|/)(?:${addon.image})$`),
  }));
  readonly #seenImages = new Set<string>();

  inRelease({ name, chart }: HelmRelease, { metadata }: KubeObject): SnapshotAddon {
    const text = (value: unknown): string | undefined =>
      typeof value === 'string' && value !== '' ? value.slice(0, 200) : undefined;
    const { name: chartName, version, appVersion, kubeVersion } = chart?.metadata ?? {};
    return {
      namespace: metadata.namespace,
      project: this.#known.find(({ charts }) => charts.includes(text(chartName) ?? ''))?.project,
      version: plainVersion(text(appVersion)),
      release: text(name) ?? metadata.labels?.name,
      chart: text(chartName),
      chartVersion: text(version),
      kubeVersion: text(kubeVersion),
    };
  }

  /** Each image counts once, however many pods run it. */
  inPods(spec: PodSpec | undefined, namespace: string | undefined): SnapshotAddon[] {
    const found: SnapshotAddon[] = [];
    for (const { image } of spec?.containers ?? []) {
      if (image === undefined || this.#seenImages.has(image)) continue;
      this.#seenImages.add(image);
      const [, repository = '', tag] = /^([^@]*?)(?::([^:/@]+))?(?:@.*)?$/.exec(image) ?? [];
      const project = this.#known.find(({ pattern }) => pattern.test(repository))?.project;
      if (project !== undefined) found.push({ namespace, project, version: plainVersion(tag) });
    }
    return found;
  }
}
