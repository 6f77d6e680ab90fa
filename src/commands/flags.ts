import { Flags, type Interfaces } from '@oclif/core';
import { KplanError } from '../model/errors.js';

export const jsonFlag = { json: Flags.boolean({ description: 'Print the result as JSON.' }) };

/** `--format` and `--json`. The first format is the default. */
export function formatFlags(
  ...formats: [string, ...string[]]
): typeof jsonFlag & { format: Interfaces.OptionFlag<string | undefined> } {
  return { ...jsonFlag, format: Flags.string({ options: formats, description: `Defaults to ${formats[0]}.` }) };
}

/** Undefined for the command's default. */
export function chosenFormat({ json, format }: { json?: boolean; format?: string }): string | undefined {
  if (json && format !== undefined && format !== 'json') {
    throw new KplanError('usage', `--json and --format ${format} ask for different things. Pass one of them.`);
  }
  return json ? 'json' : format;
}

const repeatable = { multiple: true, multipleNonGreedy: true } as const;

export const kubesprayFlag = {
  kubespray: Flags.string({ helpValue: 'DIR', description: 'A Kubespray checkout, for releases that kplan lacks.' }),
};

export const clusterFlags = {
  ...kubesprayFlag,
  inventory: Flags.string({ ...repeatable, char: 'i', helpValue: 'PATH', description: 'A hosts file or its folder.' }),
  cluster: Flags.string({ helpValue: 'NAME', description: 'The cluster, where there are several.' }),
  'extra-vars': Flags.string({ ...repeatable, char: 'e', helpValue: 'VARS', description: 'k=v, JSON or @file.' }),
  'vault-password-file': Flags.string({ ...repeatable, helpValue: 'FILE', description: 'Decrypts vaulted values.' }),
  'run-ansible-inventory': Flags.boolean({
    description: 'Read the hosts with ansible-inventory, which runs inventory scripts and plugins.',
  }),
  facts: Flags.string({
    helpValue: 'DIR',
    description: "The nodes' facts: a jsonfile cache, or ansible -m setup --tree.",
  }),
  snapshot: Flags.string({
    multiple: true,
    helpValue: 'FILE',
    description: 'The cluster, as a snapshot or `kubectl get -o json` output shows it; - for stdin.',
  }),
  arch: Flags.string({ ...repeatable, helpValue: 'ARCH', description: 'amd64, arm64, arm or ppc64le.' }),
};

export const startFlags = {
  'from-tag': Flags.string({ helpValue: 'TAG', description: 'The Kubespray release that the cluster last ran.' }),
  from: Flags.string({ helpValue: 'VERSION', description: 'The Kubernetes version that the cluster runs.' }),
};

const targetFlags = {
  'to-tag': Flags.string({ helpValue: 'TAG', description: 'The Kubespray tag or line to reach.' }),
  to: Flags.string({ helpValue: 'VERSION', description: 'The Kubernetes version or minor to reach.' }),
  unpin: Flags.string({
    ...repeatable,
    helpValue: 'VARIABLE',
    description: "Take a pinned component to the release's version, in safe steps.",
  }),
  patch: Flags.boolean({ exclusive: ['to-tag', 'to'], description: 'Stay in this line and this Kubernetes minor.' }),
};

export const findingFlags = {
  ignore: Flags.string({ ...repeatable, helpValue: 'CODE', description: 'Waive a finding, this once.' }),
  verbose: Flags.boolean({ char: 'v', description: 'Show info findings too.' }),
};

export const historyFlags = {
  at: Flags.string({ helpValue: 'TIME', description: 'When the run ended. Defaults to now.' }),
  note: Flags.string({ helpValue: 'TEXT', description: 'Kept with the run, such as a ticket.' }),
  duration: Flags.string({
    helpValue: 'LENGTH',
    env: 'KPLAN_RUN_DURATION',
    description: 'How long the run took, such as 45m.',
  }),
  log: Flags.string({
    exclusive: ['duration'],
    helpValue: 'FILE',
    description: "Take the duration from the playbook's log; - for stdin.",
  }),
};

export const planFlags = { ...clusterFlags, ...startFlags, ...targetFlags, ...findingFlags };

export type PlanFlags = Partial<Interfaces.InferredFlags<typeof planFlags>>;
