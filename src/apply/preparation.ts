import type { Release } from '../catalog/release.js';
import { Overlay } from '../edit/overlay.js';
import type { Finding } from '../findings/finding.js';
import { finding } from '../findings/registry.js';
import { KplanError } from '../model/errors.js';
import { describeState, sameState, type State } from '../model/state.js';
import { compareVersions } from '../model/version.js';
import { describePlace, listWords } from '../model/words.js';
import type { Plan, Run } from '../plan/plan.js';
import { planCluster, type PlanRequest } from '../plan/planner.js';
import { compareReleases } from '../plan/rules.js';
import type { Session } from '../plan/session.js';
import { firstRunBlockers } from '../plan/summary.js';
import type { Cluster, ClusterView } from '../repository/cluster.js';
import type { RecordEntry } from '../repository/record-entry.js';
import { filesReached, refuseDanglingLinks, refuseForeignMigrations, statedVersion } from './neighbours.js';
import { entryFor, requireInventory } from './record.js';

/** What `apply` is about to write. Each plan holds the one run that is prepared for its cluster, or none. */
export interface Preparation {
  plans: Plan[];
  tree: Overlay;
  record: Map<string, RecordEntry>;
  findings: Finding[];
}

interface Member {
  request: PlanRequest;
  plan: Plan;
  run: Run;
}

export interface Selection {
  /** Undefined for every cluster. */
  cluster: Cluster | undefined;
  all: boolean;
}

export async function prepare(session: Session, { cluster, all }: Selection): Promise<Preparation> {
  const { repository } = session;
  const clusters = cluster ? [cluster] : repository.clusters();
  requireInventory(clusters[0] ?? repository.select(), 'edit');
  const requests = await Promise.all(clusters.map((each) => session.request(each)));
  const planned = requests.map((request) => ({ request, plan: planCluster(request) }));
  const movers = withoutThoseAhead(
    planned.flatMap(({ request, plan }) => (plan.runs[0] ? { request, plan, run: plan.runs[0] } : [])),
  );
  const preparation: Preparation = { plans: [], tree: new Overlay(repository.work), record: new Map(), findings: [] };
  const joined: Member[] = [];
  const join = (member: Member, write: boolean = true): void => {
    const plan = joined.length === 0 ? { ...member.plan, runs: [member.run] } : planOver(preparation.tree, member);
    const run = plan.runs[0] ?? member.run;
    if (write) preparation.tree = run.tree;
    preparation.plans.push(plan);
    joined.push({ ...member, run });
  };
  movers.forEach((member) => join(member));
  if (!preparation.plans.some((plan) => firstRunBlockers(plan).length > 0)) {
    for (const other of repository.clusters()) {
      if (movers.length === 0 || movers.some(({ plan }) => plan.view.cluster.name === other.name)) continue;
      const reached = await reach(session, other, movers, preparation, all);
      if (reached) join(reached, all);
    }
  }
  const idle = planned.filter(
    ({ plan }) => !joined.some((member) => member.plan.view.cluster.name === plan.view.cluster.name),
  );
  preparation.plans.push(...idle.map(({ plan }) => ({ ...plan, runs: [] })));
  if (preparation.plans.some((plan) => plan.runs.length > 0 && firstRunBlockers(plan).length > 0)) return preparation;

  for (const member of joined) {
    const isMover = movers.some(({ request }) => request === member.request);
    if (isMover || all) confirm(preparation.tree, member, session);
    const isGuess = !isMover && member.plan.start.tagOrigin.source === 'flag';
    if (!isGuess) preparation.record.set(member.plan.view.cluster.name, preparedEntry(member));
  }
  return preparation;
}

function sharesPin(a: ClusterView, b: ClusterView): boolean {
  return a.pins.some((pin) => b.pins.some(({ id }) => id === pin.id));
}

/** On one pin, the cluster with the oldest next release goes first, and the others wait for it. */
function withoutThoseAhead(members: readonly Member[]): Member[] {
  const oldest = new Map<string, Release>();
  for (const { plan, run } of members) {
    for (const { id } of plan.view.pins)
      if (compareReleases(run.release, oldest.get(id) ?? run.release) <= 0) oldest.set(id, run.release);
  }
  return members.filter(({ plan, run }) => plan.view.pins.every(({ id }) => oldest.get(id)?.tag === run.tag));
}

function preparedEntry({ request, plan, run }: Pick<Member, 'request' | 'plan'> & { run: State }): RecordEntry {
  const kind = sameState(plan.start, run) ? 'settings' : 'upgrade';
  return { ...entryFor(plan.start, request.record), prepared: { kind, tag: run.tag, kubeVersion: run.kubeVersion } };
}

/** The cluster's plan as it will be once the overlay and its record entry are written. */
function planOver(tree: Overlay, member: Pick<Member, 'request' | 'plan'> & { run: State }): Plan {
  const { request } = member;
  const view = { ...request.view, tree };
  const over = {
    view,
    committed: request.committed ?? request.view,
    fromTag: undefined,
    from: undefined,
    pendingOnly: true,
  };
  const plan = planCluster({ ...request, ...over, record: preparedEntry(member) });
  return { ...plan, start: member.plan.start, findings: plan.findings.filter(({ code }) => code !== 'run-half-made') };
}

