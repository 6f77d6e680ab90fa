import { Command, Flags } from '@oclif/core';
import type { Summary } from '../render/summary.js';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answerAsGate, progress } from './output.js';

export class Rehearse extends Command {
  static override summary = "Evaluate the next run's playbook without nodes: will it stop, and what does it change?";
  static override description =
    'Needs Ansible and a clone of Kubespray. It runs no module and opens no connection. Exits 1 when a task is certain to fail, and 2 when that could not be told.';
  static override examples = [
    {
      description: 'The pending run, else the next',
      command: 'kplan rehearse --cluster prod --kubespray ../kubespray',
    },
    { description: 'For a change request', command: 'kplan rehearse --facts facts/ --format markdown' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('terminal', 'markdown', 'json'),
    ansible: Flags.string({ helpValue: 'DIR', description: 'The folder with ansible-playbook. Defaults to PATH.' }),
    'no-diff': Flags.boolean({ description: 'Do not rehearse the present state, and show no changes.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Rehearse);
    const format = chosenFormat(flags);
    const { openWorkspace } = await import('./workspace.js');
    const { rehearse } = await import('../features/rehearse/rehearse.js');
    const { summaryRenderers } = await import('./summaries.js');
    const { summariseRehearsal } = await import('../features/rehearse/render.js');
    const { ansible, verbose } = flags;
    const result = await rehearse(await openWorkspace(flags), {
      ansible,
      diff: !flags['no-diff'],
      progress,
    });
    const summary = (): Summary => summariseRehearsal(result, verbose, !verbose && format !== 'markdown');
    await answerAsGate(result, format, summaryRenderers(summary, verbose));
  }
}
