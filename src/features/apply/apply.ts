import type { Finding } from '../../findings/finding.js';
import type { Plan } from '../../plan/plan.js';
import { recordWrites, removeLeftovers, save } from '../../repository/write/save.js';
import { afterMoves, type FileMove } from '../../repository/write/transaction.js';
import type { Workspace } from '../../workspace/workspace.js';
import { unifiedDiff, writesOf } from '../../workspace/diff.js';
import { type ApplyScope, prepare } from './preparation.js';
import { refuseExposure, refuseHardLinksToClusters } from '../../workspace/side-effects.js';

export interface Applied {
  outcome: 'written' | 'dry-run' | 'unchanged' | 'blocked';
  /** Each holds the one run that was prepared for its cluster, or none. */
  plans: Plan[];
  findings: Finding[];
  diff: string;
  /** What to know before giving the diff to `git apply`. */
  caveats: string[];
  /** What to commit, old names included. */
  files: string[];
  /** The clusters whose run still needs their own `apply`. */
  waiting: ReadonlySet<string>;
  /** The clusters that fetch from a mirror. */
  mirrored: ReadonlySet<string>;
}

/** Writes the edits of the first run, and notes in the record that it is prepared. */
export async function apply(workspace: Workspace, selection: ApplyScope, dryRun: boolean): Promise<Applied> {
  const { repository } = workspace;
  const { work } = repository;
  const { blocked, plans, tree, record, findings, inputs, ...clusters } = await prepare(workspace, selection, dryRun);
  if (blocked) return { outcome: 'blocked', plans, findings, diff: '', caveats: [], files: [], ...clusters };
  const writes = writesOf(tree);
  const moves = [...tree.moves].map(([from, to]): FileMove => ({ from, to }));
  const everything = [...writes, ...recordWrites(repository, record, work)];
  const files = [
    ...new Set([
      ...everything.map(({ path }) => afterMoves(path, moves)),
      ...moves.flatMap(({ from, to }) => [from, to]),
    ]),
  ];
  await refuseExposure(repository, moves);
  refuseHardLinksToClusters(repository, writes);
  const { diff, caveats } = unifiedDiff(repository, everything, moves);
  if (!dryRun) await removeLeftovers(repository, inputs);
  if (files.length === 0) return { outcome: 'unchanged', plans, findings, diff, caveats, files, ...clusters };
  if (!dryRun) await save(repository, record, writes, moves);
  return { outcome: dryRun ? 'dry-run' : 'written', plans, findings, diff, caveats, files, ...clusters };
}
