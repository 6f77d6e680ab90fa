import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KplanError } from '../model/errors.js';
import { GitSource, HISTORY_DEPTH, readWithGit } from './git-source.js';
import { isReleaseTag } from './refs.js';

/** A server that has been silent this long will not answer. */
const SILENCE_MS = 120_000;

/** A repository to sync from, on this machine or not. */
export interface TagSource {
  tags: Map<string, string>;
  /** Makes these tags readable. */
  open(tags: readonly string[]): Promise<GitSource>;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^/\s]*@/g, '');
}

export async function withTagSource<Result>(
  repository: string,
  progress: (line: string) => void,
  use: (source: TagSource) => Promise<Result>,
): Promise<Result> {
  if (repository.startsWith('-')) {
    throw new KplanError('usage', `--repo cannot start with a dash. For a folder of that name, write ./${repository}.`);
  }
  const isUrl = /^(?:[a-z][\w+.-]*:\/\/|[\w.@-]{2,}:(?!:))/i.test(repository) && !existsSync(repository);
  if (!isUrl) {
    const source = new GitSource(repository);
    return use({ tags: await source.tags(), open: () => Promise.resolve(source) });
  }
  const shownAs = withoutCredentials(repository);
  const scratch = mkdtempSync(join(tmpdir(), 'kplan-sync-'));
  const git = (...args: string[]): Promise<string> =>
    readWithGit(scratch, shownAs, args, { silenceMs: SILENCE_MS, interactive: true });
  const open = async (tags: readonly string[]): Promise<GitSource> => {
    progress(`Fetching ${tags.length === 1 ? tags[0] : `${tags.length} tags`}`);
    await git(
      'fetch',
      '--progress',
      `--depth=${HISTORY_DEPTH}`,
      '--no-tags',
      '--',
      repository,
      ...tags.map((tag) => `refs/tags/${tag}:refs/tags/${tag}`),
    );
    return new GitSource(scratch, shownAs);
  };
  try {
    await git('init', '--bare');
    progress(`Listing the tags of ${shownAs}`);
    // An annotated tag is listed twice, the second time with its commit.
    const rows = [...(await git('ls-remote', '--tags', '--', repository)).matchAll(/^(\w+)\trefs\/tags\/([^\s^]+)/gm)];
    const tags = new Map(rows.flatMap(([, commit = '', tag = '']) => (isReleaseTag(tag) ? [[tag, commit]] : [])));
    return await use({ tags, open });
  } catch (error) {
    throw error instanceof KplanError ? new KplanError(error.code, withoutCredentials(error.message)) : error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
