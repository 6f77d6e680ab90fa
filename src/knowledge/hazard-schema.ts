import { z } from 'zod';
import type { Json } from '../ansible/value.js';
import type { AnyCode } from '../findings/codes.js';
import { ARCHITECTURES } from '../model/state.js';

// The shape of data/hazards. Commands import only its types; a test holds the data against it.

/** The name of one of Kubespray's variables. */
const variable = z.string();
const tag = z.string().regex(/^v\d+\.\d+\.\d+$/);
const commit = z.string().regex(/^[\da-f]{9}$/);
const sentence = z.string().regex(/^(?:(?!\{(?!tag|variable|change)\w+\}).)+\.$/);
const json = z.json() as z.ZodType<Json>;
const yes = z.literal(true).optional();

const variableTest = z.strictObject({
  /** May be several names or hold `*`, and then one of them has to pass. */
  var: z.union([variable, z.array(variable)]),
  /** Look at the cluster as it runs before this run. */
  before: yes,
  /** Test this key of the map instead. */
  key: z.string().optional(),
  /** The inventory sets it, to other than its default, and this run's release is the first not to read it. */
  ignored: yes,
  /** The inventory's template for it mentions this variable. */
  reads: variable.optional(),
  /** The inventory's template for it calls one of these filters by its short name. */
  filters: z.array(z.string()).optional(),
  /** Whether the inventory sets it. */
  set: z.boolean().optional(),
  true: z.boolean().optional(),
  is: z.array(z.string()).optional(),
  isNot: z.array(z.string()).optional(),
  /** A regular expression that is looked for in the value, as Python prints it. */
  matches: z.string().optional(),
  type: z.enum(['list', 'map', 'text']).optional(),
  empty: z.boolean().optional(),
  atLeast: z.string().optional(),
  below: z.string().optional(),
  /** Its value is not that of the first of these which the host sets. */
  differsFrom: z.array(variable).optional(),
  /** The inventory gives it another value than the cluster last ran with; for `kube_version`, another minor. */
  changes: yes,
});

const simpleCondition = z.union([
  variableTest,
  /** The hosts in a group; with `first` only its first host; with `moreThan` every host if the group is that large. */
  z.strictObject({ group: z.string(), first: yes, moreThan: z.int().optional() }),
  /** The hosts file does not fill this group, so Kubespray does, from the hosts that the command reaches. */
  z.strictObject({ derived: z.string() }),
  /** A regular expression that is looked for in the arguments of each of the run's playbook commands. */
  z.strictObject({ args: z.string() }),
  /** The release needs this version of ansible-core, or a later one. */
  z.strictObject({ ansibleFrom: z.string() }),
  /** A runbook takes this step before the playbook. */
  z.strictObject({ after: z.enum(['facts', 'groups']) }),
]);

export type VariableTest = z.infer<typeof variableTest>;
export type Condition =
  z.infer<typeof simpleCondition> | { any: Condition[] } | { all: Condition[] } | { not: Condition };

const condition: z.ZodType<Condition> = z.lazy(() =>
  z.union([
    simpleCondition,
    z.strictObject({ any: z.array(condition) }),
    z.strictObject({ all: z.array(condition) }),
    z.strictObject({ not: condition }),
  ]),
);

const fixRule = z.union([
  /** Where it is unset: the default before this run, or `value`, or the value of the variable `from`. */
  z.strictObject({ keep: variable, value: json.optional(), from: variable.optional() }),
  z.strictObject({ set: variable, value: json }),
  z.strictObject({ remove: z.array(variable) }),
  /** With `group`, the variable also moves into that group's variables. */
  z.strictObject({ rename: variable, to: variable, group: z.string().optional() }),
  /** In every template of the inventory. */
  z.strictObject({ substitute: variable, with: variable }),
  /** In every template of the inventory, these filters get their collection's name. */
  z.strictObject({ qualify: z.array(z.string()), collection: z.string() }),
  z.strictObject({ translate: variable, values: z.record(z.string(), json) }),
  z.strictObject({
    reshape: z.enum([
      'calico-encapsulation',
      'containerd-mirrors',
      'containerd-runtimes',
      'metallb-layer2',
      'split-admission-plugins',
      'split-kubelet-flags',
      'kubelet-node-variables',
    ]),
  }),
]);

