import { Command, Flags } from '@oclif/core';
import type { Ask } from '../features/init/questions.js';
import type { Initialised } from '../features/init/init.js';
import { chosenFormat, clusterFlags, formatFlags, startFlags } from './flags.js';
import { answer, secrets, terminal } from './output.js';

export class Init extends Command {
  static override summary = 'Write kplan.yaml and the record from what is discovered.';
  static override description =
    'Says what it assumed. On a terminal it asks about what is ambiguous; otherwise it takes flags. It never overwrites kplan.yaml or an entry of the record.';
  static override examples = [
    { description: 'See both files first', command: 'kplan init --dry-run' },
    { description: 'Where nothing names the Kubespray release', command: 'kplan init --from-tag v2.28.1' },
    { description: 'An inventory that is not found', command: 'kplan init -i ops/hosts.ini --cluster prod' },
  ];
  static override flags = {
    ...clusterFlags,
    ...startFlags,
    ...formatFlags('terminal', 'json'),
    'dry-run': Flags.boolean({ description: 'Print the files, and write nothing.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Init);
    const format = chosenFormat(flags);
    const { openWorkspace } = await import('./workspace.js');
    const { initialise } = await import('../features/init/init.js');
    const { withTerminal } = await import('../features/init/questions.js');
    const { initForTerminal } = await import('../features/init/render.js');
    const workspace = await openWorkspace(flags);
    const namesCluster = (flags.cluster ?? flags.inventory) !== undefined;
    const work = (ask?: Ask): Promise<Initialised> =>
      initialise(workspace, { dryRun: flags['dry-run'], namesCluster, ask });
    const result = await (process.stdin.isTTY && process.stderr.isTTY && format !== 'json'
      ? withTerminal(secrets(), work)
      : work());
    const kubespray = flags.kubespray === undefined ? [] : ['--kubespray', flags.kubespray];
    await answer(result, format, { terminal: () => initForTerminal(result, terminal(), kubespray) });
  }
}
