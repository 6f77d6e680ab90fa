import { labelOf, outcomeOf, type PlaybookLog } from '../../log/playbook-log.js';
import { plainState } from '../../model/state.js';
import type { Result } from '../../schemas/common.js';
import type { diagnoseSchema } from '../../schemas/diagnose.js';
import type { Cause } from './causes/cause.js';
import { findCauses } from './causes/index.js';
import { loadSigns } from './causes/known-bugs.js';
import { harmless, tellingLines } from './error-text.js';
import type { Gathered } from './gather.js';
import { findHostStates } from './nodes.js';
import { controlPlaneProgress, etcdProgress } from './progress.js';
import { gapsOf, remarksOn } from './remarks.js';
import { findWayOn } from './resume.js';
import { findStops, type Stop } from './stops.js';
import { loadTaskPlaces, placeOfTask, type TaskPlaces } from './task-place.js';

export type Diagnosis = Result<typeof diagnoseSchema>;

const SLOWEST = 10;

function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

function failureOf(
  { run }: Gathered,
  stop: Stop,
  [cause]: readonly Cause[],
  places: TaskPlaces,
): Diagnosis['failures'][number] {
  const { task, hosts, text, line } = stop;
  const message = tellingLines(text, cause?.shownBy).join('\n');
  return {
    task: labelOf(task),
    role: task.role,
    hosts,
    message,
    line,
    ...placeOfTask(task, run?.run.release, places),
  };
}

function slowestTasks({ secondsByTask }: PlaybookLog): Diagnosis['slowestTasks'] {
  const slowest = [...secondsByTask].sort(([, a], [, b]) => b - a).slice(0, SLOWEST);
  return slowest.map(([task, seconds]) => ({ task: harmless(task), seconds: Math.round(seconds * 10) / 10 }));
}

/** Where the run stopped, how it left each node, why, and how to go on. */
export function diagnose(gathered: Gathered): Diagnosis {
  const { log, run } = gathered;
  const outcome = outcomeOf(log);
  const stops = findStops(log);
  const [signs, places] = stops.length > 0 ? [loadSigns(), loadTaskPlaces()] : [];
  const causesByStop = stops.map((stop) => findCauses(gathered, stop, signs!));
  const causes = causesByStop.flat();
  const hosts = findHostStates(gathered);
  const controlPlane = controlPlaneProgress(gathered, hosts);
  const named = new Set(causes.map(({ finding }) => finding.code));
  const remarks = remarksOn(gathered, hosts).filter(({ code }) => !named.has(code));
  return {
    outcome,
    playbook: log.playbook ?? null,
    cluster: run?.cluster.inventory.length ? run.cluster.name : null,
    from: run?.run.from ?? null,
    to: run ? plainState(run.run) : null,
    seconds: log.seconds === undefined ? undefined : Math.round(log.seconds),
    lastTask: outcome === 'unfinished' && log.lastTask ? harmless(labelOf(log.lastTask)) : undefined,
    failures: stops.map((stop, at) => failureOf(gathered, stop, causesByStop[at]!, places!)),
    hosts: hosts.map(({ name, state, cordoned, note, cordonedAt, drainSeconds, uncordonedAt }) => ({
      name,
      state,
      cordoned,
      note,
      cordonedAt,
      drainSeconds,
      uncordonedAt,
    })),
    etcd: etcdProgress(gathered, controlPlane),
    controlPlane,
    slowestTasks: slowestTasks(log),
    findings: distinct([...causes.map(({ finding }) => finding), ...remarks], ({ code, message }) => code + message),
    look: distinct(causesByStop[0]?.flatMap(({ look = [] }) => look) ?? [], ({ line }) => line),
    ...findWayOn(gathered, hosts, causes, controlPlane),
    notChecked: gapsOf(gathered),
  };
}
