// `path --rebuild` and `apply --rebuild`, as one chunk that loads only for them.
import { loadProjectData } from '../advisories/store.js';
import { defaultDataFolder } from '../catalog/store.js';
import { auditSystems } from '../features/audit/components.js';
import { type Circumstances, compareWays } from '../features/rebuild/compare.js';
import { freeName, objectionTo } from '../features/rebuild/name.js';
import { buildNewCluster } from '../features/rebuild/new-cluster.js';
import { describeRebuild } from '../features/rebuild/rebuild.js';
import { rebuildForTerminal, summariseComparison } from '../features/rebuild/render.js';
import { writeRebuild } from '../features/rebuild/write.js';
import { scheduleFleet } from '../features/schedule/schedule-fleet.js';
import type { ScheduledCluster } from '../features/schedule/schedule.js';
import { mergeReports, verdictOf } from '../findings/finding.js';
import { nodesOf } from '../inventory/nodes.js';
import type { Snapshot } from '../live/snapshot/snapshot.js';
import { pick } from '../model/collections.js';
import { asKplanError, KplanError } from '../model/errors.js';
import { daysBetween, instantOf } from '../model/time/periods.js';
import type { Planning } from '../plan/plan.js';
import { reportOf } from '../plan/summary.js';
import { diffForTerminal } from '../render/diff.js';
import { planJson } from '../render/plan-json.js';
import { createTerminal } from '../render/terminal.js';
import type { Result } from '../schemas/common.js';
import type { applySchema } from '../schemas/plan.js';
import { requireInventory } from '../workspace/record.js';
import type { Workspace } from '../workspace/workspace.js';
import type { PlanFlags } from './flags.js';
import { answer, printAside, statusOf, terminal } from './output.js';
import { summaryRenderers } from './summaries.js';
import { openWithSnapshot } from './tenants.js';
import { hintsFor } from './workspace.js';

async function calendarOf(workspace: Workspace, flags: PlanFlags): Promise<Circumstances['calendar']> {
  const now = new Date();
  const schedule = await scheduleFleet(workspace, { scope: flags.inventory ? 'alone' : 'among', now }).catch(
    asKplanError,
  );
  if (schedule instanceof KplanError) return schedule;
  const [{ finish, zone }] = schedule.clusters as [ScheduledCluster];
  return finish === undefined
    ? {}
    : { finish: zone.spell(finish), days: daysBetween(zone.dayAt(instantOf(now)), zone.dayAt(finish)) };
}

function endedSystems({ knowledge, options }: Workspace, { position }: Planning): string[] {
  const systems = auditSystems(
    { knowledge, dates: loadProjectData(defaultDataFolder(), 'endOfLife') },
    nodesOf(position.before),
  );
  return systems.flatMap(({ name, endOfLife }) =>
    endOfLife !== undefined && endOfLife < options.waivers.today ? name : [],
  );
}

async function planOld(flags: PlanFlags): Promise<{ workspace: Workspace; planning: Planning; snapshot?: Snapshot }> {
  const { workspace, observed } = await openWithSnapshot(flags);
  const planning = await workspace.plan(requireInventory(workspace.repository.select(), 'rebuild'));
  return { workspace, planning, snapshot: observed?.snapshot };
}

export async function compareRebuild(flags: PlanFlags, format: string | undefined): Promise<void> {
  const { workspace, planning, snapshot } = await planOld(flags);
  const { plan } = planning;
  const built = buildNewCluster(workspace, planning, freeName(workspace.repository, planning));
  const circumstances = {
    calendar: await calendarOf(workspace, flags),
    endedSystems: endedSystems(workspace, planning),
  };
  const rebuild = compareWays(planning, describeRebuild(built, planning, snapshot), circumstances);
  const report = mergeReports([reportOf(plan), rebuild]);
  const verdict = verdictOf(report);
  const { apply } = hintsFor(flags);
  const next = {
    'in-place': apply.replace(/^kplan apply/, 'kplan path'),
    rebuild: `${apply} --rebuild ${rebuild.name}`,
  };
  const verbose = flags.verbose ?? false;
  const renderers = summaryRenderers(() => summariseComparison(plan, rebuild, verdict, next, verbose), verbose);
  await answer(plan, format, { ...renderers, json: () => ({ ...planJson(plan), verdict, rebuild }) }, statusOf(report));
}

export async function applyRebuild(
  flags: PlanFlags,
  name: string,
  format: string | undefined,
  isDryRun: boolean,
): Promise<void> {
  const { workspace, planning, snapshot } = await planOld(flags);
  const objection = objectionTo(name, workspace.repository, planning);
  if (objection !== undefined) throw new KplanError('usage', objection);
  const built = buildNewCluster(workspace, planning, name);
  const rebuild = describeRebuild(built, planning, snapshot);
  const written = await writeRebuild(workspace.repository, built, isDryRun);
  const page = { rebuild, built, written, isDryRun, verbose: flags.verbose ?? false };
  const json = (): Result<typeof applySchema> => ({
    verdict: verdictOf(rebuild),
    outcome: isDryRun ? 'dry-run' : 'written',
    ...pick(written, 'files', 'diff'),
    clusters: [],
    ...pick(rebuild, 'findings', 'notChecked'),
    rebuild,
  });
  const forTerminal = (): string =>
    isDryRun ? diffForTerminal(written.diff, terminal()) : rebuildForTerminal(page, terminal());
  await answer(rebuild, format, { terminal: forTerminal, json }, statusOf(rebuild));
  if (isDryRun && format !== 'json') printAside(rebuildForTerminal(page, createTerminal(false)));
}
