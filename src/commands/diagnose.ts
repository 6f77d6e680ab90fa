import { Args, Command, Flags } from '@oclif/core';
import { askingFlags } from './cluster/flags.js';
import { chosenFormat, formatFlags } from './flags.js';
import { answer, terminal } from './output.js';

export class Diagnose extends Command {
  static override summary = "Read a playbook's log: where it stopped, why, and how to go on.";
  static override description =
    'Changes nothing, and asks a cluster only with --live, --context or --kubeconfig. Exits 1 for a run that failed or has not finished.';
  static override examples = [
    { description: 'In the inventory repository', command: 'kplan diagnose upgrade.log --cluster prod' },
    { description: "With the nodes' present state", command: 'kplan diagnose upgrade.log --live' },
    { description: 'For a ticket', command: 'kplan diagnose upgrade.log.gz --format markdown' },
  ];
  static override args = {
    log: Args.string({ required: true, ignoreStdin: true, description: 'What ansible-playbook printed; - for stdin.' }),
  };
  static override flags = {
    ...askingFlags,
    live: Flags.boolean({ exclusive: ['snapshot'], description: 'Ask the cluster too, through kubectl.' }),
    ...formatFlags('terminal', 'markdown', 'json'),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Diagnose);
    const format = chosenFormat(flags);
    const { diagnoseFromFlags, diagnosisForMarkdown, diagnosisForTerminal } = await import('./diagnosing.js');
    const result = await diagnoseFromFlags(args.log, flags);
    await answer(
      result,
      format,
      {
        terminal: () => diagnosisForTerminal(result, terminal(), flags.verbose),
        markdown: () => diagnosisForMarkdown(result, flags.verbose),
      },
      Number(result.outcome !== 'finished'),
    );
  }
}
