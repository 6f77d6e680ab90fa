import type { SourceTree } from '../../catalog/extract/source-tree.js';
import { sourceTreeOf } from '../../catalog/release-finder.js';
import type { Release } from '../../catalog/release.js';
import { withoutCredentials } from '../../catalog/remote.js';
import {
  finding,
  type Finding,
  gapsToList,
  mergeReports,
  notChecked,
  type NotChecked,
  verdictOf,
} from '../../findings/finding.js';
import { applyWaivers } from '../../findings/waivers.js';
import type { Settings } from '../../inventory/settings.js';
import { groupBy } from '../../model/collections.js';
import { KplanError } from '../../model/errors.js';
import { plainState } from '../../model/state.js';
import { listWords, plural } from '../../model/words.js';
import type { Result } from '../../schemas/common.js';
import type { downloadsSchema } from '../../schemas/downloads.js';
import { describeCopy, findKubespray, type KubesprayCopy, otherCopies } from '../../workspace/kubespray.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Answers, CheckOptions } from './check.js';
import { shown } from './hidden.js';
import { findNeeds, hiddenFor, type Need, type Needs } from './needs.js';
import { mayBeUnverified, mirrorNameOf } from './registries.js';

export type Downloads = Result<typeof downloadsSchema>;
export type RunDownloads = Downloads['runs'][number];

export interface DownloadsOptions {
  newOnly: boolean;
  /** Without it, nothing is contacted. */
  check?: CheckOptions;
}

interface RunNeeds extends Needs {
  settings: Settings;
  fresh: ReadonlySet<Need>;
}

function keyOf(need: Need): string {
  return JSON.stringify([
    withoutCredentials(need.address),
    need.upstream,
    need.architecture,
    need.kind === 'file' && need.checksum,
  ]);
}

function show(need: Need, address: string): string {
  return shown(address, hiddenFor(need, address));
}

function listRun({ settings, items, fresh }: RunNeeds, answers: Answers | undefined): RunDownloads {
  const statusOf = (same: readonly Need[]): RunDownloads['files'][number]['status'] => {
    const all = same.map((need) => answers && (answers.get(need)?.status ?? 'not-mirrored'));
    return all.find((status) => status !== 'present') ?? all[0];
  };
  const images = groupBy(
    items.filter((need) => need.kind === 'image'),
    ({ address }) => address,
  );
  return {
    ...plainState(settings),
    files: items
      .filter((need) => need.kind === 'file')
      .map((need) => ({
        name: need.name,
        url: show(need, need.address),
        upstreamUrl: show(need, need.upstream),
        checksum: need.checksum,
        arch: need.architecture,
        new: fresh.has(need),
        status: statusOf([need]),
      })),
    images: [...images.values()].map((same) => ({
      name: show(same[0], same[0].address),
      upstreamName: show(same[0], same[0].upstream),
      mirrorName: same[0].isMirrored ? show(same[0], mirrorNameOf(same[0].source)) : undefined,
      insecure: mayBeUnverified(same[0].source) || undefined,
      architectures: same.map(({ architecture }) => architecture),
      new: same.some((need) => fresh.has(need)),
      status: statusOf(same),
    })),
  };
}

function gapsOf(runs: readonly RunNeeds[]): NotChecked[] {
  const [first] = runs;
  const unknown = groupBy(
    runs.flatMap(({ unknown, settings }) => unknown.map((each) => ({ ...each, tag: settings.tag }))),
    ({ why }) => why,
  );
  const others = [...new Set(runs.flatMap(({ otherImages }) => [...otherImages.values()]))];
  const listed = (words: readonly string[]): string => listWords([...new Set(words)], Infinity);
  const uncovered = (first?.settings.knowledge.kubespray.downloads.notCovered ?? []).filter(({ role, download }) =>
    runs.some(
      ({ roles, items }) => (role !== undefined && roles.has(role)) || items.some(({ name }) => name === download),
    ),
  );
  return [
    ...[...unknown].map(([why, all]) =>
      notChecked(
        'download-unknown',
        `${listed(all.map(({ name }) => name))} at ${listed(all.map(({ tag }) => tag))}: ${why}.`,
        true,
      ),
    ),
    ...(others.length > 0
      ? [
          notChecked(
            'download-not-covered',
            `Images that no task fetches, and that the kubelet pulls if their manifest is used: ${listed(others)}.`,
          ),
        ]
      : []),
    ...uncovered.map(({ what }) => notChecked('download-not-covered', what)),
  ];
}

