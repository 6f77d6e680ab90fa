import {
  type Finding,
  gapsToList,
  notCheckedOfClusters,
  type Report,
  verdictOf,
  worstFirst,
} from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import { filesBeside } from '../../inventory/files-reached.js';
import { effectsNotKnown } from '../../inventory/reach.js';
import { reportOnFiles } from '../../position/inventory-report.js';
import { findPosition } from '../../position/position.js';
import type { Cluster } from '../../repository/cluster.js';
import { save } from '../../repository/write/save.js';
import { checkRequirements } from '../../run/checks/requirements.js';
import { lintSettings } from '../../run/lint/lint.js';
import type { Remark } from '../../run/lint/remark.js';
import type { Result } from '../../schemas/common.js';
import type { lintSchema } from '../../schemas/lint.js';
import { unifiedDiff } from '../../workspace/diff.js';
import { requireInventory } from '../../workspace/record.js';
import { refuseHardLinksToClusters } from '../../workspace/side-effects.js';
import type { Workspace } from '../../workspace/workspace.js';
import { lineOf, type Linted, removeLines } from './removals.js';

export type Lint = Result<typeof lintSchema>;

interface Read extends Linted, Report {
  name: string;
}

async function read(workspace: Workspace, cluster: Cluster): Promise<Read> {
  const request = await workspace.request(cluster);
  const { declared } = findPosition(request);

  const { settings } = declared;
  const refused = checkRequirements({ before: settings, after: settings }, new Set()).findings ?? [];
  const remarks = lintSettings(settings, request.view, settings.names());
  return {
    name: cluster.name,
    settings,
    remarks: remarks.filter(({ finding }) => !refused.some(({ variable }) => variable === finding.variable)),
    findings: refused,
    notChecked: [...gapsToList(reportOnFiles(declared).notChecked), ...effectsNotKnown(settings)],
  };
}

/** The other clusters that load one of these files. One that cannot be read is an error, as it may be among them. */
async function sharing(workspace: Workspace, chosen: readonly Read[]): Promise<Read[]> {
  const { repository } = workspace;
  const files = new Set(
    chosen.flatMap(({ remarks }) =>
      remarks.flatMap(({ definition, isRemovable }) => (isRemovable && definition.file) || []),
    ),
  );
  const found: Read[] = [];
  for (const cluster of repository.clusters().filter(({ name }) => !chosen.some((each) => each.name === name))) {
    const { tree, inventory } = await repository.view(cluster);
    if (filesBeside(tree, inventory).some((file) => files.has(tree.realPath(file))))
      found.push(await read(workspace, cluster));
  }
  return found;
}

async function fix(
  workspace: Workspace,
  chosen: readonly Read[],
  isDryRun: boolean,
): Promise<[NonNullable<Lint['fixed']>, ReadonlySet<string>]> {
  const { repository } = workspace;
  const { removed, writes } = removeLines(chosen, await sharing(workspace, chosen));
  refuseHardLinksToClusters(repository, writes);
  if (!isDryRun && writes.length > 0) await save(repository, new Map(), writes);
  const lines = new Map(
    chosen.flatMap(({ remarks }) => remarks.map(({ definition }) => [lineOf(definition), definition])),
  );
  const outcome = writes.length === 0 ? 'unchanged' : isDryRun ? 'dry-run' : 'written';
  const list = [...removed]
    .map((key) => lines.get(key)!)
    .map(({ name, file = '', line }) => ({ variable: name, file, line }));
  return [{ outcome, removed: list, diff: unifiedDiff(repository, writes, []).diff }, removed];
}

/** With `isOne`, only the cluster that the flags or the working folder mean. */
export async function lint(workspace: Workspace, isOne: boolean, fixing?: 'write' | 'dry-run'): Promise<Lint> {
  const { repository, options } = workspace;
  const clusters =
    isOne || repository.clusters().length < 2 ? [requireInventory(repository.select(), 'lint')] : repository.clusters();
  const all: Read[] = [];
  for (const cluster of clusters) all.push(await read(workspace, cluster));
  const [fixed, removed] = fixing ? await fix(workspace, all, fixing === 'dry-run') : [];
  const isLeft = ({ definition }: Remark): boolean => !removed?.has(lineOf(definition));
  const reports = all.map(({ name, remarks, findings, notChecked }) => ({
    name,
    ...applyWaivers(
      { findings: [...findings, ...remarks.filter(isLeft).map(({ finding }) => finding)], notChecked },
      options.waivers,
      name,
    ),
  }));
  // Clusters that share a file share its findings.
  const findings = [
    ...new Map(
      reports.flatMap((report) =>
        report.findings.map((each) => [JSON.stringify(each), { ...each, cluster: report.name }]),
      ),
    ).values(),
  ];
  const report = { findings: worstFirst(findings.sort(byPlace)), notChecked: notCheckedOfClusters(reports) };
  return {
    verdict: verdictOf(report),
    clusters: all.map(({ name, settings }) => ({ name, tag: settings.tag })),
    removable: fixing
      ? 0
      : new Set(
          all.flatMap(({ remarks }) =>
            remarks.flatMap(({ definition, isRemovable }) => (isRemovable ? lineOf(definition) : [])),
          ),
        ).size,
    fixed,
    ...report,
  };
}

function byPlace(a: Finding, b: Finding): number {
  return a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : (a.file ?? '') < (b.file ?? '') ? -1 : 1;
}
