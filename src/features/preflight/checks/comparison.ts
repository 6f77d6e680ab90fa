import { finding, type Finding, type Report } from '../../../findings/finding.js';
import {
  type Gap,
  hasFinished,
  qualifiedName,
  type Snapshot,
  wasRead,
  type Workload,
} from '../../../live/snapshot/snapshot.js';
import { groupBy } from '../../../model/collections.js';
import { listWords } from '../../../model/words.js';
import { describeGaps } from './gaps.js';

function differs(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && a !== b;
}

function nodeChanges(before: Snapshot, now: Snapshot): Finding[] {
  const present = new Map(now.nodes.map((node) => [node.name, node]));
  const missing = before.nodes.filter(({ name }) => !present.has(name)).map(({ name }) => name);
  const replaced = before.nodes
    .filter(
      ({ name, uid, machineId }) =>
        differs(uid, present.get(name)?.uid) || differs(machineId, present.get(name)?.machineId),
    )
    .map(({ name }) => name);
  return [
    missing.length > 0 &&
      finding('node-missing', {
        message: `These nodes existed before the run, and are gone: ${listWords(missing)}.`,
        remedy: 'Join it again with scale.yml, or waive this if it was removed on purpose.',
      }),
    replaced.length > 0 &&
      finding('node-replaced', {
        message: `Registered again or reinstalled, with another UID or machine ID: ${listWords(replaced)}.`,
        remedy: 'Check its labels, taints and local volumes, then waive this.',
      }),
  ].filter((each) => each !== false);
}

function workloadChanges(before: Snapshot, now: Snapshot): Finding[] {
  const nameOf = (workload: Workload): string => `${workload.kind} ${qualifiedName(workload)}`;
  const present = new Map(now.workloads.map((workload) => [nameOf(workload), workload]));
  const degraded = before.workloads.flatMap((was) => {
    const is = present.get(nameOf(was));
    // One that was scaled down meanwhile owes only what it now wants.
    if (!is || is.ready >= Math.min(was.ready, is.desired)) return [];
    const message = `${nameOf(was)} has ${is.ready} of ${is.desired} pods ready, and had ${was.ready} before the run.`;
    return [finding('workload-degraded', { message, remedy: 'Give it time and verify again, or look at its pods.' })];
  });
  const gone = before.workloads.filter((was) => !present.has(nameOf(was)));
  const missing = [...groupBy(gone, (workload) => workload.namespace).values()].map((group) =>
    finding('workload-missing', {
      message: `These existed before the run, and are gone: ${listWords(group.map(nameOf))}.`,
    }),
  );
  return [...degraded, ...missing];
}

function lostPods(before: Snapshot, now: Snapshot): Finding[] {
  const present = new Set(now.pods.map(qualifiedName));
  const lost = before.pods.filter(
    (pod) => !pod.owner && !pod.mirror && !pod.terminating && !hasFinished(pod) && !present.has(qualifiedName(pod)),
  );
  return [...groupBy(lost, (pod) => pod.namespace).values()].map((group) =>
    finding('pod-lost', {
      message: `Lost, with no controller to make a replacement: ${listWords(group.map(qualifiedName))}.`,
      remedy: 'Apply its manifest again.',
    }),
  );
}

/** What the run cost, against a snapshot from before it. */
export function compareSnapshots(before: Snapshot, now: Snapshot): Report {
  const both = (part: Gap['part']): boolean => wasRead(before, part) && wasRead(now, part);
  return {
    findings: [
      ...(both('nodes') ? nodeChanges(before, now) : []),
      ...(both('workloads') ? workloadChanges(before, now) : []),
      ...(both('pods') ? lostPods(before, now) : []),
    ],
    notChecked: [
      ...describeGaps(before, {
        nodes: 'Node identity, which --before lacks',
        workloads: 'Ready counts, which --before lacks',
        pods: 'Lost pods, which --before lacks',
      }),
      ...describeGaps(
        now,
        { workloads: 'Ready counts of workloads' },
        before.workloads.length > 0 ? ['workloads'] : [],
      ),
    ],
  };
}
