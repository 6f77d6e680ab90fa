import { oneOf, surely } from '../ansible/reading.js';
import { componentVersion } from '../catalog/components.js';
import { compareReleases, furthestLine, stateAt } from '../catalog/refs.js';
import type { Catalog, LoadedState, Release, ReleaseRef } from '../catalog/release.js';
import { knownBroken } from '../hazards/match.js';
import { acceptedVersions } from '../inventory/accepted.js';
import { hostsOfComponent, versionOf } from '../inventory/components.js';
import type { Settings } from '../inventory/settings.js';
import { compareVersions, minorOf, nextMinor } from '../model/version.js';
import { raisesAboveDefault, tripsCalicoGuard, tripsEtcdGuard } from './rules.js';

export function withComponents(settings: Settings): LoadedState {
  const [etcd, calico] = ['etcd_version', 'calico_version'].map((variable) => versionOf(settings, variable));
  return { ...stateAt(settings.release, settings.kubeVersion), etcd, calico };
}

/** The states that a cluster can be in, and the legal runs between them. Releases are loaded as they are reached. */
export class Graph {
  readonly settings: Settings;
  readonly catalog: Catalog;
  readonly #refs: readonly ReleaseRef[];
  readonly #candidates = new Map<string, Map<string, LoadedState[]>>();
  readonly #onward = new Map<string, ReleaseRef[]>();
  readonly #steering: { etcd: boolean; etcdFollows: boolean; calico: boolean };

  /** An unreleased commit takes part only where it is `named`. */
  constructor(settings: Settings, named: readonly ReleaseRef[]) {
    const { catalog } = settings.knowledge;
    this.settings = settings;
    this.catalog = catalog;
    const usable = [...catalog.refs.filter((ref) => ref.released), ...named];
    this.#refs = [...new Map(usable.map((ref) => [ref.tag, ref])).values()].sort(compareReleases);
    const etcdHosts = hostsOfComponent(settings, 'etcd_version');
    const isSet = (name: string, hosts?: readonly string[]): boolean =>
      settings.read(name, hosts).some(({ definition }) => definition);
    // A guard that only a component pin trips is a blocker on the run, and does not steer.
    this.#steering = {
      etcd: !isSet('etcd_version', etcdHosts),
      etcdFollows: isSet('kube_version', etcdHosts) || !isSet('kube_version'),
      calico: surely(settings.first('kube_network_plugin'), oneOf('calico')) && !isSet('calico_version'),
    };
  }

  get refs(): readonly ReleaseRef[] {
    return this.#refs;
  }

  state(release: Release, kubeVersion: string): LoadedState {
    const { etcd, etcdFollows, calico } = this.#steering;
    return {
      tag: release.tag,
      release,
      kubeVersion,
      etcd: etcd
        ? componentVersion(release, 'etcd_version', etcdFollows ? kubeVersion : release.defaultKubeVersion)
        : undefined,
      calico: calico ? componentVersion(release, 'calico_version', kubeVersion) : undefined,
    };
  }

  /** The states of a release and minor that it accepts and is not known to break. */
  candidates(ref: ReleaseRef, minor: string): readonly LoadedState[] {
    let byMinor = this.#candidates.get(ref.tag);
    if (!byMinor) {
      const release = this.catalog.load(ref.tag);
      byMinor = new Map();
      for (const version of acceptedVersions(release, this.settings)) {
        if (knownBroken({ release, kubeVersion: version }, this.settings).length > 0) continue;
        byMinor.set(minorOf(version), [...(byMinor.get(minorOf(version)) ?? []), this.state(release, version)]);
      }
      this.#candidates.set(ref.tag, byMinor);
    }
    return byMinor.get(minor) ?? [];
  }

  /** A release, the later ones of its line, and those of the next. */
  #releasesAfter(release: ReleaseRef): ReleaseRef[] {
    let refs = this.#onward.get(release.tag);
    if (!refs) {
      const isLater = (ref: ReleaseRef): boolean => ref.tag === release.tag || compareReleases(ref, release) > 0;
      refs = this.#refs.filter((ref) => isLater(ref) && compareVersions(ref.line, furthestLine(release)) <= 0);
      this.#onward.set(release.tag, refs);
    }
    return refs;
  }

  /** Where one legal run leads, up to a last release and a highest version. */
  successors(from: LoadedState, last: ReleaseRef, highest: string): LoadedState[] {
    const minors = [minorOf(from.kubeVersion), nextMinor(from.kubeVersion)];
    const found: LoadedState[] = [];
    for (const ref of this.#releasesAfter(from.release)) {
      if (compareReleases(ref, last) > 0) break;
      for (const candidates of minors.map((minor) => this.candidates(ref, minor))) {
        const [first] = candidates;
        if (!first || raisesAboveDefault(from.kubeVersion, first.release, first.kubeVersion)) continue;
        if (first.calico !== undefined && tripsCalicoGuard(from.calico, first.release)) continue;
        for (const to of candidates) {
          const rise = compareVersions(to.kubeVersion, from.kubeVersion);
          if (rise < 0 || (rise === 0 && ref.tag === from.release.tag) || compareVersions(to.kubeVersion, highest) > 0)
            continue;
          if (!tripsEtcdGuard(from.etcd, to.etcd)) found.push(to);
        }
      }
    }
    return found;
  }
}
