import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Document, type Node } from 'yaml';
import type { core } from 'zod/mini';
import { KplanError } from '../../model/errors.js';
import { parseWithinLimits } from '../../model/parse-yaml.js';
import { refuseConflictMarkers } from '../../model/text.js';
import { configSchema, type WrittenConfig } from './schema.js';

export type KeyPath = readonly PropertyKey[];

const VERSION = 1;
const MOST_MISTAKES = 10;

/** Of a union's failures, that of the form which the user was writing. */
function explain(issue: core.$ZodIssue, above: KeyPath = []): { path: KeyPath; message: string }[] {
  const path = [...above, ...issue.path];
  if (issue.code === 'unrecognized_keys') return [{ path: [...path, issue.keys[0] ?? ''], message: issue.message }];
  if (issue.code !== 'invalid_union') return [{ path, message: issue.message }];
  const isOtherForm = (each: core.$ZodIssue): boolean =>
    each.path.length === 0 &&
    (each.code === 'invalid_type' || (each.code === 'invalid_union' && each.errors.flat().every(isOtherForm)));
  const meant = issue.errors.find((issues) => !issues.some(isOtherForm));
  if (meant) return meant.flatMap((each) => explain(each, path));
  const [last] = issue.errors.at(-1) ?? [];
  return last && issue.message === 'Invalid input' ? explain(last, path) : [{ path, message: issue.message }];
}

/** A key with nothing after it says nothing. */
function withoutEmptyKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyKeys);
  if (value === null || typeof value !== 'object') return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null && item !== '' && item !== '~');
  return Object.fromEntries(filled.map(([key, item]) => [key, withoutEmptyKeys(item)]));
}

/** kplan.yaml's text, which knows the line of every key. */
export class ConfigDocument {
  readonly file: string;
  readonly text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(text: string, file: string) {
    refuseConflictMarkers(text, file);
    this.file = file;
    this.text = text;
    this.#document = parseWithinLimits(text, file, {
      schema: 'failsafe',
      merge: true,
      prettyErrors: false,
      lineCounter: this.#lines,
    });
    const [error] = this.#document.errors;
    if (error) {
      const cause = error.code === 'DUPLICATE_KEY' ? 'it has a duplicate key' : error.message.split(/:| "/)[0];
      throw new KplanError(
        'invalid-config',
        `${file}:${this.lineAt(error.pos[0])} is not valid YAML: ${cause}. Fix it.`,
        file,
      );
    }
  }

  validate(): WrittenConfig {
    const written = this.#toPlain() as { version?: unknown };
    if (Number(written.version) > VERSION) {
      const cause = `${this.file} has format version ${Number(written.version)}, and this kplan reads version ${VERSION}.`;
      throw new KplanError('newer-format', `${cause} Upgrade kplan.`);
    }
    const result = configSchema.safeParse(written);
    if (result.success) return result.data;
    const mistakes = result.error.issues.flatMap((issue) => explain(issue));
    const lines = mistakes.slice(0, MOST_MISTAKES).map(({ path, message }) => {
      const isMissing =
        path.reduce<unknown>((at, key) => (at as Record<PropertyKey, unknown>)?.[key], written) === undefined;
      return this.mistake(path, isMissing ? 'is missing. Add it.' : message).message;
    });
    throw new KplanError('invalid-config', lines.join('\n'), this.file);
  }

  /** An entry of `clusters` as it is written, with every scalar as text. */
  writtenCluster(at: number): Record<string, unknown> {
    return (this.#toPlain() as { clusters?: Record<string, unknown>[] }).clusters?.[at] ?? {};
  }

  mistake(path: KeyPath, message: string): KplanError {
    const key = path.findLast((each) => typeof each === 'string') ?? 'the file';
    return new KplanError('invalid-config', `${this.file}:${this.lineOf(path)}: ${key} ${message}`, this.file);
  }

  lineAt(offset: number): number {
    return this.#lines.linePos(offset).line;
  }

  /** The line of a key, or of the nearest thing above it that is written. */
  lineOf(path: KeyPath): number {
    const found = this.#find(path);
    if (found) return this.lineAt((found.key ?? found.node).range?.[0] ?? 0);
    return path.length === 0 ? 1 : this.lineOf(path.slice(0, -1));
  }

  /** Through aliases and merge keys. */
  nodeAt(path: KeyPath): Node | undefined {
    return this.#find(path)?.node;
  }

  #find(path: KeyPath): { key?: Node; node: Node } | undefined {
    let found: { key?: Node; node: Node } | undefined = this.#resolve(this.#document.contents);
    for (const step of path) found = found && this.#child(found.node, step);
    return found;
  }

  #child(node: Node, step: PropertyKey): { key?: Node; node: Node } | undefined {
    if (isSeq(node)) return this.#resolve(node.items[Number(step)]);
    if (!isMap(node)) return undefined;
    const named = (name: PropertyKey): (typeof node.items)[number] | undefined =>
      node.items.find(({ key }) => isScalar(key) && key.source === name);
    const pair = named(step);
    if (pair) return { key: pair.key as Node, node: this.#resolve(pair.value)?.node ?? (pair.key as Node) };
    const merged = this.#resolve(named('<<')?.value)?.node;
    const sources = isSeq(merged) ? merged.items.map((item) => this.#resolve(item)?.node) : [merged];
    return sources.map((source) => source && this.#child(source, step)).find((each) => each !== undefined);
  }

  #resolve(value: unknown): { node: Node } | undefined {
    const node = isAlias(value) ? value.resolve(this.#document) : value;
    return isNode(node) ? { node } : undefined;
  }

  #toPlain(): unknown {
    try {
      return withoutEmptyKeys(this.#document.toJS({ maxAliasCount: 20_000 }) || {});
    } catch (error) {
      if (!(error instanceof ReferenceError || error instanceof RangeError)) throw error;
      throw new KplanError(
        'invalid-config',
        `${this.file} has aliases that cannot be resolved, or too many. Write the values out.`,
        this.file,
      );
    }
  }
}
