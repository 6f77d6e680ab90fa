import { z } from 'zod';
import type { Json } from '../ansible/value.js';
import { ARCHITECTURES } from '../model/state.js';

// What reaches a command, a path or a requirement has a fixed shape, because a release may be imported from a file.

const version = z.string().regex(/^\d[\w.+-]{0,40}$/);
const name = z.string().max(200);
const names = z.array(name);
const texts = z.array(z.string());
const architecture = z.enum(ARCHITECTURES);
const byName = <Item extends z.ZodType>(item: Item): z.ZodRecord<z.ZodString, Item> => z.record(z.string(), item);

/** Enough to find and order a release without loading it. */
export const releaseRefSchema = z.object({
  /** `v2.28.1`, `master`, or for a commit between tags its first 12 digits. */
  tag: name,
  /** `2.28`. */
  line: z.string().regex(/^\d+\.\d+$/),
  /** Orders the releases of a line: a tag's patch number, a fraction more for a commit after it, below 0 before the first. */
  rank: z.number(),
  released: z.boolean(),
  /** Such as `release-2.30`, where it was that branch's head. */
  branch: name.optional(),
  commit: z.string().regex(/^[\da-f]{40,64}$/),
  date: z.iso.datetime({ offset: true }),
});

/** A release as the index lists it. */
export const indexEntrySchema = releaseRefSchema.extend({
  defaultKubeVersion: version,
  /** Of its roles' defaults and vars, to know a copy that has no git history. */
  fingerprint: name,
});

/** A variable is one of some values, none of them, or true. */
const clause = z.union([
  z.object({ variable: name, oneOf: texts }),
  z.object({ variable: name, noneOf: texts }),
  z.object({ variable: name, isTrue: z.boolean() }),
]);

/** What the upgrade playbook does with its variables. */
const effects = z.object({
  /** A play, a role, a block or a task. It runs only where the one around it does, which comes earlier in the list. */
  scopes: z.array(
    z.object({
      within: z.int().min(0).optional(),
      /** Ansible's patterns, all of which a host matches. */
      hosts: names.optional(),
      /** One clause of each list holds. */
      when: z.array(z.array(clause)).optional(),
      /** What its other conditions read. */
      reads: names.optional(),
    }),
  ),
  /** A `task` changes a node in some other way, and a `check` changes nothing. */
  steps: z.array(
    z.object({
      scope: z.int().min(0),
      kind: z.enum(['file', 'manifest', 'download', 'task', 'check']),
      /** A file's path, where `{name}` is a variable and `*` is not known; or the name of a manifest or a download. */
      target: z.string().max(400).optional(),
      restarts: names.optional(),
      reads: names,
    }),
  ),
  /** What goes into each variable that a task sets or loads. */
  facts: byName(names),
  /** What one host reads of another. */
  readAcrossHosts: names,
  /** A digest of each default that is no literal, by which a copy of it is known. */
  defaultDigests: byName(name),
  /** Defaults that some reader does not see, so that a line which repeats one still counts. */
  hiddenDefaults: names,
});

/** What a release asserts about an inventory. */
const requirement = z.object({
  variable: name,
  /** Empty where the variable must not be defined at all. */
  allowed: texts,
  when: z.array(clause),
  /** Asserted for this group alone. */
  group: name.optional(),
});

/** The tables of one Kubespray tag or commit. No version here has a leading `v`. */
export const releaseSchema = indexEntrySchema.extend({
  /** For a commit between tags, or a tag that kplan does not ship: the commits after the last shipped tag, by their first 9 digits. */
  commitsSinceTag: names.optional(),
  /** For a release that kplan does not ship: what it shows of the bugs that have no known fix, by their codes. */
  openBugs: z.object({ fixed: names, standing: names }).optional(),
  minKubeVersion: version,
  /** Whether `kube_version` is spelled with a leading `v`. */
  leadingV: z.boolean(),
  /** The version variables whose own value this release spells with a leading `v`. */
  leadingVVariables: names,
  /** Accepted versions, oldest first. */
  kubeVersions: z.record(architecture, z.array(version)),
  /** By architecture and Kubernetes minor, the other downloads that would fail. */
  downloadProblems: z.partialRecord(architecture, byName(names)),
  /** Each `*_download_url` at the default versions, on amd64. A release that an older kplan synced has none. */
  downloadUrls: byName(z.string()).optional(),
  /** The minors at or above the minimum whose look-ups resolve, whether or not they have checksums. */
  kubeMinors: z.array(version),
  /** The tables that must list a Kubernetes version, such as `kubeadm_checksums`. */
  kubeChecksumTables: names,
  ansible: z.object({
    min: version,
    below: version.optional(),
    requirements: z.array(z.string().regex(/^\w[\w.<>=!~, -]*$/)),
    /** The controller's range, both ends included, such as `3.10-3.12`. */
    python: name.optional(),
  }),
  /** By version variable, such as `calico_version`. */
  floors: byName(name),
  /** How the playbook adds groups: not at all, by mapping old names, or also by deriving `k8s_cluster`. */
  grouping: z.enum(['none', 'mapped', 'derived']),
  playbooks: z.object({
    upgrade: name,
    facts: z
      .string()
      .regex(/^\w[\w/-]*\.yml$/)
      .optional(),
  }),
  /** Role defaults and vars that are literals, spelled as the release spells them. */
  defaults: byName(z.json() as z.ZodType<Json>),
  /** Role `vars/`, which outrank the inventory. */
  roleVars: names,
  /** The other role defaults and vars (templates, checksums, long texts), with the variables that each reads. */
  templatedDefaults: byName(names),
  /** Those to which two roles give different defaults, each for its own tasks. */
  disputedDefaults: names.optional(),
  /** Declared by a role, and read by none. */
  unreadDefaults: names,
  /** Read by a role, and declared by none. */
  undeclaredReads: names,
  /** Every version variable that could be evaluated. A step holds from its Kubernetes version on; null is not known. */
  versions: byName(z.union([name, z.array(z.tuple([version, name.nullable()]))])),
  /** A download looks `variable` up in `table`. `via` holds the checksum found, and an inventory may set that instead. */
  checksumNeeds: z.array(z.object({ variable: name, table: name, via: name.optional() })),
  /** By table and architecture (`any` where it has none), the component versions with a checksum, oldest first. */
  checksums: byName(z.partialRecord(z.enum([...ARCHITECTURES, 'any']), names)),
  requirements: z.array(requirement),
  /** Read it through the catalog: a shipped release keeps it apart, and one that an older kplan synced has none. */
  effects: effects.optional(),
});

const taggedRelease = releaseSchema.extend({
  tag: z.string().regex(/^v\d{1,3}\.\d{1,3}\.\d{1,3}$/),
  released: z.literal(true),
});

export function isTaggedRelease(value: unknown): value is z.infer<typeof releaseSchema> {
  return taggedRelease.safeParse(value).success;
}
