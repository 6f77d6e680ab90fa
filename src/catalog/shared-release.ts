import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { z } from 'zod';
import { type ChecksummedFormat, damagedFile, parseChecksummed, reviewableText } from '../model/checksummed.js';
import { groupBy } from '../model/collections.js';
import { KplanError, messageOf } from '../model/errors.js';
import type { FileTree } from '../model/file-tree.js';
import { LIMITS } from '../model/limits.js';
import { decodeText } from '../model/text.js';
import { isRecord } from './extract/tasks.js';
import { compareReleases, placeOfTag } from './refs.js';
import type { Release } from './release.js';
import { isTaggedRelease } from './release-schema.js';
import { SHARED_FOLDER } from './shared-folder.js';
import { shippedEffects, shippedIndex, shippedRelease } from './shipped.js';

// A release in a repository is written as its differences from a shipped tag, one on each line, so that it can be reviewed.
// What its playbook does with each variable is a table of numbers that nobody could review, and lies packed beside it.

const FORMAT: ChecksummedFormat = {
  key: 'release',
  version: 1,
  heading: { kind: 'KplanSharedRelease' },
  remedy: 'Write it again with `kplan catalog sync --save`.',
};

const differencesSchema = z.strictObject({
  base: z.string(),
  effectsSha256: z.string().optional(),
  removed: z.array(z.string()),
  changed: z.record(z.string(), z.unknown()),
});

function filesOf(tag: string): { tables: string; effects: string } {
  return { tables: `${SHARED_FOLDER}/${tag}.json`, effects: `${SHARED_FOLDER}/${tag}.effects.br` };
}

function sha256(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** By `field`, or for a field that is a table by `field/key`. */
function rowsOf(tables: object): Map<string, unknown> {
  return new Map(
    Object.entries(tables).flatMap(([field, value]): [string, unknown][] => {
      const cells = isRecord(value) ? Object.entries(value) : [];
      return cells.length > 0 ? cells.map(([key, cell]) => [`${field}/${key}`, cell]) : [[field, value]];
    }),
  );
}

function fromRows(rows: ReadonlyMap<string, unknown>): object {
  const fields = [...groupBy([...rows], ([name]) => name.split('/')[0]!)];
  return Object.fromEntries(
    fields.map(([field, cells]) => [
      field,
      rows.has(field)
        ? rows.get(field)
        : Object.fromEntries(cells.map(([name, cell]) => [name.slice(field.length + 1), cell])),
    ]),
  );
}

/** The content of each of a release's files, by its path from the repository's root. */
export function sharedFiles({ effects, ...tables }: Release): Map<string, Buffer> {
  const tags = shippedIndex().filter(({ released }) => released);
  const base = (tags.findLast((ref) => compareReleases(ref, tables) < 0) ?? tags[0]!).tag;
  const [old, now] = [rowsOf(shippedRelease(base)), rowsOf(tables)];
  const packed = effects && brotliCompressSync(JSON.stringify(effects));
  const differences: z.infer<typeof differencesSchema> = {
    base,
    effectsSha256: packed && sha256(packed),
    removed: [...old.keys()].filter((name) => !now.has(name)),
    changed: Object.fromEntries([...now].filter(([name, value]) => !isDeepStrictEqual(value, old.get(name)))),
  };
  const names = filesOf(tables.tag);
  const files = new Map<string, Buffer>([[names.tables, Buffer.from(reviewableText(FORMAT, differences))]]);
  return packed ? files.set(names.effects, packed) : files;
}

/** Through a link, a change to some other file could alter a release, and no review would say so. */
function readPlainFile(tree: FileTree, file: string): Buffer {
  if (tree.kind(file) === 'file' && tree.realPath(file) === file) return tree.read(file);
  throw damagedFile(FORMAT, file, 'it is missing, or is a link');
}

function readEffects(tree: FileTree, file: string, digest: string): unknown {
  const packed = readPlainFile(tree, file);
  if (sha256(packed) !== digest) throw damagedFile(FORMAT, file, 'its checksum does not match');
  try {
    return JSON.parse(brotliDecompressSync(packed, { maxOutputLength: LIMITS.fileBytes }).toString());
  } catch (error) {
    throw damagedFile(FORMAT, file, messageOf(error));
  }
}

/** A pin may name a commit, so a file could otherwise give a shipped commit other tables, or another place among the tags. */
function withShippedTables(release: Release, file: string): Release {
  const own = shippedIndex().find(({ commit }) => commit === release.commit);
  if (!own) return release;
  if (own.released || own.line !== release.line)
    throw damagedFile(FORMAT, file, `it gives ${release.tag} the commit of ${own.branch ?? own.tag}`);
  const { tag, rank, released } = release;
  return { ...shippedRelease(own.tag), tag, rank, released, branch: undefined, effects: shippedEffects(own.tag) };
}

/** Anyone who can open a pull request can write these files, so all of them is checked. */
export function readSharedRelease(tree: FileTree, tag: string): Release {
  const { tables: file, effects: effectsFile } = filesOf(tag);
  const { data } = differencesSchema.safeParse(
    parseChecksummed(FORMAT, file, decodeText(readPlainFile(tree, file), file)),
  );
  if (!data) throw damagedFile(FORMAT, file, 'it does not hold a release');
  if (!shippedIndex().some((ref) => ref.released && ref.tag === data.base))
    throw new KplanError(
      'newer-format',
      `${file} was written by a newer kplan, which ships another release. Upgrade kplan.`,
    );
  const rows = new Map([...rowsOf(shippedRelease(data.base)), ...Object.entries(data.changed)]);
  for (const name of data.removed) rows.delete(name);
  const effects = data.effectsSha256 === undefined ? undefined : readEffects(tree, effectsFile, data.effectsSha256);
  const release = { ...fromRows(rows), effects };
  const { line, rank } = placeOfTag(tag);
  if (
    !isTaggedRelease(release) ||
    release.tag !== tag ||
    release.line !== line ||
    release.rank !== rank ||
    release.branch !== undefined
  )
    throw damagedFile(FORMAT, file, `it does not hold ${tag}`);
  return withShippedTables(release, file);
}
