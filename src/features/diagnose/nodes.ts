import { workersOf } from '../../inventory/batches.js';
import { matchHosts } from '../../inventory/node-hosts.js';
import type { Node } from '../../live/snapshot/snapshot.js';
import {
  hasFailed,
  outcomeOf,
  secondsOf,
  STAGES,
  standingFailure,
  type PlaybookLog,
  type Stage,
  type Trail,
} from '../../log/playbook-log.js';
import { withoutV } from '../../model/version.js';
import type { Result } from '../../schemas/common.js';
import type { diagnoseSchema } from '../../schemas/diagnose.js';
import type { Gathered } from './gather.js';

export type HostRow = Result<typeof diagnoseSchema>['hosts'][number];
type Standing = Pick<HostRow, 'state' | 'cordoned' | 'note'>;

export interface HostState extends HostRow {
  /** The stage that upgrades it. Undefined where neither the inventory nor the log says. */
  stage?: Stage;
  /** A repeat has nothing left to do for it. */
  isFinished: boolean;
  /** The run's `--limit` left it out. */
  isOutside: boolean;
  /** Its cordon is, or may be, the work of a run. */
  needsUncordon: boolean;
}

export function isPast({ stage: reached }: PlaybookLog, stage: Stage): boolean {
  return reached !== undefined && STAGES.indexOf(reached) > STAGES.indexOf(stage);
}

export function isInstall({ playbook }: PlaybookLog): boolean {
  return playbook === 'cluster' || playbook === 'scale';
}

/** The hosts in the order of their turns, each with the stage of its turn. */
function stagesByHost({ log, run }: Gathered): Map<string, Stage | undefined> {
  const stages = new Map<string, Stage | undefined>();
  const add = (hosts: Iterable<string>, stage?: Stage): void => {
    for (const host of hosts) if (!stages.has(host)) stages.set(host, stage);
  };
  const settings = run?.settings.hasHosts ? run.settings : undefined;
  if (settings) {
    add(settings.hosts('kube_control_plane'), 'control-plane');
    add(workersOf(settings), 'workers');
    add(settings.hosts('etcd'), 'etcd');
  }
  for (const [host, { turn }] of log.hosts) if (turn?.stage) add([host], turn.stage);
  add([...log.hosts.keys()].filter((host) => host !== 'localhost' && host !== 'bastion'));
  return stages;
}

function whyNotDrained({ turn }: Trail): string {
  if (turn?.wasCordoned) return 'was cordoned already';
  return turn?.wasReady === false ? 'was not Ready' : 'was cordoned or not Ready';
}

/** Undefined where the log does not show it. */
function isCordoned({ turn, cordon, uncordon, isUpgrading }: Trail, { hasRecap }: PlaybookLog): boolean | undefined {
  if (uncordon ?? cordon) return !uncordon;
  if (!turn) return undefined;
  if (turn.wasCordoned) return true;
  if (isUpgrading) return turn.wasReady === false ? false : undefined;
  // The log may end while it is being cordoned.
  return hasRecap ? false : undefined;
}

/** For a node whose turn the log shows. */
function standingInTurn(trail: Trail, log: PlaybookLog): Standing {
  const { turn, cordon, drain, uncordon, isUpgrading, isThrough, hasRunKubeadm } = trail;
  const cordoned = isCordoned(trail, log);
  const skipped = turn && !cordon && isUpgrading ? `not drained, as it ${whyNotDrained(trail)}` : undefined;
  if (isThrough)
    return { state: cordoned === false ? 'done' : 'cordoned', cordoned, note: skipped && `upgraded, but ${skipped}` };
  if (isUpgrading) return { state: 'partly-upgraded', cordoned, note: hasRunKubeadm ? 'kubeadm has run' : skipped };
  if (uncordon) return { state: 'untouched', cordoned, note: 'pods may have moved' };
  if (drain) return { state: 'drained', cordoned };
  if (cordon) return { state: 'cordoned', cordoned };
  return { state: turn ? 'untouched' : 'unknown', cordoned };
}

function hasTurn({ turn, cordon, uncordon, isUpgrading, last }: Trail): boolean {
  return Boolean(turn ?? cordon ?? uncordon ?? isUpgrading) || last?.role === 'upgrade/pre-upgrade';
}

const UNTOUCHED = { state: 'untouched', cordoned: false } as const;

/** For a host that has had no turn, in a log that has its start. */
function standingBeforeTurn(log: PlaybookLog, stage: Stage | undefined, { etcd }: Trail = {}): Standing {
  if (stage === 'etcd' && etcd && isPast(log, 'etcd')) return { state: 'done' };
  if (etcd === 'replaced' && log.stage === 'etcd') return { state: 'partly-upgraded', note: 'its etcd was replaced' };
  return UNTOUCHED;
}

/** Where an excerpt lacks a host's turn, the order of the plays and of the hosts may still tell. */
function standingByOrder(
  log: PlaybookLog,
  stage: Stage | undefined,
  place: 'before' | 'after' | undefined,
  trail: Trail = {},
): Standing {
  const { stage: reached } = log;
  if (reached && !isPast(log, 'etcd') && stage !== reached) return UNTOUCHED;
  if (!stage || !reached) return { state: 'unknown' };
  if (stage === reached && trail.failure) return { state: 'partly-upgraded' };
  if (stage === reached ? place === 'after' : !isPast(log, stage)) return UNTOUCHED;
  const isDone = (stage !== reached || place === 'before') && trail.recap && !hasFailed(trail);
  return isDone ? { state: 'done', note: 'by the order of the run' } : { state: 'unknown' };
}

