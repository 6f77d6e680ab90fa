import type { z } from 'zod';
import type { Json } from '../ansible/value.js';
import type { State } from '../model/state.js';
import type { indexEntrySchema, releaseRefSchema, releaseSchema } from './release-schema.js';

export type ReleaseRef = z.infer<typeof releaseRefSchema>;
export type IndexEntry = z.infer<typeof indexEntrySchema>;
export type Release = z.infer<typeof releaseSchema>;
export type VersionStep = Exclude<Release['versions'][string], string>[number];
export type ChecksumNeed = Release['checksumNeeds'][number];
export type Requirement = Release['requirements'][number];
export type Clause = Requirement['when'][number];

export type Effects = NonNullable<Release['effects']>;
export type Scope = Effects['scopes'][number];
export type EffectStep = Effects['steps'][number];

export interface Catalog {
  /** Oldest first. */
  readonly refs: readonly ReleaseRef[];
  /** The day of the newest commit that it holds, as YYYY-MM-DD. */
  readonly date: string;
  /** A tag (with or without `v`), a line (its newest released tag), `master`, a release branch or a commit. */
  find(ref: string): ReleaseRef | undefined;
  /** Like `find`, but loads the release, and throws a `KplanError` that says what to do about an unknown one. */
  load(ref: string): Release;
  effectsOf(release: Release): Effects | undefined;
  /** Whether kplan comes with this commit, so that its hazards were written with that source at hand. */
  ships(release: ReleaseRef): boolean;
  /** A release that upstream has made, and whose source kplan's own catalog lacks. */
  readonly announced: { tag: string; date: string; ansibleCore: string } | undefined;
}

export interface OpenCatalog extends Catalog {
  readonly refs: readonly IndexEntry[];
  /** Reads a tag or commit from a local git directory and makes it known. A known commit comes back as its tag. */
  readFrom(repository: string, ref: string): Promise<Release>;
  /** Makes known a tag from the repository's own catalog. It outranks the data folder's, and never a shipped one. */
  addShared(release: Release): void;
  /** Makes known a commit that an earlier call has read, if one has. */
  readKept(commit: string): Release | undefined;
  /** A copy with no git history: the tag whose tables it has, else an unreleased release. */
  readFolder(folder: string): Promise<Release>;
  /** Makes known the tags of a checkout that the catalog lacks, and its `HEAD`. */
  addCheckout(dir: string): Promise<void>;
}

/** A state with its release loaded. The planning rules also look at these two components, where they are known. */
export interface LoadedState extends State {
  release: Release;
  etcd?: string;
  calico?: string;
}

export function literalDefault(release: Release, variable: string): Json | undefined {
  return Object.hasOwn(release.defaults, variable) ? release.defaults[variable] : undefined;
}

/** Whether a role's defaults or vars name it. */
export function isDeclared(release: Release, variable: string): boolean {
  return Object.hasOwn(release.defaults, variable) || Object.hasOwn(release.templatedDefaults, variable);
}

/** Whether a task or a template reads it, itself or through other defaults. */
export function isRead(release: Release, variable: string): boolean {
  return isDeclared(release, variable)
    ? !release.unreadDefaults.includes(variable)
    : release.undeclaredReads.includes(variable);
}

/** What a variable's default reads, at any depth, not looking behind those that `follow` refuses. */
export function variablesBehind(
  { templatedDefaults }: Pick<Release, 'templatedDefaults'>,
  variable: string,
  follow: (name: string) => boolean = () => true,
): string[] {
  const found = new Set([variable]);
  for (const name of found) {
    const reads = Object.hasOwn(templatedDefaults, name) ? templatedDefaults[name] : undefined;
    for (const read of reads ?? []) if (follow(read)) found.add(read);
  }
  return [...found].slice(1);
}
