import type { Finding } from '../../findings/finding.js';
import { mirrorVariables } from '../../inventory/mirrors.js';
import { pick } from '../../model/collections.js';
import type { KplanError } from '../../model/errors.js';
import type { FileTree } from '../../model/file-tree.js';
import { Overlay } from '../../model/overlay.js';
import { sameState } from '../../model/state.js';
import type { Plan, Planning } from '../../plan/plan.js';
import { firstRunOnly, isFirstRunBlocked } from '../../plan/summary.js';
import type { Run } from '../../run/run.js';
import type { Unwritten } from '../../workspace/record.js';
import { confirmRun, outrankedEdits } from './confirm.js';
import { nameOf, planAfresh, planOver, type PreparedCluster, preparedEntry } from './member.js';
import type { Neighbour, Selected } from './neighbours.js';
import { addedVariables, refuseOverriddenSettings } from './shared-files.js';

/** A waiting cluster's run, with the edits that are written now and the state that it will reach. */
function leadingTo(plan: Plan, awaited: Run | undefined): Plan {
  if (!awaited) return plan;
  return {
    ...plan,
    runs: plan.runs.map((run) => ({ ...run, ...pick(awaited, 'tag', 'release', 'kubeVersion', 'components') })),
  };
}

/** The clusters of one `apply`, with their edits laid over one tree in the order in which they join. */
export class Batch {
  tree: Overlay;
  readonly plans = new Map<string, Plan>();
  readonly members: PreparedCluster[] = [];
  readonly entries = new Map<string, Unwritten>();
  readonly findings: Finding[] = [];
  /** The run that each waiting cluster's own `apply` will make of its pending one. */
  readonly awaited = new Map<string, Run>();
  readonly mirrored = new Set<string>();
  readonly #written: { member: PreparedCluster; run: Run; outranked?: KplanError; added: string[] }[] = [];

  constructor(work: FileTree) {
    this.tree = new Overlay(work);
  }

  get isBlocked(): boolean {
    return [...this.plans.values()].some(isFirstRunBlocked);
  }

  addSelected(member: Selected): void {
    const isAlone = this.plans.size === 0 || member.isTooFarAhead;
    const planning = isAlone ? planAfresh(member.request) : planOver(this.tree, member);
    // Planned over the edits of the clusters before it, a run looks pending although this call is what prepares it.
    if (planning.plan.runs[0]) planning.plan.runs[0].pending = member.run.pending;
    this.#add(member, planning, true);
    this.entries.set(nameOf(member), { ...member.start, entry: preparedEntry(member) });
  }

  /** Its own migrations are written only with `--all`. */
  addNeighbour(neighbour: Neighbour, writes: boolean): void {
    const { awaited, target, guessed, findings, start } = neighbour;
    this.#add(neighbour, planOver(this.tree, neighbour), writes);
    this.findings.push(...findings);
    if (awaited && !sameState(awaited, target)) this.awaited.set(nameOf(neighbour), awaited);
    if (!guessed) this.entries.set(nameOf(neighbour), { ...start, entry: preparedEntry(neighbour) });
  }

  #add(member: PreparedCluster, { plan, transitions: [transition] }: Planning, writes: boolean): void {
    const [run] = plan.runs;
    this.plans.set(nameOf(member), firstRunOnly(plan));
    this.members.push(member);
    if (!run || !transition) return;
    if (run.kind === 'upgrade' && mirrorVariables(transition.after).length > 0) this.mirrored.add(nameOf(member));
    if (!writes) return;
    this.tree = transition.after.draft.tree;
    this.#written.push({
      member,
      run,
      outranked: outrankedEdits(run, transition),
      added: addedVariables(run, transition.before),
    });
  }

  /** Throws unless the edits, all together, leave each cluster at its run. */
  confirm(): void {
    if (this.plans.size > 1)
      refuseOverriddenSettings(
        this.members,
        this.#written.flatMap(({ added }) => added),
        this.tree,
      );
    for (const { member, run, outranked } of this.#written) confirmRun(this.tree, member, run, outranked);
    for (const member of this.members)
      if (member.guess && !member.request.record && this.entries.has(nameOf(member))) throw member.guess;
  }

  /** As they will be once each waiting cluster has had its own `apply`. */
  get completedPlans(): Plan[] {
    return [...this.plans].map(([name, plan]) => leadingTo(plan, this.awaited.get(name)));
  }
}
