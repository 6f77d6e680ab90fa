import type { LoadedState } from '../catalog/release.js';
import { type Finding, finding } from '../findings/finding.js';
import { nodesOf } from '../inventory/nodes.js';
import { describeVersionsSeen, kubeletVersions } from '../inventory/seen-versions.js';
import { recordCommand } from '../model/shell.js';
import { compareVersions, minorsBetween } from '../model/version.js';
import type { Position } from '../position/position.js';
import type { Start } from '../position/start.js';

/** The cluster does not show its tag. A repository that is a minor ahead of it has most likely moved its pin too. */
function likelyTag(version: string, start: Start, end: LoadedState): string {
  if (start.tagOrigin.source === 'repository' && minorsBetween(version, start.kubeVersion) > 0) return 'TAG';
  return [start, end].find(({ release }) => release.kubeVersions.amd64.includes(version))?.tag ?? 'TAG';
}

/** The cluster shows a Kubernetes version that belongs to neither end of the first run. */
export function drift({ start, declared }: Position, first: LoadedState = start): Finding[] {
  const { settings, inventory } = declared;
  const { seen } = settings.evidence;
  const all = seen ? [...seen.controlPlane, ...kubeletVersions(nodesOf(settings))] : [];
  const stray = all.filter(({ version }) => version !== start.kubeVersion && version !== first.kubeVersion);
  if (stray.length === 0) return [];
  const ends = start.kubeVersion === first.kubeVersion ? '' : ` and goes to ${first.kubeVersion}`;
  const versions = [...new Set(all.map(({ version }) => version))].sort(compareVersions);
  const [oldest = '', newest] = [versions[0], versions.at(-1)];
  const cause =
    oldest === newest
      ? 'A run was missed, or made outside the plan, as with -e kube_version.'
      : `Another run, to ${newest}, stopped half way and must be finished first.`;
  const { cluster } = inventory.view;
  const correction =
    cluster.inventory.length > 0
      ? `Correct the record, with the tag that the cluster last ran: \`${recordCommand(cluster.name, likelyTag(oldest, start, first), oldest)}\`.`
      : `Start from --from ${oldest}, with the tag that the cluster last ran.`;
  return [
    finding('cluster-drifted', {
      message: `The plan starts from Kubernetes ${start.kubeVersion}${ends}, but ${describeVersionsSeen(stray)}.`,
      remedy: `${cause} ${correction} Then plan again${oldest === newest ? '' : `, with --to ${newest}`}.`,
    }),
  ];
}
