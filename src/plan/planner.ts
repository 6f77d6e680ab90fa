import { valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { stateAt } from '../catalog/refs.js';
import type { LoadedState } from '../catalog/release.js';
import { endOfLife } from '../knowledge/knowledge.js';
import { finding, type Finding, identityOf, type Report } from '../findings/finding.js';
import { applyWaivers, isWaived } from '../findings/waivers.js';
import { componentsOf, pinsOf } from '../inventory/components.js';
import { changedSince, settingsToRecord } from '../inventory/recorded-settings.js';
import type { Settings } from '../inventory/settings.js';
import { plainState, sameState, type State } from '../model/state.js';
import { describePlace } from '../model/words.js';
import { rulesInTheWay } from '../position/pending.js';
import { findPosition, type Position } from '../position/position.js';
import type { PositionRequest } from '../position/start.js';
import { Graph, withComponents } from '../route/graph.js';
import { requireRoute, type RouteRequest, tryRoute } from '../route/route.js';
import { isSkip } from '../route/rules.js';
import { readTarget, releaseOf, type Target } from '../route/target.js';
import { ownPairings } from '../run/checks/ranges.js';
import { type JudgedRun, judgeRun } from '../run/judge-run.js';
import type { Invocation } from '../run/playbook-folder.js';
import type { Run } from '../run/run.js';
import { KplanError } from '../model/errors.js';
import { vulnerabilitiesNotChecked } from '../run/vulnerabilities.js';
import { catalogMayBeOld } from './catalog-age.js';
import { judgeBestRoute } from './judge-route.js';
import { pendingState, tooFarAhead, waitingRoute } from './pending-run.js';
import type { Plan, Planning } from './plan.js';
import { startFindings } from './start-findings.js';

export interface PlanRequest extends PositionRequest {
  target: Target;
  invocation: Invocation;
  /** The component pins that the plan takes to the releases' own versions. */
  unpin?: readonly string[];
  /** Stops after the pending run, if there is one, whatever the target is. */
  pendingOnly?: boolean;
  /** The run after the pending one, where the caller knows it. */
  next?: State;
  /** Leaves it to the caller to apply the waivers, as they will be on the day of each run. */
  deferWaivers?: boolean;
}

/** The pending run, or else the rules that make the state which the files ask for unreachable. */
function settlePending(
  position: Position,
  routing: RouteRequest,
  request: PlanRequest,
): { state?: LoadedState; broken: Finding[] } {
  const { pending, start, declared, prepared } = position;
  if (!pending) return { broken: [] };
  const state = pendingState(pending, routing, request.view.pins.length > 0);
  const broken = pending.made === 'prepared' ? [] : rulesInTheWay(start, state, declared, request.waivers);
  if (broken.length === 0 || (!broken.some(isSkip) && tryRoute({ ...routing, present: state })))
    return { state, broken: [] };
  return { state: prepared && stateAt(request.knowledge.catalog.load(prepared.tag), prepared.kubeVersion), broken };
}

/** Whether the files pin other component versions than the cluster ran with. One that cannot be read is not known to differ. */
function hasOtherPins({ before, declared }: Position): boolean {
  const ran = pinsOf(before);
  return componentsOf(declared.inventory.at(before.release, before.kubeVersion)).some(
    ({ variable, version, pinned }) => (pinned ? version !== null && version !== ran[variable] : variable in ran),
  );
}

function hasOtherSettings({ before, declared }: Position): boolean {
  const now = declared.inventory.at(before.release, before.kubeVersion);
  return now !== before && changedSince(before.recorded?.settings ?? settingsToRecord(before), now).length > 0;
}

function readUnpin({ unpin = [], knowledge }: PlanRequest): string[] {
  return unpin.map((name) => {
    const kind = knowledge.components.find(({ variable }) => [name, `${name}_version`].includes(variable));
    if (kind) return kind.variable;
    throw new KplanError(
      'usage',
      `--unpin takes a component's version variable, such as cilium_version. ${JSON.stringify(name)} is none.`,
    );
  });
}

export function planCluster(request: PlanRequest): Planning {
  const { knowledge, view, invocation, pendingOnly } = request;
  const { catalog } = knowledge;
  const unpin = readUnpin(request);
  const position = findPosition(request);
  const { start, declared, pending } = position;
  const { inventory } = declared;
  const target = readTarget(catalog, request.target, view.cluster.target);
  const named = [start.release, pending?.release, releaseOf(target, catalog)].filter((each) => each !== undefined);
  const graph = new Graph(inventory.at(start.release, start.kubeVersion), named);
  const origin = withComponents(position.before);
  const routing: RouteRequest = { graph, target, start: origin, present: origin };

  const judge = (
    previous: JudgedRun | undefined,
    to: LoadedState,
    next: LoadedState | undefined,
    isPending: boolean = false,
  ): JudgedRun => {
    const from = previous
      ? { before: previous.transition.after, continues: true }
      : { before: position.before, isBeforeExact: position.isBeforeExact };
    return judgeRun({ inventory, invocation, unpin, ...from, to, next, pending: isPending });
  };
  let judged: JudgedRun[] = [];
  const { state, broken } = settlePending(position, routing, request);
  const isWaiting = pending?.made === 'prepared' && position.prepared?.waiting && !pendingOnly;
  const waiting = state && isWaiting ? waitingRoute(state, routing) : undefined;
  if (state && !waiting) {
    const given = request.next && stateAt(catalog.load(request.next.tag), request.next.kubeVersion);
    judged.push(judge(undefined, state, given ?? (sameState(state, start) ? tryRoute(routing)?.[0] : undefined), true));
  }
  const onward = waiting?.routing ?? {
    ...routing,
    present: judged[0] ? withComponents(judged[0].transition.after) : origin,
  };
  const route = pendingOnly ? [] : (waiting?.route ?? requireRoute(onward));
  if (
    judged.length + route.length === 0 &&
    broken.length === 0 &&
    (hasOtherPins(position) || hasOtherSettings(position))
  )
    judged.push(judge(undefined, origin, undefined, true));
  const blocks = ({ severity, code }: Finding): boolean =>
    severity === 'blocker' && !isWaived(code, request.waivers, view.cluster.name);
  if (!pendingOnly)
    judged = judgeBestRoute(route, onward, {
      judge,
      pending: judged,
      present: graph.settings,
      held: waiting && state,
      unpin,
      blocks,
    });
  if (waiting && judged[0]) judged[0].run.pending = true;

  const runs = judged.map(({ run }) => run);
  const transitions = judged.map(({ transition }) => transition);
  const tooFar = broken.length > 0 ? tooFarAhead(broken, position, runs[0] ?? tryRoute(routing)?.[0] ?? start) : [];
  return {
    plan: assemble(request, position, runs, tooFar, ownPairings(transitions)),
    position,
    transitions,
    isTooFarAhead: broken.length > 0,
  };
}

const LONG_PLAN = 6;

function longPlan(runs: readonly Run[]): Finding[] {
  if (runs.length < LONG_PLAN) return [];
  const message = `This plan has ${runs.length} runs, each across every node. Building a new cluster at the target and moving the workloads may be less work.`;
  return [finding('long-plan', { message })];
}

function traitsOf(settings: Settings): string[] {
  const values = ['kube_network_plugin', 'container_manager'].flatMap((name) =>
    settings.read(name).flatMap((reading) => (reading.secret ? [] : (valueIfKnown(reading) ?? []))),
  );
  return [...new Set(values.map((value) => toText(value).slice(0, 30))), ...settings.statedArchitectures];
}

/** Each finding is shown once, on the first run that it affects. */
function assemble(
  request: PlanRequest,
  position: Position,
  all: readonly Run[],
  tooFar: readonly Finding[],
  notes: readonly Finding[],
): Plan {
  const { knowledge, view, waivers } = request;
  const { cluster, pins } = view;
  const { start, before } = position;
  const waive = <Result extends Pick<Report, 'findings'>>(report: Result): Result =>
    request.deferWaivers ? report : applyWaivers(report, waivers, cluster.name);
  const keyOf = (each: Finding): string => `${identityOf(each)} ${describePlace(each)}`;
  const seen = new Set<string>();
  const runs = all.map((run, index) => {
    const findings = [...(index === 0 ? tooFar : []), ...run.findings].filter((each) => !seen.has(keyOf(each)));
    for (const each of findings) seen.add(keyOf(each));
    return waive({
      ...run,
      findings,
      manualEdits: applyWaivers({ findings: run.manualEdits }, waivers, cluster.name).findings,
    });
  });
  const to = plainState(runs.at(-1) ?? start);
  return waive({
    cluster,
    pins,
    start,
    components: componentsOf(before),
    nodeCount: before.hasHosts ? before.hosts('k8s_cluster').length : undefined,
    traits: traitsOf(before),
    to,
    endOfLife: {
      from: endOfLife(knowledge, start.kubeVersion) ?? null,
      to: endOfLife(knowledge, to.kubeVersion) ?? null,
    },
    runs,
    findings: [
      ...position.findings,
      ...(runs.length === 0 ? tooFar : []),
      ...startFindings(position, runs[0]),
      ...longPlan(runs),
      ...notes,
    ],
    notChecked: [
      ...position.notChecked,
      ...(request.pendingOnly ? [] : catalogMayBeOld(knowledge.catalog, (runs.at(-1) ?? start).release, waivers.today)),
    ],
    vulnerabilityData: vulnerabilitiesNotChecked(knowledge, waivers.today),
  });
}
