import { posix } from 'node:path';
import { compareReleases, refOf, UPSTREAM } from '../../catalog/refs.js';
import type { Release } from '../../catalog/release.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import { notAnOption } from '../../model/shell.js';
import { withoutV } from '../../model/version.js';
import type { Pin } from '../cluster.js';

export function respell({ kind, ref }: Pin, release: Release): string {
  // A branch moves, so a release that has no tag is pinned by its commit.
  if (!release.released) return kind === 'config' ? release.tag : release.commit;
  if (/^\d+\.\d/.test(ref)) return withoutV(release.tag);
  return kind !== 'image' && /^[\da-f]{7,}$/.test(ref) ? release.commit : release.tag;
}

/** Where a copy of Kubespray starts from, and whether its ansible.cfg is the user's own. */
export interface Copy {
  ref: string;
  keepsConfig: boolean;
}

export const MOVING_A_COPY =
  "If a local change to one of upstream's files is in the way, git names it and changes nothing: undo it, repeat the move, and make it again.";

/** In a copy these are the user's, whatever upstream ships under the same names. */
const USERS_OWN = ['inventory', '.*', 'README.md'];

/**
 * Applies what upstream changed between the two releases, so files that the user added are never touched. git names
 * every local change, and applies nothing if one is in the way.
 */
function copyCommands(folder: string, to: string, { ref, keepsConfig }: Copy): string[][] {
  const scratch = posix.join(folder, '.kplan-upstream').replace(/^-/, './-');
  const git = ['git', ...(folder === '.' ? [] : ['-C', folder]), '--git-dir=.kplan-upstream', '--work-tree=.'];
  const kept = [...USERS_OWN, ...(keepsConfig ? ['ansible.cfg'] : [])].map((path) => `:!${path}`);
  const settings = ['core.fileMode=false', 'core.autocrlf=input'].flatMap((setting) => ['-c', setting]);
  const patch = '.kplan-upstream/patch';
  return [
    ['rm', '-rf', scratch],
    ['git', 'clone', '--bare', '--filter=blob:none', ...settings, UPSTREAM, scratch],
    [...git, 'reset', ref, '--'],
    [...git, 'diff-tree', '--binary', `--output=${patch}`, ref, to, '--', ...kept],
    [...git, 'apply', '--index', '--whitespace=nowarn', patch],
    ['rm', '-rf', scratch],
  ];
}

function gitCommands({ kind, fork, folder = '.' }: Pin, release: Release, copy: Copy): string[][] {
  const ref = refOf(release);
  const path = notAnOption(folder);
  const git = path === '.' ? ['git'] : ['git', '-C', path];
  if (kind === 'vendored') return copyCommands(path, ref, copy);
  const fetch = [...git, 'fetch', '--tags', ...(fork ? [UPSTREAM] : [])];
  if (kind === 'checkout') return [fetch, [...git, fork ? 'merge' : 'checkout', ref]];
  return [fetch, [...git, fork ? 'merge' : 'checkout', ref], ['git', 'add', path]];
}

/** A copy that equals no tag has no commit that kplan knows, and the tag before it is the nearest. */
export function copyOf(pin: Pin, from: Release | undefined, { catalog, kubespray }: Knowledge): Copy {
  const isCommit = from && (from.released || from.commit !== from.fingerprint);
  const nearest = from && catalog.refs.findLast((ref) => ref.released && compareReleases(ref, from) <= 0);
  const keepsConfig = !kubespray.ansibleConfigs.some((id) => pin.configId?.startsWith(id));
  return { ref: isCommit ? refOf(from) : (nearest?.tag ?? pin.ref), keepsConfig };
}

/**
 * The new characters for `pin.written`, in the user's own spelling, or the commands to run from the working folder.
 * An image's digest is dropped, because it would hold the old release whatever the tag says. There are no commands
 * for a text pin that has no `written`: a person must edit that one.
 */
export function movePin(
  pin: Pin,
  release: Release,
  from: Release | undefined,
  knowledge: Knowledge,
): { text: string } | { commands: string[][] } {
  if (pin.written) return { text: respell(pin, release) };
  if (pin.folder === undefined) return { commands: [] };
  const init =
    pin.kind === 'submodule' && !pin.checkedOut ? [['git', 'submodule', 'update', '--init', '--', pin.folder]] : [];
  return { commands: [...init, ...gitCommands(pin, release, copyOf(pin, from, knowledge))] };
}
