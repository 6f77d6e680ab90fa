import { Flags, type Interfaces } from '@oclif/core';
import { KplanError } from '../../model/errors.js';
import { planFlags } from '../flags.js';

// An unset shell variable would otherwise send kubectl to whichever cluster is current.
const filled = Flags.custom({
  parse: async (value, _, { name }) => {
    if (value === '') throw new KplanError('usage', `--${name} is empty. Give it a value, or leave it out.`);
    return value;
  },
});

export const connectionFlags = {
  kubeconfig: filled({ exclusive: ['snapshot'], helpValue: 'FILE', description: 'Passed to kubectl.' }),
  context: filled({
    exclusive: ['snapshot'],
    helpValue: 'NAME',
    description: "Passed to kubectl, in place of kplan.yaml's.",
  }),
};

/** For the commands that ask a cluster. */
export const askingFlags = {
  ...planFlags,
  ...connectionFlags,
  timeout: Flags.integer({ min: 1, max: 86_400, default: 60, helpValue: 'SECONDS', description: 'For each request.' }),
};

export type AskingFlags = Interfaces.InferredFlags<typeof askingFlags>;

export const nodesFlag = {
  nodes: Flags.boolean({
    description: 'Also ask the hosts, read-only, through your Ansible. It gets what follows --.',
  }),
};

/** kplan's own arguments, and those for Ansible. */
export function splitArguments(argv: readonly string[]): [own: string[], ansibleArgs: string[]] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return [argv.slice(0, end), argv.slice(end + 1)];
}