/** What a hazard needs of a node, which no inventory shows. */
const nodeCondition = z.strictObject({
  /** Which nodes, as the list of things to check names them. */
  check: z.string(),
  /** A regular expression for the name and release of their operating system. */
  system: z.string().optional(),
  architecture: z.enum(ARCHITECTURES).optional(),
  /** All must hold of a node. `--nodes` finds them: see `sign` in data/runbook/probe.sh, and inventory/nodes.ts. */
  signs: z.array(z.string()).optional(),
  kernelBelow: z.string().optional(),
  /** What is named here is all that it takes. */
  settles: yes,
});

export const hazardSchema = z.strictObject({
  /** Entries that share a code are forms of one hazard. */
  code: z.string().regex(/^[a-z][a-z\d-]+$/) as z.ZodType<AnyCode>,
  severity: z.enum(['blocker', 'warning', 'info', 'not checked']),
  /**
   * `crossing`: the run that first reaches `since`. `always`: every run from then on. `bug`: the same, and a plan goes around
   * a blocker if it can. `broken`: no plan leads there.
   */
  fires: z.enum(['crossing', 'always', 'bug', 'broken']),
  since: tag,
  /** Tags of older lines from which it holds too. */
  backports: z.array(tag).optional(),
  /** The first tag for which it no longer holds. */
  until: tag.optional(),
  /** By line, where a fix came to a line that had the bug: its first tag with the fix, else the commit. */
  fixedIn: z.record(z.string(), z.union([tag, commit])).optional(),
  /** The commits from which the tags above follow, with their backports. */
  introducedBy: z.array(commit).optional(),
  fixedBy: z.array(commit).optional(),
  /** Whose variables count: a group, or `cluster` for nodes and etcd members. Defaults to the nodes. */
  hosts: z.enum(['cluster', 'etcd', 'kube_control_plane', 'kube_node']).optional(),
  /** All must hold. The last variable that is set, or tested for being unset, gives the finding its place. */
  when: z.array(condition),
  onNodes: nodeCondition.optional(),
  /** In place of `onNodes`, where most nodes are so: it is a finding until `--nodes` shows that none has these signs. */
  onlyWithSigns: z.array(z.string()).optional(),
  /** `{variable}`, `{tag}` and, after a `changes` test, `{change}` are filled in. */
  message: sentence,
  remedy: sentence.optional(),
  fix: z.array(fixRule).optional(),
  /**
   * Settings that avoid a bug. They are written where the inventory lacks them, and removed once it is fixed.
   * `{computed}` stands for a value from `run/fixes/workarounds.ts`.
   */
  workaround: z.record(variable, json).optional(),
  beforeMinor: yes,
  oneTimeArgs: z.array(z.string()).optional(),
  /** Skipping this Ansible tag avoids the harm, so every command that kplan gives for the run skips it. */
  skipTag: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  /** Variables about which the derived checks need say nothing more. */
  covers: z.array(variable).optional(),
  /** `TAG:path` in Kubespray, a commit, the `#number` of an issue or a pull request, or an https address. */
  evidence: z.array(z.string().regex(/^(?:#\d+|[\da-f]{9,40}|(?:v[\d.]+|master):\S+|https:\/\/\S+)$/)).min(1),
});

export type FixRule = z.infer<typeof fixRule>;
export type Reshape = Extract<FixRule, { reshape: string }>['reshape'];
export type NodeCondition = z.infer<typeof nodeCondition>;
export type Hazard = z.infer<typeof hazardSchema>;