/** Another cluster's run, where the edits reach it through a shared pin or file. */
async function reach(
  session: Session,
  cluster: Cluster,
  movers: readonly Member[],
  preparation: Preparation,
  all: boolean,
): Promise<Member | undefined> {
  const { tree } = preparation;
  if (cluster.inventory.some((source) => tree.base.kind(source) === 'missing')) return undefined;
  const view = await session.repository.view(cluster);
  const onPin = movers.find(({ plan }) => sharesPin(plan.view, view));
  const lead = onPin ?? movers[0];
  if (!lead) return undefined;
  const movesPin = onPin !== undefined && onPin.run.edits.some(({ kind }) => kind === 'pin');
  refuseDanglingLinks(view, tree);
  const files = filesReached(view, tree, lead.run.release);
  if (files.length === 0 && !movesPin && !(onPin && all)) return undefined;

  const own = await session.request(cluster);
  // With no pin and no record, all that is known of its release is what the user said of its neighbour.
  const isKnown = own.record !== undefined || view.release !== undefined;
  const request = { ...own, fromTag: isKnown ? undefined : lead.plan.start.tag, from: undefined, target: {} };
  const plan = planCluster({ ...request, pendingOnly: true });
  const pending = plan.runs.find((run) => run.pending && run.kind === 'upgrade');
  const standing = pending?.after ?? plan.start;
  const follows =
    (onPin !== undefined || view.pins.length === 0) && compareReleases(lead.run.release, standing.settings.release) > 0;
  const release = follows ? lead.run.release : standing.settings.release;
  const stated = files.length > 0 ? statedVersion(view, tree, plan.start.settings, release) : undefined;
  const kubeVersion =
    stated !== undefined && compareVersions(stated, standing.kubeVersion) > 0 ? stated : standing.kubeVersion;
  const target = { tag: release.tag, kubeVersion };
  const what = movesPin ? listWords(onPin.plan.view.pins.map(describePlace)) : listWords(files);

  if (pending && !sameState(pending, target)) {
    const remedy = `Finish that run and note it with \`kplan record --cluster ${cluster.name}\` first.`;
    throw new KplanError(
      'previous-run-pending',
      `${what} is shared with ${cluster.name}, whose run to ${describeState(pending)} is still pending. Nothing was written. ${remedy}`,
    );
  }
  if (follows && movesPin && !all) {
    const hold = "which writes every one's migrations and holds kube_version where it is for those not selected";
    throw new KplanError(
      'shared-pin',
      `${what} is the pin of ${cluster.name} too. Nothing was written. Pass --all, ${hold}.`,
    );
  }
  if (release.tag !== lead.run.tag) refuseForeignMigrations(view, tree, release, files);
  if (sameState(plan.start, target) && files.length === 0) return undefined;
  if (!pending) {
    const assumed = isKnown ? '' : `, if it too is on ${plan.start.tag}, which nothing in the repository says`;
    const message = `${what} is shared, so a run to ${describeState(target)} becomes pending for ${cluster.name} too${assumed}.`;
    preparation.findings.push(finding('shared-edit', { cluster: cluster.name, message }));
  }
  return { request, plan, run: { ...lead.run, ...target } };
}

/** Nothing may be left to do by hand, and planning again on the edited files must find the run complete. */
function confirm(tree: Overlay, member: Member, { options }: Session): void {
  const { name } = member.plan.view.cluster;
  const isWaived = (code: string): boolean =>
    options.waivers.some((waiver) => waiver.code === code && waiver.reason === '--ignore');
  const [unmade] = member.run.unmadeEdits.filter(({ code }) => !isWaived(code));
  if (unmade) {
    const place = unmade.file === undefined ? '' : `${describePlace(unmade)}: `;
    throw new KplanError(
      'cannot-edit',
      `${place}${unmade.message}\nNothing was written. ${unmade.remedy} Or pass --ignore ${unmade.code} to write the rest.`,
    );
  }
  const { settings } = member.run.after;
  const edited = ['kube_version', ...member.run.edits.flatMap(({ variable }) => variable ?? [])];
  const doubtful = edited.find((variable) => settings.read(variable).some(({ outrankedBy }) => outrankedBy.length > 0));
  if (doubtful !== undefined && !isWaived('vault-not-read')) {
    const files = listWords([...new Set(settings.read(doubtful).flatMap(({ outrankedBy }) => outrankedBy))]);
    const remedy = 'Pass --vault-password-file, or --ignore vault-not-read if you know that it does not.';
    throw new KplanError(
      'cannot-edit',
      `${files} is encrypted, and could outrank the edit of ${doubtful}. Nothing was written. ${remedy}`,
    );
  }
  const [again] = planOver(tree, member).runs;
  const left = again?.edits.find(({ commands }) => commands === undefined);
  if (again && sameState(again, member.run) && !left) return;
  const where = left ? ` at ${describePlace(left)}` : '';
  throw new KplanError(
    'cannot-edit',
    `The edits would not leave ${name} at ${describeState(member.run)}: clusters that share a file need different values${where}. Nothing was written.`,
  );
}
