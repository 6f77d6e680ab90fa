import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { askGit, type GitOptions, readBlobs } from '../git/client.js';
import { listCommit, MODES } from '../git/objects.js';
import { KplanError } from '../model/errors.js';
import { isWanted, type SourceFile, type SourceTree } from './extract/source-tree.js';
import { isReleaseTag } from './refs.js';

/** More commits than upstream has made between two lines. */
export const HISTORY_DEPTH = 600;

/** Runs git in a folder, and turns its failures into errors about `shownAs`. */
export async function readWithGit(
  folder: string,
  shownAs: string,
  args: string[],
  options: GitOptions,
): Promise<string> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new KplanError('unreadable-repository', `${shownAs} is not a folder. Name a Kubespray clone.`);
  }
  const { ok, stdout, stderr } = await askGit(folder, args, options);
  if (ok) return stdout.toString();
  const lines = stderr.trim().split('\n');
  const cause = (lines.find((line) => line.startsWith('fatal: ')) ?? lines[0])?.replace(/^fatal: |\.$/g, '');
  throw new KplanError(
    'unreadable-repository',
    `git cannot read ${shownAs}: ${cause}. Check that it is a Kubespray repository that you can reach.`,
  );
}

/** Reads Kubespray from git's objects, with no checkout. Files that releases share are read once. */
export class GitSource {
  readonly folder: string;
  private readonly shownAs: string;
  private readonly blobs = new Map<string, SourceFile>();

  constructor(folder: string, shownAs: string = folder) {
    this.folder = folder;
    this.shownAs = shownAs;
  }

  private run(args: string[], input?: string): Promise<string> {
    return readWithGit(this.folder, this.shownAs, args, { input });
  }

  /** The commit of each tag that is named like a release. */
  async tags(): Promise<Map<string, string>> {
    const listing = await this.run([
      'for-each-ref',
      '--format=%(refname:strip=2) %(objectname) %(*objectname)',
      'refs/tags',
    ]);
    const rows = listing.split('\n').map((row) => row.split(' '));
    return new Map(rows.flatMap(([tag = '', own = '', peeled]) => (isReleaseTag(tag) ? [[tag, peeled || own]] : [])));
  }

  /** The ref goes in on stdin, where it cannot become an option. */
  async resolve(ref: string): Promise<string | undefined> {
    if (/\s/.test(ref)) return undefined;
    return /^([\da-f]+) commit /.exec(await this.run(['cat-file', '--batch-check'], `${ref}^{commit}\n`))?.[1];
  }

  async dateOf(commit: string): Promise<string> {
    const date = await this.run(['log', '-1', '--no-show-signature', '--format=%cI', commit, '--']);
    return date.trim().replace(/Z$/, '+00:00');
  }

  /** The commit and its ancestors, as far as they are here. */
  async history(commit: string): Promise<Set<string>> {
    return new Set((await this.run(['rev-list', commit, '--'])).trim().split('\n'));
  }

  /** The newest commits first, as far as they are here, without those that `known` commits have. */
  async log(commit: string, known: readonly string[]): Promise<{ id: string; subject: string }[]> {
    const args = [
      'log',
      '--no-show-signature',
      '--format=%H %s',
      `--max-count=${HISTORY_DEPTH}`,
      '--ignore-missing',
      '--stdin',
    ];
    const lines = await this.run(args, [commit, ...known.map((each) => `^${each}`), ''].join('\n'));
    return [...lines.matchAll(/^(\w+) (.*)/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
  }

  async snapshot(commit: string): Promise<SourceTree> {
    const entries = [...(await listCommit(this.folder, commit))]
      .filter(([path, { mode }]) => mode !== MODES.gitlink && isWanted(path))
      .map(([path, { id, mode }]) => ({ id, path, isLink: mode === MODES.link }));
    const unread = [...new Set(entries.map(({ id }) => id))].filter((id) => !this.blobs.has(id));
    for (const [id, bytes] of readBlobs(this.folder, unread)) this.blobs.set(id, { text: legacyHookDecode(bytes) });
    const byPath = new Map(entries.map(({ path, id }) => [path, this.blobs.get(id)]));
    const files = new Map<string, SourceFile>();
    for (const { path, isLink } of entries) {
      const own = byPath.get(path);
      if (!own) throw new Error(`${path} is missing from git's objects`);
      const file = isLink ? byPath.get(posix.join(posix.dirname(path), own.text)) : own;
      if (file) files.set(path, file);
    }
    return files;
  }
}
