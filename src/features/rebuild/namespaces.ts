import { notChecked, type NotChecked } from '../../findings/finding.js';
import { installedByKubespray } from '../../inventory/installed.js';
import type { Settings } from '../../inventory/settings.js';
import { isWatchedByControlPlane, type RemovedApi } from '../../knowledge/removed-apis.js';
import { findRemovedApi } from '../../live/apis/removed.js';
import { allows } from '../../live/chart-constraint.js';
import type { Snapshot } from '../../live/snapshot/snapshot.js';
import { groupBy, pick } from '../../model/collections.js';
import { minorsBetween } from '../../model/version.js';
import { listWords, plural } from '../../model/words.js';
import { describeRange, rangeLeft, rangesFor, spanning } from '../../run/checks/ranges.js';
import type { Rebuild } from './result.js';

export type NamespaceMove = NonNullable<Rebuild['namespaces']>[number];
type Obstacle = NamespaceMove['obstacles'][number];
type Placed = Obstacle & { namespace?: string };

/** The new cluster brings its own. */
const OF_THE_CLUSTER = new Set(['kube-system', 'kube-public', 'kube-node-lease']);

function isGone({ removedIn }: RemovedApi, kubeVersion: string): boolean {
  return minorsBetween(removedIn, kubeVersion) >= 0;
}

/** A replacement may itself be gone by the target. */
function successorOf(api: RemovedApi, kubeVersion: string): string | undefined {
  const next = findRemovedApi(api.replacement, api.kind);
  return next && isGone(next, kubeVersion) ? successorOf(next, kubeVersion) : api.replacement;
}

function removedApis({ apiWrites }: Snapshot, kubeVersion: string): Placed[] {
  const groups = groupBy(apiWrites, ({ namespace, apiVersion, kind }) => JSON.stringify([namespace, apiVersion, kind]));
  return [...groups.values()].flatMap((writes): Placed[] => {
    const [{ namespace, apiVersion, kind }] = writes;
    const api = findRemovedApi(apiVersion, kind);
    if (!api || !isGone(api, kubeVersion)) return [];
    const names = [...new Set(writes.flatMap(({ name }) => name ?? []))];
    const successor = successorOf(api, kubeVersion);
    const message = `${kind} ${listWords(names, 3)}: ${apiVersion} is gone in ${api.removedIn}, ${successor ? `use ${successor}` : 'with no replacement'}`;
    return [{ namespace, kind: 'api', names, message }];
  });
}

/** The API server counts calls, and does not say whose they are. */
function calledApis({ requestedApis }: Snapshot, kubeVersion: string): Placed[] {
  const apis = new Set(requestedApis.flatMap(({ apiVersion, resource }) => findRemovedApi(apiVersion, resource) ?? []));
  return [...apis]
    .filter((api) => isGone(api, kubeVersion) && !isWatchedByControlPlane(api))
    .map(({ apiVersion, kind, removedIn }) => ({
      kind: 'api',
      names: [],
      message: `a client that calls ${apiVersion} ${kind}, which is gone in ${removedIn}`,
    }));
}

function addonsOutOfRange({ addons }: Snapshot, settings: Settings): Placed[] {
  const { knowledge, kubeVersion } = settings;
  const installed = new Set(
    installedByKubespray(settings).flatMap(({ project, source }) => (source === 'left' ? [] : project)),
  );
  const found = addons.flatMap(({ namespace, project, version = null, release, kubeVersion: constraint }): Placed[] => {
    if (project !== undefined && installed.has(project)) return [];
    const range =
      project === undefined ? undefined : rangeLeft(rangesFor(knowledge, { project, version }), kubeVersion);
    if (range && project !== undefined) {
      const later = spanning(knowledge, { project, version }, [kubeVersion]);
      const message = `${project} ${version} goes with Kubernetes ${describeRange(range)}${later ? `, install ${later}` : ''}`;
      return [{ namespace, kind: 'addon', names: [project], message }];
    }
    return release !== undefined && constraint !== undefined && allows(constraint, kubeVersion) === false
      ? [
          {
            namespace,
            kind: 'addon',
            names: [release],
            message: `the Helm release ${release} needs Kubernetes ${constraint}`,
          },
        ]
      : [];
  });
  // An add-on is seen both by its chart and by its image.
  return [...new Map(found.map((each) => [`${each.namespace} ${each.message}`, each])).values()];
}

function volumes({ pods, boundClaims }: Snapshot): Placed[] {
  const claims = [
    ...pods.flatMap(({ namespace, claims: own = [] }) => own.map((name) => ({ namespace, name }))),
    ...boundClaims,
  ];
  return [...groupBy(claims, ({ namespace }) => namespace)].map(([namespace, group]) => {
    const names = [...new Set(group.map(({ name }) => name))];
    return {
      namespace,
      kind: 'volume',
      names,
      message: `data in ${plural(names.length, 'volume')} (${listWords(names, 3)})`,
    };
  });
}

const CONSEQUENCES = { pods: 'volumes', objects: 'APIs', helm: 'Helm releases', addons: 'add-ons' } as const;

/** Which namespaces can go to the new cluster as they are. What belongs to none is listed first, with null for its name. */
export function namespaceMoves(
  snapshot: Snapshot,
  settings: Settings,
): { namespaces: NamespaceMove[]; notChecked: NotChecked[] } {
  const all = [
    ...removedApis(snapshot, settings.kubeVersion),
    ...calledApis(snapshot, settings.kubeVersion),
    ...addonsOutOfRange(snapshot, settings),
    ...volumes(snapshot),
  ];
  const nameOf = ({ namespace }: { namespace?: string }): string | null =>
    namespace === undefined || OF_THE_CLUSTER.has(namespace) ? null : namespace;
  const obstaclesOf = groupBy(all, nameOf);
  const seen = [snapshot.pods, snapshot.workloads, snapshot.addons, snapshot.apiWrites, snapshot.budgets, all].flatMap(
    (list) => list.flatMap((each) => nameOf(each) ?? []),
  );
  const unread = Object.entries(CONSEQUENCES).flatMap(([part, what]) =>
    snapshot.gaps.some((gap) => gap.part === part) ? what : [],
  );
  const namespaces = [...(obstaclesOf.has(null) ? [null] : []), ...[...new Set(seen)].sort()].map(
    (name): NamespaceMove => {
      const obstacles = (obstaclesOf.get(name) ?? []).map((each) => pick(each, 'kind', 'names', 'message'));
      return { name, state: obstacles.length > 0 ? 'held' : unread.length > 0 ? 'unknown' : 'ready', obstacles };
    },
  );
  const gaps = [
    ...(unread.length > 0 ? [`Some of the namespaces' ${listWords(unread)}, which the snapshot lacks.`] : []),
    'Volumes that no pod mounts, and manifests and clients that the snapshot does not show.',
  ];
  return { namespaces, notChecked: gaps.map((message) => notChecked('cluster-not-read', message)) };
}
