import { Command, Flags } from '@oclif/core';
import { connectionFlags } from './cluster/flags.js';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answer, statusOf } from './output.js';

export class ShowStatus extends Command {
  static override summary = 'Show the fleet at a glance.';
  static override description =
    'One row for each cluster: what it runs, what is pending, the runs left, blockers, end of life and its last run. Exits 1 on a blocker.';
  static override examples = [
    { description: 'From the files and the record', command: 'kplan status' },
    { description: 'Every recorded run, for an audit', command: 'kplan status --history --format markdown' },
    { description: 'Ask the clusters too, and show drift', command: 'kplan status --live' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('terminal', 'markdown', 'json', 'prometheus'),
    history: Flags.boolean({ description: 'List the recorded runs.' }),
    live: Flags.boolean({
      exclusive: ['snapshot'],
      description: "Ask each cluster's context what it runs. --kubeconfig implies it.",
    }),
    kubeconfig: connectionFlags.kubeconfig,
    timeout: Flags.integer({
      min: 1,
      max: 86_400,
      default: 10,
      helpValue: 'SECONDS',
      description: 'For each request of --live.',
    }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ShowStatus);
    const format = chosenFormat(flags);
    const { openWorkspace } = await import('./workspace.js');
    const { readStatus } = await import('../features/status/status.js');
    const render = await import('../features/status/render.js');
    const connection =
      flags.live || flags.kubeconfig ? { kubeconfig: flags.kubeconfig, timeoutSeconds: flags.timeout } : undefined;
    const status = await readStatus(
      await openWorkspace(flags),
      (flags.cluster ?? flags.inventory) !== undefined,
      connection,
    );
    const { summaryRenderers } = await import('./summaries.js');
    const summary = summaryRenderers(() => render.summariseStatus(status, flags.history), flags.verbose);
    await answer(status, format, { ...summary, prometheus: render.statusForPrometheus }, statusOf(status));
  }
}
