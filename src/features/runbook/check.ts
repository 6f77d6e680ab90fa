import { surely } from '../../ansible/reading.js';
import { isTrue } from '../../ansible/value.js';
import { isAhead, stateAt } from '../../catalog/refs.js';
import { isRead } from '../../catalog/release.js';
import { finding, type Finding } from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import type { Settings } from '../../inventory/settings.js';
import { observe, type Source } from '../../live/observe.js';
import { readSnapshotFiles } from '../../live/snapshot/file.js';
import { type Snapshot, wasRead } from '../../live/snapshot/snapshot.js';
import { recordCommand } from '../../model/shell.js';
import { describeState, sameState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import { afterFirstRun, type Plan, type Planning } from '../../plan/plan.js';
import { notPrepared } from '../../run/run.js';
import { requireInventory } from '../../workspace/record.js';
import type { Workspace } from '../../workspace/workspace.js';
import { digestOfHosts } from './groups-file.js';

// A runbook is written once and run days later. These checks stop it when the world has moved on meanwhile.

export type Stage = { stage: 'start' | 'ready'; hosts?: string } | { stage: 'cordons'; before: string; source: Source };

const WRITE_AGAIN = 'Write the runbook again with `kplan runbook`.';

/** `--from-tag` and `--from` outrank the record, so nothing else would notice that the run was made already. */
function recordAhead({ repository, catalog }: Workspace, { plan, position: { record, start } }: Planning): Finding[] {
  if (!record || !isAhead(stateAt(catalog.load(record.tag), record.kubeVersion), start)) return [];
  const message = `This run starts from ${describeState(start)}, but the cluster is recorded at ${describeState(record)}.`;
  const remedy = `${WRITE_AGAIN} If the record is wrong, set it with \`${recordCommand(plan.cluster.name)}\`.`;
  return [finding('runbook-stale', { message, remedy, file: repository.recordFile })];
}

function otherRun({ runs: [run, ...later], to }: Plan): Finding[] {
  if (!run || later.length === 0 || (run.kind === 'settings' && later.length === 1) || sameState(run, to)) return [];
  const message = `The next run goes to ${describeState(run)}, not to ${describeState(to)}.`;
  return [finding('runbook-stale', { message, remedy: WRITE_AGAIN })];
}

function unprepared({ plan, position }: Planning): Finding[] {
  const [run] = plan.runs;
  const { pinProblem } = position.declared.inventory.view;
  if (!run) return [];
  if (pinProblem === undefined) return notPrepared(run);
  const message = `kplan cannot tell which Kubespray is in use. ${pinProblem}`;
  return [finding('run-not-prepared', { message, remedy: `Make every pin name ${run.tag}.` }), ...notPrepared(run)];
}

/** A playbook with no hosts ends well and does nothing. A dynamic inventory that kplan does not read is another matter. */
function wrongHosts(planning: Planning, digest: string | undefined): Finding[] {
  const settings = afterFirstRun(planning);
  const { hostsFiles } = settings.draft;
  if (
    settings.hasHosts ? settings.hosts('kube_control_plane').length === 0 : hostsFiles.some(({ unread }) => !unread)
  ) {
    const message = 'The inventory names no control-plane node, so the playbook would do nothing.';
    return [finding('run-not-prepared', { message, remedy: 'Restore the hosts file.', file: hostsFiles[0]?.file })];
  }
  if (digest === undefined || digest === digestOfHosts(settings)) return [];
  const message = "The inventory's hosts have changed since this runbook's limits were written.";
  return [finding('runbook-stale', { message, remedy: WRITE_AGAIN })];
}

function drainsCordoned(settings: Settings): boolean {
  const name = 'upgrade_node_always_cordon';
  return isRead(settings.release, name) && settings.read(name).every((reading) => surely(reading, isTrue));
}

function leftCordoned(before: Snapshot, now: Snapshot): Finding[] {
  if (!wasRead(now, 'nodes')) {
    const message = 'The nodes could not be read, so one may have been left cordoned.';
    const why = now.gaps.find(({ part }) => part === 'nodes')?.why;
    return [
      finding('node-left-cordoned', {
        message,
        remedy: why === undefined ? 'Use an account that may list nodes.' : `${why} Try again.`,
      }),
    ];
  }
  const already = new Set(before.nodes.filter(({ cordoned }) => cordoned).map(({ name }) => name));
  const names = now.nodes.filter(({ name, cordoned }) => cordoned && !already.has(name)).map(({ name }) => name);
  if (names.length === 0) return [];
  const message = `Left cordoned: ${listWords(names)}. Kubespray would upgrade it without a drain, and not uncordon it.`;
  const remedy = 'Make sure that it is Ready, run `kubectl uncordon` on it, and resume.';
  return [finding('node-left-cordoned', { message, remedy })];
}

export async function checkRun(workspace: Workspace, check: Stage): Promise<Finding[]> {
  const { repository, options } = workspace;
  const cluster = requireInventory(repository.select(), 'check');
  const waived = (findings: Finding[]): Finding[] => applyWaivers({ findings }, options.waivers, cluster.name).findings;
  if (check.stage === 'cordons') {
    if (drainsCordoned(afterFirstRun(await workspace.plan(cluster)))) return [];
    const before = await readSnapshotFiles([check.before]);
    return waived(leftCordoned(before, await observe(repository, cluster, check.source)));
  }
  // Without a target first: planning to one that the repository has passed would fail with a less useful message.
  const stale = waived(recordAhead(workspace, await workspace.plan(cluster, { pendingOnly: true, target: {} })));
  if (stale.some(({ waived }) => !waived)) return stale;
  const planning = await workspace.plan(cluster);
  return [
    ...stale,
    ...waived([
      ...otherRun(planning.plan),
      ...(check.stage === 'ready' ? [...unprepared(planning), ...wrongHosts(planning, check.hosts)] : []),
    ]),
  ];
}
