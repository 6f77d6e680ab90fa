import { Flags, type Interfaces } from '@oclif/core';
import { planFlags } from '../flags.js';

/** For the commands that ask a cluster. */
export const askingFlags = {
  ...planFlags,
  kubeconfig: Flags.string({ helpValue: 'FILE', description: 'Passed to kubectl.' }),
  context: Flags.string({ helpValue: 'NAME', description: "Passed to kubectl, in place of kplan.yaml's." }),
  timeout: Flags.integer({ min: 1, max: 86_400, default: 60, helpValue: 'SECONDS', description: 'For each request.' }),
  snapshot: Flags.string({
    multiple: true,
    helpValue: 'FILE',
    description: 'Read a snapshot or `kubectl get -o json` output in place of the cluster; - for stdin.',
  }),
};

export type AskingFlags = Interfaces.InferredFlags<typeof askingFlags>;