/** On a cluster with no way out, one address that was forgotten stops the run. */
function forgotten(needs: readonly Need[], isChecked: boolean): { findings: Finding[]; notChecked: NotChecked[] } {
  const direct = needs.filter(({ isMirrored }) => !isMirrored);
  const names = [...new Set(direct.map(({ name }) => name))];
  if (names.length === 0) return { findings: [], notChecked: [] };
  const isPartial = direct.length < needs.length;
  const message = `${plural(names.length, 'download')} ${names.length === 1 ? 'comes' : 'come'} from upstream and not from a mirror: ${listWords(names, 12)}.`;
  const remedy = "If the nodes cannot reach upstream, point each one's *_download_url or *_image_repo at the mirror.";
  return {
    findings: isPartial ? [finding('download-not-mirrored', { message, remedy })] : [],
    notChecked: isChecked
      ? [
          notChecked(
            'download-not-mirrored',
            isPartial
              ? 'What comes from upstream, which kplan does not ask.'
              : 'Whether anything can be fetched: no mirror is set, and kplan does not ask upstream.',
            true,
          ),
        ]
      : [],
  };
}

/** `needs` still hold their secrets. */
export async function listDownloads(
  workspace: Workspace,
  { newOnly, check }: DownloadsOptions,
): Promise<{ result: Downloads; needs: Need[] }> {
  const { plan, position, transitions } = await workspace.plan(workspace.selectOrNone());
  const { view } = position.declared.inventory;
  const copies: KubesprayCopy[] = [];
  const treeOf = async (release: Release): Promise<SourceTree | undefined> => {
    const copy = await findKubespray(workspace, view, release);
    if (copy && !copies.some(({ tag }) => tag === copy.tag)) copies.push(copy);
    return copy && sourceTreeOf(copy);
  };
  const given = plan.cluster.architectures?.length ? plan.cluster.architectures : (['amd64'] as const);
  const startTree = transitions.length > 0 ? await treeOf(plan.start.release) : undefined;
  let had = new Set(startTree && findNeeds(position.before, startTree, given, true).items.map(keyOf));
  const runs: RunNeeds[] = [];
  for (const { after: settings } of transitions) {
    const tree = await treeOf(settings.release);
    if (!tree)
      throw new KplanError(
        'unknown-release',
        `The list comes from Kubespray itself, and no folder here has the files of ${settings.tag}. Pass --kubespray with a clone that has that release.`,
      );
    const needs = findNeeds(settings, tree, given, false);
    const fresh = new Set(needs.items.filter((need) => !had.has(keyOf(need))));
    had = new Set(needs.items.map(keyOf));
    runs.push({ ...needs, settings, fresh, items: newOnly ? [...fresh] : needs.items });
  }
  const needs = runs.flatMap(({ items }) => items);
  const checking = check && (await import('./check.js'));
  const answers =
    check &&
    (await checking?.askMirrors(
      needs.filter(({ isMirrored }) => isMirrored),
      check,
    ));
  const noStart = `What the cluster already has: no folder here has the files of ${plan.start.tag}, so all of run 1 counts as new.`;
  const report = applyWaivers(
    mergeReports([
      {
        findings:
          answers &&
          runs.flatMap(({ settings, items }, at) => checking?.missingFindings(items, answers, settings, at + 1) ?? []),
      },
      { findings: answers && checking?.unansweredFindings(answers) },
      forgotten(needs, check !== undefined),
      {
        notChecked: [
          ...gapsToList(plan.notChecked),
          ...plan.notChecked.filter(({ code }) => code === 'architecture-assumed' || code === 'no-hosts'),
        ],
      },
      {
        notChecked: [
          ...(runs.length > 0 && !startTree ? [notChecked('download-unknown', noStart)] : []),
          ...otherCopies(copies),
          ...gapsOf(runs),
        ],
      },
    ]),
    workspace.options.waivers,
    plan.cluster.name,
  );
  const result = {
    cluster: plan.cluster.name,
    from: plainState(plan.start),
    checked: check !== undefined,
    kubespray: copies.map((copy) => describeCopy(workspace, copy)),
    runs: runs.map((run) => listRun(run, answers)),
    verdict: verdictOf(report),
    ...report,
  };
  return { result, needs };
}
