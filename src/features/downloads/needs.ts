import { isTrue, type Value } from '../../ansible/value.js';
import { loadRoles } from '../../catalog/extract/roles.js';
import type { SourceTree } from '../../catalog/extract/source-tree.js';
import { namesDownloadSource } from '../../inventory/mirrors.js';
import { spell } from '../../inventory/roles.js';
import type { Settings } from '../../inventory/settings.js';
import type { Architecture } from '../../model/state.js';
import type { Wanted } from './download-map.js';
import { findHidden, type Hidden, shown } from './hidden.js';
import { HostVariables, settle } from './host-variables.js';
import { type Host, visitUnlikeHosts } from './hosts.js';
import { imagesOutsideMap } from './manifest-images.js';
import { PlaybookWalk } from './playbook.js';
import { hostOf, type ImageSource, imageSource, splitImage } from './registries.js';

/** A file or an image that the nodes of one architecture need. Its addresses still hold their credentials. */
export type Need = {
  name: string;
  address: string;
  upstream: string;
  isMirrored: boolean;
  isUpstreamPublic: boolean;
  /** The secrets that its addresses may hold. */
  hidden: readonly Hidden[];
  architecture: Architecture;
} & (
  | { kind: 'file'; checksum: string | null; login?: string; isInsecure: boolean }
  | { kind: 'image'; source: ImageSource }
);

export interface Needs {
  items: Need[];
  unknown: { name: string; why: string }[];
  /** The roles that may run. */
  roles: Set<string>;
  /** Images that those roles' manifests name, and that no task fetches, each with the name that may be shown. */
  otherImages: Map<string, string>;
}

/** What a run skips with these must be on the nodes all the same. */
const FETCH_ALL: [string, Value][] = [
  ['skip_downloads', false],
  ['download_container', true],
];

/** The files of the start may be ahead of it, so the versions that it ran with outrank them. */
function versionsRan({ release, kubeVersion, recorded }: Settings): [string, Value][] {
  return Object.entries({ ...recorded?.componentPins, kube_version: kubeVersion }).map(([name, version]) => [
    name,
    spell(release, name, version),
  ]);
}

function upstreamOf(
  { name, kind }: Wanted,
  at: number,
  all: readonly Wanted[],
  upstream: readonly Wanted[],
): string | undefined {
  const isAlike = (other: Wanted): boolean => other.name === name && other.kind === kind;
  const found = upstream.filter(isAlike)[all.slice(0, at).filter(isAlike).length];
  return found?.kind === 'unknown' ? undefined : found?.address;
}

/** `given` are the architectures of the hosts of which nothing else says one. */
export function findNeeds(
  settings: Settings,
  tree: SourceTree,
  given: readonly Architecture[],
  isStart: boolean,
): Needs {
  const { knowledge, recorded } = settings;
  const [ownRoles, sharedRoles] = [loadRoles(tree), loadRoles(tree, 'download role')];
  const fixed = new Map([...FETCH_ALL, ...(isStart ? versionsRan(settings) : [])]);
  const wasUnpinned = (name: string): boolean =>
    isStart && recorded?.componentPins !== undefined && knowledge.components.some(({ variable }) => variable === name);
  const sources = new Set(settings.names().filter((name) => namesDownloadSource(knowledge, name)));
  const isPublic = (address: string): boolean =>
    knowledge.kubespray.downloads.publicHosts.includes(hostOf(address).replace(/^registry-1\./, ''));
  const needs: Needs = { items: [], unknown: [], roles: new Set(), otherImages: new Map() };

  visitUnlikeHosts(settings, given, (host: Host, reads) => {
    const seen = (isIgnored: (name: string) => boolean): [HostVariables, HostVariables] => [
      new HostVariables({ settings, roles: ownRoles, host, fixed, isIgnored, reads }),
      new HostVariables({ settings, roles: sharedRoles, host, fixed, isIgnored, reads }),
    ];
    const [variables, inDownloadRole] = seen(wasUnpinned);
    const walk = new PlaybookWalk(tree, variables, inDownloadRole);
    const upstream =
      sources.size > 0 ? new PlaybookWalk(tree, ...seen((name) => sources.has(name) || wasUnpinned(name))) : walk;
    const isInsecure = settle(() => !isTrue(variables.get('download_validate_certs') ?? true)) === true;
    const sourcesOfImages = walk.wanted.map((each) =>
      each.kind === 'image'
        ? imageSource(each.address, variables, (name, why) => needs.unknown.push({ name, why }))
        : undefined,
    );
    const secrets = findHidden(settings, variables, reads);
    for (const [at, wanted] of walk.wanted.entries()) {
      if (wanted.kind === 'unknown') {
        needs.unknown.push(wanted);
        continue;
      }
      const { address } = wanted;
      const original = upstreamOf(wanted, at, walk.wanted, upstream.wanted) ?? address;
      // A part of a template that upstream's address has too is no secret.
      const isOwn = ({ text, from }: Hidden): boolean =>
        from !== undefined || !original.includes(text) || (original === address && !isPublic(original));
      const common = {
        architecture: host.architecture,
        upstream: original,
        hidden: secrets.filter(isOwn),
        isUpstreamPublic: isPublic(original),
      };
      if (wanted.kind === 'file')
        needs.items.push({
          ...wanted,
          ...common,
          isInsecure,
          isMirrored: address !== common.upstream && !isPublic(address),
        });
      else {
        const source = sourcesOfImages[at]!;
        const isMoved = address !== common.upstream || !source.api.includes(splitImage(address).registry);
        needs.items.push({ ...wanted, ...common, source, isMirrored: isMoved && !isPublic(source.api) });
      }
    }
    for (const role of walk.roles) needs.roles.add(role);
    const others = imagesOutsideMap(tree, walk.roles, variables);
    const inOthers = findHidden(settings, variables, reads);
    for (const image of others) needs.otherImages.set(image, shown(image, inOthers));
  });
  if (!needs.items.some(({ kind }) => kind === 'file'))
    needs.unknown.push({ name: 'The files', why: 'kplan found none, and every release fetches some' });
  const fetched = new Set(needs.items.map(({ address }) => address));
  const distinct = new Map(needs.items.toReversed().map((item) => [`${item.address} ${item.architecture}`, item]));
  return {
    ...needs,
    items: needs.items.filter((item) => distinct.get(`${item.address} ${item.architecture}`) === item),
    otherImages: new Map([...needs.otherImages].filter(([image]) => !fetched.has(image))),
  };
}

/** The secrets that one of its addresses may hold. */
export function hiddenFor(need: Need, address: string): readonly Hidden[] {
  return need.isUpstreamPublic && address === need.upstream ? [] : need.hidden;
}
