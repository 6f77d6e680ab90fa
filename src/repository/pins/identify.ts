import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Catalog, OpenCatalog, Release } from '../../catalog/release.js';
import { finding, type Finding } from '../../findings/finding.js';
import { askGit } from '../../git/client.js';
import { asKplanError } from '../../model/errors.js';
import { shellLine } from '../../model/shell.js';
import { withoutV } from '../../model/version.js';
import type { Pin } from '../cluster.js';
import type { Files } from '../files/files.js';
import { fromRoot, sniffText, under } from '../files/paths.js';
import type { FolderPin } from './folder-pins.js';
import { UNKNOWN_REF } from './text-pins.js';

/** A pin with its release, or with why it has none. */
export interface IdentifiedPin {
  pin: Pin;
  release?: Release;
  problem?: string;
  findings: Finding[];
}

/** The folders that make a release what it is. A fork's inventories and scripts do not. */
const CODE = ['roles', 'playbooks'];

function unidentified(pin: Pin, why: string): IdentifiedPin {
  return { pin, problem: `The ${pin.description.replace(/^kplan/, 'pin in kplan')} ${why}`, findings: [] };
}

function identifyText({ pin, hasDigest, foreignUrl, damage }: FolderPin, catalog: Catalog): IdentifiedPin {
  if (damage) return unidentified(pin, 'cannot be read, because the file is not valid YAML.');
  if (pin.ref === UNKNOWN_REF) return unidentified(pin, 'comes from a variable that this file does not settle.');
  const isTag = /^[vV]?\d+\.\d+\.\d+$/.test(pin.ref);
  if (!isTag && !/^[\da-f]{7,}$/.test(pin.ref) && pin.kind !== 'config') {
    const what =
      pin.ref === 'HEAD'
        ? 'names no version, so it moves with upstream'
        : `is ${pin.ref}, which is not one fixed release`;
    return unidentified(pin, `${what}.`);
  }
  const known = catalog.find(isTag ? `v${withoutV(pin.ref)}` : pin.ref);
  if (!known) {
    const remedy = isTag ? ' If it is a new tag, `kplan catalog sync` adds it.' : '';
    return unidentified(pin, `is ${pin.ref}, which kplan's catalog does not hold.${remedy}`);
  }
  const place = { file: pin.file, line: pin.line };
  const findings: Finding[] = [];
  if (hasDigest) {
    const message = `The image's digest decides what runs, and it is assumed to be that of ${known.tag}.`;
    findings.push(
      finding('pin-has-digest', { message, remedy: 'Moving the pin drops it: add the new one.', ...place }),
    );
  }
  if (foreignUrl !== undefined && isTag) {
    const message = `${known.tag} comes from another repository than upstream's, and is assumed to equal upstream's tag.`;
    findings.push(finding('pin-assumed', { message, ...place }));
  }
  return { pin, release: catalog.load(known.tag), findings };
}

async function answerOf(folder: string, args: readonly string[], input?: string): Promise<string[]> {
  const { ok, stdout } = await askGit(folder, args, { input });
  return ok ? stdout.toString().trimEnd().split('\n') : [];
}

/** The ids of each commit's code folders; empty for a commit that the clone lacks. */
async function codeOf(gitFolder: string, commits: readonly string[]): Promise<string[]> {
  const questions = commits.flatMap((commit) => CODE.map((folder) => `${commit}:${folder}\n`));
  const ids = (await answerOf(gitFolder, ['cat-file', '--batch-check'], questions.join(''))).map(
    (row) => /^(\w+) tree /.exec(row)?.[1] ?? '',
  );
  return commits.map((_, at) => ids.slice(at * CODE.length, (at + 1) * CODE.length).join(''));
}

function copyOut({ tree }: Files, folder: string, target: string): void {
  const filesIn = (path: string): string[] => {
    const located = under(tree, folder, path);
    if (tree.isLink(located)) return [];
    if (tree.kind(located) === 'file') return [path];
    const isEntered = path === '.' || /^\.\/(?:roles|playbooks|meta)(?:\/|$)/.test(path);
    return isEntered ? tree.list(located).flatMap((name) => filesIn(`${path}/${name}`)) : [];
  };
  const paths = filesIn('.');
  tree.prefetch(paths.map((path) => under(tree, folder, path)));
  for (const path of paths) {
    mkdirSync(dirname(join(target, path)), { recursive: true });
    writeFileSync(join(target, path), tree.read(under(tree, folder, path)));
  }
}

