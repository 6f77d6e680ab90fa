import { compareReleases, stateAt } from '../catalog/refs.js';
import type { LoadedState } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { isWaived, type Waivers } from '../findings/waivers.js';
import type { State } from '../model/state.js';
import { compareVersions } from '../model/version.js';
import { brokenRules } from '../route/rules.js';
import { stateOf, type Declared } from './declared.js';

/** The run by which a repository is ahead of the start. */
export interface Pending extends LoadedState {
  /** `prepared` by apply, or what was moved by hand. With `pin` or `version` alone, the other half is still open. */
  made: 'prepared' | 'pin' | 'version' | 'both';
}

export function findPending(declared: Declared, start: LoadedState, prepared: State | undefined): Pending | undefined {
  const movesPin = compareReleases(declared.release, start.release) > 0;
  const release = movesPin ? declared.release : start.release;
  const stated = declared.status === 'known' ? declared.kubeVersion : undefined;
  const end = prepared && stateAt(declared.inventory.knowledge.catalog.load(prepared.tag), prepared.kubeVersion);
  // A shared pin may stand between the two ends, where another cluster needed it.
  const isOnTheWay =
    end &&
    compareReleases(release, end.release) <= 0 &&
    [undefined, start.kubeVersion, end.kubeVersion].includes(stated);
  if (isOnTheWay) return { ...end, made: 'prepared' };
  // With no kube_version, moving the pin is a Kubernetes upgrade to the new default.
  const version = stated ?? (movesPin ? stateOf(declared, start.kubeVersion) : start).kubeVersion;
  if (compareVersions(version, start.kubeVersion) > 0)
    return { ...stateAt(release, version), made: movesPin ? 'both' : 'version' };
  return movesPin ? { ...stateAt(release, start.kubeVersion), made: 'pin' } : undefined;
}

/** The planning rules that a run breaks, and that the user has not waived. */
export function rulesInTheWay(
  from: LoadedState,
  to: LoadedState,
  { settings, inventory }: Declared,
  waivers: Waivers,
): Finding[] {
  return brokenRules(from, to, settings).filter(({ code }) => !isWaived(code, waivers, inventory.view.cluster.name));
}
