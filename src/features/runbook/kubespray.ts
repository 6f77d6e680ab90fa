import { posix } from 'node:path';
import { refOf, UPSTREAM } from '../../catalog/refs.js';
import type { Release } from '../../catalog/release.js';
import { hasTrait } from '../../knowledge/knowledge.js';
import { notAnOption } from '../../model/shell.js';
import { ansibleToInstall } from '../../plan/summary.js';
import type { Pin } from '../../repository/cluster.js';
import { respell } from '../../repository/pins/move-pin.js';
import { leadingPin } from '../../run/playbook-folder.js';
import type { RunContext } from './request.js';
import { type Action, command, type Command, inside, type Word } from './runbook.js';

/** A run's Kubespray, in the style in which the user pins it. */
export interface Kubespray {
  /** Brings it to the run's release, once the pins have moved. */
  checkOut: Action[];
  /** Fetches it where it is missing, and fails where it is another release. It moves nothing. */
  confirm: Action[];
  /** What to do when `confirm` finds a clone at another release. */
  cloneNote?: string;
  /** The folder with its requirements.txt. An image needs none. */
  requirementsIn?: Word;
  /** The folder with all of upstream's files, which a collection and an image do not give. */
  source?: Word;
  collections?: string;
  image?: Word;
}

export const CLONE: Word = { variable: 'KUBESPRAY_DIR' };

/** A clone that no pin names. */
export function cloneIn(folder: Word, release: Release): Kubespray {
  const ref = refOf(release);
  const onlyIf = { path: inside(folder, '.git'), is: 'missing' } as const;
  const branch = release.released ? ['--branch', ref] : [];
  const clone = command(['git', 'clone', ...branch, UPSTREAM, folder], { onlyIf });
  const git = (...words: string[]): Command => command(['git', '-C', folder, ...words]);
  return {
    checkOut: [clone, git('fetch', '--tags'), git('checkout', ref)],
    confirm: [clone, git('diff', '--quiet', ref, 'HEAD', '--')],
    cloneNote: ` In Kubespray's clone, run \`git fetch --tags\` and \`git checkout ${ref}\`.`,
    requirementsIn: folder,
    source: folder,
  };
}

/** The run's edits move it, and `kplan runbook check` reads which release it is. */
function pinnedFolder(pin: Pin, path: string): Kubespray {
  const folder = notAnOption(path);
  const onlyIf = { path: inside(folder, '.git'), is: 'missing' } as const;
  const fetch = command(['git', 'submodule', 'update', '--init', '--', folder], { onlyIf });
  return { checkOut: [], confirm: pin.kind === 'submodule' ? [fetch] : [], requirementsIn: folder, source: folder };
}

/** Each release gets a folder of its own, so no other installed copy can stand in for it. */
function collection(pin: Pin, context: RunContext): Kubespray {
  const { folder, knowledge } = context;
  const { release } = context.run;
  const collections = `${folder}/collections-${release.tag}`;
  const installed = `${collections}/ansible_collections/kubernetes_sigs/kubespray`;
  const isList = /requirements|^collections\./.test(posix.basename(pin.file)) && /\.ya?ml$/.test(pin.file);
  const what = isList ? ['-r', notAnOption(pin.file)] : [`git+${UPSTREAM},${refOf(release)}`];
  const install = ['ansible-galaxy', 'collection', 'install', '--force', ...what, '-p', collections];
  const clone = hasTrait(knowledge, release, 'collectionHasRequirements') ? undefined : cloneIn(CLONE, release);
  const onlyIf = { path: `${installed}/MANIFEST.json`, is: 'missing' } as const;
  // ansible-galaxy builds a collection from git, which for these releases takes a library that Ansible does not bring.
  const needsDistlib = hasTrait(knowledge, release, 'collectionNeedsDistlib');
  const steps = (more: Pick<Command, 'onlyIf'>): Action[] => [
    ...(needsDistlib
      ? [virtualEnvironment(context), command(['pip', 'install', ansibleToInstall(release), 'distlib'], more)]
      : []),
    command(install, more),
  ];
  return {
    checkOut: [...steps({}), ...(clone?.checkOut ?? [])],
    confirm: [...steps({ onlyIf }), ...(clone?.confirm ?? [])],
    cloneNote: clone?.cloneNote,
    requirementsIn: clone?.requirementsIn ?? installed,
    source: clone?.source,
    collections,
  };
}

function containerImage(pin: Pin, release: Release): Kubespray {
  const isUpstreams = pin.image === undefined || /(^|\/)kubespray\/kubespray$/.test(pin.image);
  const tag = !isUpstreams && pin.written ? respell(pin, release) : release.tag;
  const image: Word =
    pin.image === undefined ? { variable: 'KUBESPRAY_IMAGE', suffix: `:${tag}` } : notAnOption(`${pin.image}:${tag}`);
  return { checkOut: [command(['docker', 'pull', image])], confirm: [], image };
}

export function kubesprayOf(context: RunContext): Kubespray {
  const { plan, run, invocation } = context;
  const pin = leadingPin(plan.pins);
  if (pin?.folder !== undefined) return pinnedFolder(pin, pin.folder);
  if (pin?.kind === 'galaxy') return collection(pin, context);
  if (pin?.kind === 'image') return containerImage(pin, run.release);
  return cloneIn(invocation.kubespray === undefined ? CLONE : notAnOption(invocation.kubespray), run.release);
}

/** Newest first. */
function pythonsOf({ ansible }: Release): string[] {
  const [oldest, newest = oldest] = [...(ansible.python ?? '').matchAll(/3\.(\d+)/g)].map(([, minor]) => Number(minor));
  if (oldest === undefined || newest === undefined) return [];
  return Array.from({ length: newest - oldest + 1 }, (_, behind) => `3.${newest - behind}`);
}

function virtualEnvironment({ run: { release }, folder }: RunContext): Action {
  return { kind: 'environment', folder: `${folder}/venv-${release.tag}`, pythons: pythonsOf(release) };
}

export function ansibleEnvironment(context: RunContext, requirementsIn: Word): Action[] {
  // The Jinja2 of the older releases cannot be imported with a later MarkupSafe.
  const limits = hasTrait(context.knowledge, context.run.release, 'pinsMarkupSafe') ? [] : ['MarkupSafe<2.1'];
  return [
    virtualEnvironment(context),
    command(['pip', 'install', '-r', inside(requirementsIn, 'requirements.txt'), ...limits]),
  ];
}
