import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { simpleGit, type SimpleGit, type SimpleGitOptions } from 'simple-git';
import { KplanError, messageOf } from '../model/errors.js';
import { isWanted, type Snapshot, type SourceFile } from './extract/snapshot.js';
import { isReleaseTag } from './refs.js';

/** simple-git drops every other `GIT_` variable, such as the GIT_DIR that a hook inherits. */
const USERS_ENVIRONMENT = [
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_SYSTEM',
  'GIT_CONFIG_NOSYSTEM',
  'GIT_EXEC_PATH',
  'GIT_TERMINAL_PROMPT',
  'GIT_SSH',
  'GIT_SSH_COMMAND',
  'GIT_ASKPASS',
  'SSH_ASKPASS',
  'GIT_SSL_CAINFO',
  'GIT_SSL_CAPATH',
];

/** Runs git in a folder, and turns its failures into errors about `shownAs`. */
export async function withGit<Result>(
  folder: string,
  shownAs: string,
  use: (git: SimpleGit) => Promise<Result>,
  options: Partial<SimpleGitOptions> = {},
): Promise<Result> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new KplanError('unreadable-repository', `${shownAs} is not a folder. Name a Kubespray clone.`);
  }
  try {
    return await use(simpleGit({ baseDir: folder, allowEnvironment: USERS_ENVIRONMENT, ...options }));
  } catch (error) {
    if (/spawn git ENOENT/.test(messageOf(error))) {
      throw new KplanError('missing-program', `git is needed to read ${shownAs}, and is not on the PATH. Install it.`);
    }
    const lines = messageOf(error).trim().split('\n');
    const cause = (lines.find((line) => line.startsWith('fatal: ')) ?? lines[0])?.replace(/^fatal: |\.$/g, '');
    throw new KplanError(
      'unreadable-repository',
      `git cannot read ${shownAs}: ${cause}. Check that it is a Kubespray repository that you can reach.`,
    );
  }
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
    return withGit(this.folder, this.shownAs, (git) => git.raw(args), { input: () => input });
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

  async snapshot(commit: string): Promise<Snapshot> {
    const listing = await this.run(['ls-tree', '-r', '-z', '--full-tree', commit]);
    const entries = [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)/g)]
      .map(([, mode, id = '', path = '']) => ({ id, path, isLink: mode === '120000' }))
      .filter(({ path }) => isWanted(path));
    await this.readBlobs([...new Set(entries.map(({ id }) => id))].filter((id) => !this.blobs.has(id)));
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

  private async readBlobs(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const batch = (git: SimpleGit): Promise<Buffer> => git.binaryCatFile(['--batch']);
    const output = await withGit(this.folder, this.shownAs, batch, { input: () => `${ids.join('\n')}\n` });
    for (let at = 0, end; (end = output.indexOf('\n', at)) !== -1;) {
      const [id = '', , size] = output.toString('latin1', at, end).split(' ');
      at = end + 1;
      if (size === undefined) continue;
      this.blobs.set(id, { text: output.toString('utf8', at, at + Number(size)) });
      at += Number(size) + 1;
    }
  }
}
