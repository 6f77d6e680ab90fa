import { posix } from 'node:path';
import { groupBy } from './collections.js';
import type { FileTree } from './file-tree.js';
import { applySplices, CannotEdit, orderSplices, type Splice } from './splice.js';
import { decodeText, encodeLike, lineAt } from './text.js';

const LARGE_FILE_BYTES = 50_000;

export interface EditedFile {
  text: string;
  readonly bytes: Buffer;
  /** What the edits were worked out from. */
  original: Buffer;
  isNew: boolean;
  /** Each round of splices, with the lines that it added or removed. */
  history: { splices: Splice[]; shifts: LineShift[] }[];
}

interface LineShift {
  first: number;
  added: number;
  removed: number;
}

/** Encoded only when it is read: a plan moves a pin in a fleet's large kplan.yaml, and never reads that again. */
function editedFile(text: string, original: Buffer, history: EditedFile['history'], isNew: boolean): EditedFile {
  let bytes: Buffer | undefined;
  return {
    text,
    history,
    original,
    isNew,
    get bytes() {
      return (bytes ??= encodeLike(text, original));
    },
  };
}

function lineShifts(text: string, splices: readonly Splice[]): LineShift[] {
  return splices.flatMap(({ start, end, text: replacement }) => {
    const added = replacement.split('\n').length - 1;
    const removed = text.slice(start, end).split('\n').length - 1;
    const startsLine = start === 0 || text[start - 1] === '\n';
    return added === removed ? [] : { first: lineAt(text, start) + (startsLine ? 0 : 1), added, removed };
  });
}

/**
 * A file tree with edits laid over it in memory. A file's real path stays what it is on disk, also after a move, so
 * that every place that kplan names can be opened today.
 */
export class Overlay implements FileTree {
  readonly base: FileTree;
  /** By real path. */
  readonly files: ReadonlyMap<string, EditedFile>;
  /** From the old name of a file, folder or link to its new one in the same folder. */
  readonly moves: ReadonlyMap<string, string>;
  readonly layout: object;
  #newFiles?: string[];

  constructor(
    base: FileTree,
    files: Overlay['files'] = new Map(),
    moves: Overlay['moves'] = new Map(),
    layout: object = {},
  ) {
    this.base = base;
    this.files = files;
    this.moves = moves;
    this.layout = layout;
  }

  withSplices(file: string, splices: readonly Splice[]): Overlay {
    return this.withAll(splices.map((splice) => ({ ...splice, file })));
  }

  /** In one step, because each new overlay copies the list of files. */
  withAll(splices: readonly (Splice & { file: string })[]): Overlay {
    const files = new Map(this.files);
    for (const [file, own] of groupBy(splices, (splice) => splice.file)) files.set(file, this.#spliced(file, own));
    const addsFile = splices.some(({ file }) => files.get(file)?.isNew && !this.files.has(file));
    return new Overlay(this.base, files, this.moves, addsFile ? {} : this.layout);
  }

  #spliced(file: string, splices: readonly Splice[]): EditedFile {
    const original = this.files.get(file)?.original ?? this.#original(file);
    const text = this.files.get(file)?.text ?? this.#decode(original, file);
    const earlier = this.files.get(file)?.history;
    if (!earlier && text.includes('\uFFFD') && !encodeLike(text, original).equals(original)) {
      throw new CannotEdit(`${file} is not valid UTF-8, so saving it would change other characters`);
    }
    const ordered = orderSplices(splices);
    const history = [...(earlier ?? []), { splices: ordered, shifts: lineShifts(text, ordered) }];
    return editedFile(applySplices(text, splices), original, history, this.base.kind(file) === 'missing');
  }

  withMove(path: string, name: string): Overlay {
    const folder = this.realPath(posix.dirname(path));
    const moves = new Map(this.moves).set(posix.join(folder, posix.basename(path)), posix.join(folder, name));
    return new Overlay(this.base, this.files, moves);
  }

  /** By real path; empty for a file that is yet to be made. */
  text(file: string): string {
    return this.files.get(file)?.text ?? this.#decode(this.#original(file), file);
  }

  /** Every cluster of a fleet moves its pin in the same large kplan.yaml. */
  #decode(bytes: Buffer, file: string): string {
    const decode = (): string => decodeText(bytes, file);
    return bytes.length >= LARGE_FILE_BYTES && this.base.cache ? this.base.cache.get(bytes, 'text', decode) : decode();
  }

  #original(file: string): Buffer {
    return this.base.kind(file) === 'file' ? this.base.read(file) : Buffer.alloc(0);
  }

  /** The line on disk that a line of the edited file stands for; undefined for one that an edit added. */
  lineOnDisk(file: string, line: number): number | undefined {
    let current = line;
    for (const { shifts } of this.files.get(file)?.history.toReversed() ?? []) {
      for (const { first, added, removed } of shifts) {
        if (current >= first + added) current += removed - added;
        else if (current >= first) return undefined;
      }
    }
    return current;
  }

  locate(path: string): string {
    return this.base.locate(path);
  }

  realPath(path: string): string {
    return this.#resolve(path) ?? path;
  }

  kind(path: string): 'file' | 'directory' | 'missing' {
    const real = this.#resolve(path);
    if (real === undefined) return 'missing';
    if (this.files.has(real)) return 'file';
    const kind = this.base.kind(real);
    return kind === 'missing' && this.#addedIn(real).length > 0 ? 'directory' : kind;
  }

  list(folder: string): string[] {
    const real = this.realPath(folder);
    const names = [...(this.base.kind(real) === 'directory' ? this.base.list(real) : []), ...this.#addedIn(real)];
    const renamed =
      this.moves.size === 0
        ? names
        : names.map((name) => posix.basename(this.moves.get(posix.join(real, name)) ?? name));
    return [...new Set(renamed)].sort();
  }

  read(path: string): Buffer {
    const real = this.realPath(path);
    return this.files.get(real)?.bytes ?? this.base.read(this.moves.size === 0 ? path : real);
  }

  isExecutable(path: string): boolean {
    return this.base.isExecutable(this.realPath(path));
  }

  #addedIn(folder: string): string[] {
    const prefix = folder === '.' ? '' : `${folder}/`;
    this.#newFiles ??= [...this.files.keys()].filter((file) => this.files.get(file)?.isNew);
    const added = this.#newFiles.filter((file) => file.startsWith(prefix));
    return added.map((file) => file.slice(prefix.length).split('/')[0] ?? '').filter((name) => !/^\.{0,2}$/.test(name));
  }

  /** Undefined for a name that was moved away. */
  #resolve(path: string): string | undefined {
    const folder = posix.dirname(path);
    if (this.moves.size === 0 || folder === path) return this.base.realPath(path);
    const realFolder = this.#resolve(folder);
    if (realFolder === undefined) return undefined;
    const entry = posix.join(realFolder, posix.basename(path));
    if (this.moves.has(entry)) return undefined;
    return this.base.realPath([...this.moves].find(([, to]) => to === entry)?.[0] ?? entry);
  }
}
