import { Command, Flags } from '@oclif/core';
import { chosenFormat, formatFlags, historyFlags } from '../flags.js';
import { answerAsGate } from '../output.js';
import { askingFlags, nodesFlag, splitArguments } from './flags.js';

export class Verify extends Command {
  static override summary = 'Ask a cluster whether a run did what the plan said.';
  static override description =
    'Checks the pending run; with none, the present state, or the one that --to-tag and --to name. Exits 1 on a blocker, and 2 when too little could be read.';
  static override examples = [
    {
      description: 'After the playbook, and note it in the record',
      command: 'kplan verify --cluster prod --before before.json --record',
    },
    { description: 'With no inventory', command: 'kplan verify --from-tag v2.28.1 --from 1.32.8' },
  ];
  static override flags = {
    ...askingFlags,
    ...nodesFlag,
    before: Flags.string({ helpValue: 'FILE', description: 'A snapshot from before the run, to compare with.' }),
    record: Flags.boolean({ description: 'Advance the record if the cluster passes.' }),
    wait: Flags.string({ helpValue: 'DURATION', description: 'Ask again for so long, such as 10m, while pods start.' }),
    ...historyFlags,
    ...formatFlags('terminal', 'markdown', 'json'),
  };

  async run(): Promise<void> {
    const [own, ansibleArgs] = splitArguments(this.argv);
    const { flags } = await this.parse(Verify, own);
    const format = chosenFormat(flags);
    const { askVerify, summaryRenderers, requestFromFlags, summarizeVerification } = await import('./asking.js');
    const result = await askVerify(await requestFromFlags(flags, ansibleArgs), flags);
    await answerAsGate(result, format, summaryRenderers(summarizeVerification, flags.verbose));
  }
}
