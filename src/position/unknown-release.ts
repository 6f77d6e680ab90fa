import { valueIfKnown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import { isReleaseTag } from '../catalog/refs.js';
import type { Release } from '../catalog/release.js';
import { acceptedVersions } from '../inventory/accepted.js';
import type { ClusterInventory } from '../inventory/cluster-inventory.js';
import { nodeVersions } from '../inventory/kube-version.js';
import { KplanError } from '../model/errors.js';
import { recordCommand } from '../model/shell.js';
import { minorsBetween } from '../model/version.js';
import type { ReleaseHint } from '../repository/cluster.js';

/** Says why the present release is not known, and which releases would fit. It never picks one. */
export function unknownRelease(inventory: ClusterInventory, prefix: string): KplanError {
  const { view } = inventory;
  if (view.cluster.inventory.length === 0 && view.pins.length === 0) {
    return new KplanError(
      'no-inventory',
      'No Kubespray inventory was found below this folder.\n' +
        'Pass -i with a hosts file or its folder (`kplan init -i PATH` saves that), or plan without one: kplan path --from-tag v2.28.1 --from 1.32.8',
    );
  }
  const cause = view.pinProblem ?? 'Nothing in the repository names its Kubespray release.';
  const hints = releaseHints(inventory);
  const fitting = releasesThatFit(inventory)?.releases.map(({ tag }) => tag);
  const [hint, other] = hints.map(({ name }) => name);
  // A submodule knows better than any note.
  const isLikely =
    hint &&
    !other &&
    !view.pins.some(({ folder }) => folder) &&
    isReleaseTag(hint) &&
    (fitting?.includes(hint) ?? true);
  const lines = [
    prefix + cause,
    ...hints.map(({ name, place }) => `${place} names ${name}, which may be out of date.`),
    describeFit(inventory),
    `Pass --from-tag with the release that the cluster last ran, or save it once with \`kplan init --from-tag ${isLikely ? hint : 'TAG'}\` or: ${recordCommand(view.cluster.name)}`,
  ];
  return new KplanError('unknown-release', lines.filter(Boolean).join('\n'));
}

export function releaseHints({ view, knowledge }: ClusterInventory): ReleaseHint[] {
  return (view.findReleaseHints?.() ?? []).filter(({ name }) => knowledge.catalog.find(name)).slice(0, 3);
}

/** The releases that accept the inventory's version, as it is spelled. Undefined where it states none. */
export function releasesThatFit(inventory: ClusterInventory): { version: string; releases: Release[] } | undefined {
  const { catalog } = inventory.knowledge;
  const releases = catalog.refs.filter((ref) => ref.released).map(({ tag }) => catalog.load(tag));
  const seen = releases.map((release) => {
    const settings = inventory.at(release, release.defaultKubeVersion);
    return { release, settings, oldest: nodeVersions(settings)[0] };
  });
  const stated = seen.findLast(({ oldest }) => oldest?.reading.status === 'known')?.oldest;
  if (stated?.version === undefined) return undefined;
  const { version, reading } = stated;
  const spelledWithV = /^v/i.test(toText(valueIfKnown(reading) ?? ''));
  const accepting = seen.filter(({ release, settings }) => acceptedVersions(release, settings).includes(version));
  const fitting = accepting.filter(
    ({ release }) => release.leadingV === spelledWithV && minorsBetween(release.defaultKubeVersion, version) <= 0,
  );
  return { version, releases: (fitting.length > 0 ? fitting : accepting).map(({ release }) => release) };
}

function describeFit(inventory: ClusterInventory): string | undefined {
  const { catalog } = inventory.knowledge;
  const fit = releasesThatFit(inventory);
  if (!fit) return undefined;
  const { version, releases } = fit;
  const tags = releases.map(
    ({ tag, defaultKubeVersion }) => tag + (defaultKubeVersion === version ? ' (its default)' : ''),
  );
  return tags.length > 0
    ? `These releases fit kube_version ${version}: ${tags.join(', ')}.`
    : `No release that kplan knows accepts kube_version ${version}. The catalog dates from ${catalog.date}; \`kplan catalog sync\` adds newer tags.`;
}