async function readCopy(files: Files, folder: string, catalog: OpenCatalog): Promise<Release> {
  const key = fromRoot(folder, files.place);
  if (key === undefined || CODE.every((name) => files.isOnDisk(key === '' ? name : `${key}/${name}`))) {
    return catalog.readFolder(resolve(files.place.cwd, folder));
  }
  const scratch = mkdtempSync(join(tmpdir(), 'kplan-'));
  try {
    copyOut(files, folder, scratch);
    return await catalog.readFolder(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function identifyCopy(pin: Pin, files: Files, catalog: OpenCatalog): Promise<IdentifiedPin> {
  const release = await readCopy(files, pin.file, catalog);
  const config = Buffer.from(
    sniffText(files.tree, under(files.tree, pin.file, 'ansible.cfg')).replaceAll('\r\n', '\n'),
  );
  const configId = (await import('../../git/trees.js')).objectId('blob', config);
  return { pin: { ...pin, ref: release.tag, configId }, release, findings: [] };
}

async function identifyCommit(
  found: FolderPin,
  files: Files,
  catalog: OpenCatalog,
  isOwn: boolean,
): Promise<IdentifiedPin> {
  const { gitFolder, foreignUrl } = found;
  const commit = found.pin.ref;
  const known = catalog.find(commit);
  if (known?.released) return { pin: found.pin, release: catalog.load(known.tag), findings: [] };
  const pin = { ...found.pin, fork: isOwn || foreignUrl !== undefined };
  if (known) return { pin, release: catalog.load(known.tag), findings: [] };
  const unknown = `is at ${commit.slice(0, 12)}, which is not a release that kplan knows`;
  const fetch =
    pin.kind === 'submodule'
      ? ` \`${shellLine(['git', 'submodule', 'update', '--init', pin.file])}\` fetches it, or --kubespray DIR reads it from a clone.`
      : '';
  if (gitFolder === undefined) return unidentified(pin, `${unknown}, and it is not checked out.${fetch}`);
  const kept = isOwn ? undefined : catalog.readKept(commit);
  if (kept) return { pin, release: kept, findings: [] };
  const [code, ...codes] = await codeOf(gitFolder, [commit, ...catalog.refs.map((ref) => ref.commit)]);
  const same = catalog.refs.findLast((ref, at) => code !== '' && ref.released && codes[at] === code);
  if (same) return { pin, release: catalog.load(same.tag), findings: [] };
  if (isOwn && codes.every((each) => each === '')) {
    const description = pin.description.replace('checkout', 'copy');
    return identifyCopy({ ...found.pin, kind: 'vendored', description }, files, catalog);
  }
  // A commit to a fork's inventory is not a new release.
  const [last = commit] = isOwn ? await answerOf(gitFolder, ['rev-list', '-1', commit, '--', ...CODE]) : [];
  try {
    return { pin, release: await catalog.readFrom(gitFolder, last), findings: [] };
  } catch (failure) {
    const error = asKplanError(failure);
    const tags = await answerOf(gitFolder, ['tag', '--points-at', commit]);
    const tag = tags.find((each) => /^v\d+\.\d+\.\d+$/.test(each) && catalog.find(each));
    if (tag === undefined)
      return unidentified(pin, `${unknown}, and its files cannot be read.${code ? ` ${error.message}` : fetch}`);
    const message = `${commit.slice(0, 12)} is tagged ${tag} but is not upstream's commit. It is assumed to equal it.`;
    return { pin, release: catalog.load(tag), findings: [finding('pin-assumed', { message, file: pin.file })] };
  }
}

/** `isOwn` marks a checkout in which the user's inventories are committed. */
export async function identifyPin(
  found: FolderPin,
  files: Files,
  catalog: OpenCatalog,
  isOwn: boolean,
): Promise<IdentifiedPin> {
  const { pin } = found;
  if (pin.folder === undefined) return identifyText(found, catalog);
  try {
    return await (pin.kind === 'vendored'
      ? identifyCopy(pin, files, catalog)
      : identifyCommit(found, files, catalog, isOwn));
  } catch (error) {
    return unidentified(pin, `cannot be read as a release. ${asKplanError(error).message}`);
  }
}
