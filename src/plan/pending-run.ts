import { compareReleases, isAhead } from '../catalog/refs.js';
import type { LoadedState } from '../catalog/release.js';
import type { Finding } from '../findings/finding.js';
import { acceptedVersions } from '../inventory/accepted.js';
import { placeOf } from '../inventory/readings.js';
import { spell } from '../inventory/roles.js';
import { recordCommand, shellLine } from '../model/shell.js';
import { describeState } from '../model/state.js';
import { compareVersions } from '../model/version.js';
import { listWords } from '../model/words.js';
import type { Pending } from '../position/pending.js';
import type { Position } from '../position/position.js';
import { movePin } from '../repository/pins/move-pin.js';
import { type RouteRequest, tryRoute } from '../route/route.js';
import { raisesAboveDefault } from '../route/rules.js';

/** Where a pending run leads, once the half that the user left open is chosen. */
export function pendingState(pending: Pending, routing: RouteRequest, hasPin: boolean): LoadedState {
  const accepted = acceptedVersions(pending.release, routing.graph.settings).includes(pending.kubeVersion);
  if (pending.made === 'pin') return versionForPin(pending, routing, accepted);
  return pending.made === 'version' ? releaseForVersion(pending, routing, accepted, hasPin) : pending;
}

/**
 * The route of a cluster whose files moved to `held` for another cluster's sake. Its first run goes there or further,
 * so the move adds no run. It passes over the pinned release only where stopping there would cost one.
 */
export function waitingRoute(
  held: LoadedState,
  routing: RouteRequest,
): { route: LoadedState[]; routing: RouteRequest } | undefined {
  const reaches = (state: LoadedState): boolean => !isAhead(held, state);
  const options = [(state: LoadedState) => reaches(state) && state.tag === held.tag, reaches].flatMap((first) => {
    const route = tryRoute({ ...routing, first });
    return route?.length ? { route, routing: { ...routing, first } } : [];
  });
  return options.sort((a, b) => a.route.length - b.route.length)[0];
}

/** A pin moved by hand keeps Kubernetes where it is, unless a target is given or the release refuses that version. */
function versionForPin(pending: Pending, routing: RouteRequest, accepted: boolean): LoadedState {
  if (accepted && routing.target.implied) return pending;
  const { release } = pending;
  const first = (state: LoadedState): boolean => state.tag === release.tag;
  const toRelease = { ...routing, target: { tag: release.tag }, first };
  return tryRoute({ ...routing, first })?.[0] ?? (accepted ? undefined : tryRoute(toRelease)?.[0]) ?? pending;
}

/** A version that the present release cannot install goes with the next one, unless a pin and no flag says otherwise. */
function releaseForVersion(pending: Pending, routing: RouteRequest, accepted: boolean, hasPin: boolean): LoadedState {
  const { release, kubeVersion } = pending;
  const { target, start } = routing;
  const named = target.implied ? undefined : target.tag;
  const fits = accepted && !raisesAboveDefault(start.kubeVersion, release, kubeVersion);
  if (fits || (hasPin && !named)) return pending;
  const oneRunTo = (tag: string | undefined): LoadedState | undefined => {
    const route = tryRoute({ ...routing, target: { tag, kubeVersion } });
    return route?.length === 1 ? route[0] : undefined;
  };
  return (named === undefined ? undefined : oneRunTo(named)) ?? oneRunTo(undefined) ?? pending;
}

/** The rules that the files break by being too far ahead, each with where to move them. `first` is the legal run. */
export function tooFarAhead(broken: readonly Finding[], { declared, start }: Position, first: LoadedState): Finding[] {
  const [pin] = declared.inventory.view.pins;
  const commands = declared.inventory.view.pins.flatMap((each) => {
    const move = movePin(each, first.release, declared.release, declared.inventory.knowledge);
    return 'commands' in move ? move.commands.map(shellLine) : [];
  });
  const how = commands.length > 0 ? ` (\`${commands.join(' && ')}\`)` : '';
  const movesVersion = declared.status === 'known' && compareVersions(declared.kubeVersion, first.kubeVersion) > 0;
  const steps = [
    ...(pin && compareReleases(declared.release, first.release) > 0 ? [`move the pin back to ${first.tag}${how}`] : []),
    ...(movesVersion ? [`set kube_version back to ${spell(first.release, 'kube_version', first.kubeVersion)}`] : []),
  ];
  const remedy =
    `The plan starts from ${describeState(start)} instead: ${listWords(steps) || `make the files name ${describeState(first)}`}. ` +
    `If the cluster is further than that, say so with \`${recordCommand(declared.inventory.view.cluster.name)}\`.`;
  return broken.map((each) => {
    const isAboutVersion = each.variable === 'kube_version' && movesVersion;
    return { ...each, ...(isAboutVersion ? placeOf(declared.reading) : { file: pin?.file, line: pin?.line }), remedy };
  });
}