function standingInInstall(log: PlaybookLog, trail: Trail | undefined): Standing {
  if (outcomeOf(log) === 'finished') return { state: 'done' };
  if (trail?.isChanged || trail?.isUpgrading) return { state: 'partly-upgraded' };
  return { state: log.hasStart ? 'untouched' : 'unknown' };
}

function kubeletOf({ kubeletVersion = '' }: Node): string {
  return withoutV(kubeletVersion).replace(/[-+].*/, '');
}

/** For a host of which the log shows nothing, the kubelet's version tells, where the run changes that. */
function looksDone(host: HostState, node: Node, { run }: Gathered): boolean {
  const isUnseen = (host.isOutside || host.state === 'unknown') && !host.needsUncordon;
  const isNew = kubeletOf(node) === run?.run.kubeVersion && run.run.kubeVersion !== run.run.from.kubeVersion;
  return isUnseen && isNew && node.ready && !node.cordoned;
}

/** A live cluster outranks the log. A file may be older than the run, so it only adds to what the log says. */
function withNode(host: HostState, node: Node, gathered: Gathered): HostState {
  const cordoned = gathered.isLive || node.cordoned ? node.cordoned : host.cordoned;
  const isFinished = host.isFinished || looksDone(host, node, gathered);
  const wasCordoned = host.state === 'cordoned' || host.state === 'drained';
  const isFree = cordoned === false && (wasCordoned || isFinished !== host.isFinished);
  const notes = [host.note, kubeletOf(node) && `kubelet ${kubeletOf(node)}`, !node.ready && 'NotReady'];
  return {
    ...host,
    state: isFinished && (isFree || !host.isFinished) ? 'done' : isFree ? 'untouched' : host.state,
    cordoned,
    note: notes.filter(Boolean).join('; ') || undefined,
    isFinished,
    needsUncordon: cordoned !== false && (host.needsUncordon || (host.state === 'unknown' && node.cordoned)),
  };
}

function nodesByHost({ snapshot, run }: Gathered): Map<string, Node> {
  const nodes = snapshot?.nodes ?? [];
  const hostOf = run && matchHosts(nodes, run.settings).hostOf;
  return new Map(nodes.map((node) => [hostOf?.get(node.name) ?? node.name, node]));
}

/** By the stage: the first and the last host whose turn an excerpt shows. A batch of workers counts only where it is whole. */
function turnsShown(log: PlaybookLog, stages: ReadonlyMap<string, Stage | undefined>): number[] {
  return [...stages].flatMap(([host, stage], at) => {
    const trail = log.hosts.get(host);
    return trail && stage === log.stage && (stage === 'control-plane' ? hasTurn(trail) || hasFailed(trail) : trail.turn)
      ? at
      : [];
  });
}

function lostHosts({ hosts }: PlaybookLog): Set<string> {
  return new Set(
    [...hosts].flatMap(([host, trail]) => {
      const failure = standingFailure(trail);
      if (!failure) return trail.recap?.unreachable ? host : [];
      return failure.isUnreachable ? (failure.delegate ?? host) : [];
    }),
  );
}

function rowOf(name: string, standing: Standing, trail: Trail = {}): HostRow {
  const seconds =
    trail.drainSeconds ??
    secondsOf(
      trail.drain ??
        [trail.failure, trail.earlierFailure].find((each) => each?.task.name.startsWith('Drain node'))?.task,
    );
  return {
    name,
    ...standing,
    cordonedAt: trail.cordon?.start?.clock,
    drainSeconds: seconds === undefined ? undefined : Math.round(seconds * 10) / 10,
    uncordonedAt: trail.uncordon?.start?.clock,
  };
}

export function findHostStates(gathered: Gathered): HostState[] {
  const { log } = gathered;
  const stages = stagesByHost(gathered);
  const [nodes, lost, turns] = [nodesByHost(gathered), lostHosts(log), turnsShown(log, stages)];
  const showsAllHosts = (log.hasStart || log.hasRecap) && log.isPastSetUp;
  const standingOf = (trail: Trail | undefined, stage: Stage | undefined, at: number): Standing => {
    if (!trail && showsAllHosts) return { state: 'untouched', note: 'not in this run' };
    if (log.playbook === 'other') return { state: 'unknown' };
    if (isInstall(log)) return standingInInstall(log, trail);
    if (trail && hasTurn(trail)) return standingInTurn(trail, log);
    if (log.hasStart) return standingBeforeTurn(log, stage, trail);
    const place = at < (turns[0] ?? 0) ? 'before' : at > (turns.at(-1) ?? Infinity) ? 'after' : undefined;
    return standingByOrder(log, stage, place, trail);
  };
  return [...stages].map(([name, stage], at) => {
    const trail = log.hosts.get(name);
    const standing = standingOf(trail, stage, at);
    const isInTurn =
      trail !== undefined &&
      !isInstall(log) &&
      stage !== 'etcd' &&
      (hasTurn(trail) || (!log.hasStart && stage === log.stage && hasFailed(trail)));
    const needsUncordon = isInTurn && standing.cordoned !== false;

    const host: HostState = {
      ...rowOf(name, lost.has(name) ? unreachable(standing) : standing, trail),
      stage,
      isFinished: standing.state === 'done' || trail?.isThrough === true,
      isOutside: !trail && showsAllHosts,
      needsUncordon,
    };
    const node = nodes.get(name) ?? nodes.get(name.toLowerCase());
    const seen = node ? withNode(host, node, gathered) : host;
    return seen.needsUncordon && !seen.cordoned ? { ...seen, note: seen.note ?? 'may be cordoned' } : seen;
  });
}

function unreachable({ state, cordoned }: Standing): Standing {
  return {
    state: 'unreachable',
    cordoned,
    note: state === 'unknown' ? undefined : `${state.replace('-', ' ')} until then`,
  };
}
