import { refOf } from '../../catalog/refs.js';
import type { Edit } from '../../edit/edit.js';
import { finding, type Finding } from '../../findings/finding.js';
import { KplanError } from '../../model/errors.js';
import type { Overlay } from '../../model/overlay.js';
import { CannotEdit } from '../../model/splice.js';
import { listWords } from '../../model/words.js';
import type { Plan } from '../../plan/plan.js';
import type { PlanRequest } from '../../plan/request.js';
import type { ClusterView } from '../../repository/cluster.js';
import { withClusters, withOwnPins } from '../../repository/config/write.js';
import { ownPinFinding } from '../../repository/pins/agreement.js';
import { type Repository, viewsOf } from '../../repository/repository.js';
import type { Run } from '../../run/run.js';
import { withoutSharedCheckout } from '../../workspace/workspace.js';

/** The cluster as it will be once it has left the pins that others have too. Undefined where it has no such pin. */
export async function leavingSharedPins(
  repository: Repository,
  request: PlanRequest,
): Promise<PlanRequest | undefined> {
  const { view } = request;
  const ids = new Set((await viewsOf(repository, view.cluster)).flatMap(({ pins }) => pins.map(({ id }) => id)));
  const shared = view.pins.filter(({ id }) => ids.has(id));
  if (shared.length === 0) return undefined;
  const alone = {
    ...view,
    pins: view.pins.filter((pin) => !shared.includes(pin)),
    outranked: { pins: shared, release: view.release },
  };
  return { ...request, view: alone, invocation: withoutSharedCheckout(request.invocation, alone) };
}

/** Writes `kubespray:` for the plan's cluster, and shows that in the plan. */
export async function addOwnPin(
  repository: Repository,
  tree: Overlay,
  plan: Plan,
  { outranked }: ClusterView,
): Promise<[Overlay, Plan]> {
  const { configFile: file, config } = repository;
  const { name } = plan.cluster;
  const run = plan.runs[0]!;
  const ref = refOf(run.release);
  // Once kplan.yaml lists one cluster, it must list them all.
  const listed = await Promise.all(
    (config.clusters.length > 0 ? [] : repository.clusters()).map(async (each) => ({
      name: each.name,
      inventory: await repository.sourcesToList(each),
    })),
  );
  try {
    const edited = withOwnPins(
      listed.length > 0 ? withClusters(tree, file, listed) : tree,
      file,
      new Map([[name, ref]]),
    );
    const reason = `This run uses Kubespray ${run.tag}`;
    const edit: Edit = {
      kind: 'pin',
      file,
      from: outranked?.release?.tag,
      to: run.tag,
      code: 'pin-not-moved',
      severity: 'warning',
      reason,
    };
    const findings = [...plan.findings, ...ownPinFinding(name, { file }, run.tag, outranked!)];
    return [edited, { ...plan, findings, runs: [{ ...run, edits: [...run.edits, edit] }] }];
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    throw new KplanError(
      'cannot-edit',
      `${file} cannot get a pin for ${name}, because ${error.message}. Nothing was written. List ${name} there with \`kubespray: ${run.from.tag}\`, and apply again.`,
    );
  }
}

/** Removes each own pin whose release the shared pin names once these runs are prepared, where one of them goes to it. */
export async function removeOwnPins(
  repository: Repository,
  tree: Overlay,
  plans: readonly Plan[],
): Promise<[Overlay, Finding[]]> {
  if (!repository.config.clusters.some(({ pin }) => pin)) return [tree, []];
  const moving = plans.flatMap(({ pins, runs: [run] }) => (run && run.from.tag !== run.tag ? { pins, run } : []));
  const runOnPin = new Map<string, Run>(moving.flatMap(({ pins, run }) => pins.map(({ id }) => [id, run] as const)));
  const names = (await viewsOf(repository)).flatMap(({ cluster, pins, release, outranked }) => {
    const [own, shared] = [pins, outranked?.pins ?? []].map((some) =>
      some.map(({ id }) => runOnPin.get(id)).find(Boolean),
    );
    const tag = (shared ?? outranked?.release)?.tag;
    return tag !== undefined && (own ?? shared) && tag === (own ?? release)?.tag ? cluster.name : [];
  });
  if (names.length === 0) return [tree, []];
  const { configFile: file } = repository;
  const message = `The shared pin now names the same release as the own pin of ${listWords(names)}`;
  try {
    const edited = withOwnPins(tree, file, new Map(names.map((name) => [name, undefined])));
    return [edited, [finding('own-pin-removed', { message: `${message}, so that is removed.`, file })]];
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    const remedy = `Remove that by hand. kplan cannot, because ${error.message}.`;
    return [tree, [finding('own-pin', { message: `${message}.`, remedy, file })]];
  }
}
