import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findRelease, type FoundRelease } from '../catalog/release-finder.js';
import type { Release } from '../catalog/release.js';
import { type NotChecked, notChecked } from '../findings/finding.js';
import type { ClusterView, Pin } from '../repository/cluster.js';
import type { copySchema, Result } from '../schemas/common.js';
import type { Workspace } from './workspace.js';

/** The copy of Kubespray that is read for a release. */
export interface KubesprayCopy extends FoundRelease {
  tag: string;
  /** Why the playbook will run from other files than these. */
  standsInFor?: string;
}

/** The pinned copy is the one that will run, so it comes before `--kubespray`, which is for the releases that it lacks. */
export async function findKubespray(
  { catalog, options }: Workspace,
  view: ClusterView,
  release: Release,
): Promise<KubesprayCopy | undefined> {
  const { tag } = release;
  const pin = view.release?.tag === tag ? view.pins.find(({ folder }) => folder !== undefined) : undefined;
  if (pin?.folder !== undefined && existsSync(join(pin.folder, 'upgrade-cluster.yml')))
    return { tag, folder: resolve(pin.folder) };

  const pinned = (pins: readonly Pin[] = []): (string | undefined)[] => pins.map(({ folder }) => folder);
  const folders = [
    ...pinned(view.pins),
    options.invocation.kubespray,
    ...pinned(view.outranked?.pins),
    process.env.KUBESPRAY_DIR,
  ].flatMap((each) => each || []);
  const isFork = pin !== undefined && pin.ref !== release.commit;
  const own = isFork ? await findRelease(release, folders, catalog, [pin.ref]) : undefined;
  const found = own ?? (await findRelease(release, folders, catalog));
  const standsInFor =
    isFork && !own ? `the ${pin.description} is at ${pin.ref.slice(0, 12)}, which no folder here has` : undefined;
  return found && { tag, ...found, standsInFor };
}

/** For a result. */
export function describeCopy(
  { repository }: Workspace,
  { tag, folder, commit }: KubesprayCopy,
): Result<typeof copySchema> {
  return { tag, folder: repository.work.locate(folder), commit: commit ?? null };
}

export function otherCopies(copies: readonly (KubesprayCopy | undefined)[]): NotChecked[] {
  return copies.flatMap((copy) =>
    copy?.standsInFor === undefined
      ? []
      : notChecked(
          'other-copy-read',
          `The pinned copy's own changes: ${copy.standsInFor}, so upstream's ${copy.tag} was read. Run \`git submodule update --init\`.`,
          true,
        ),
  );
}
