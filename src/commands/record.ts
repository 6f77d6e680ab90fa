import { Command } from '@oclif/core';
import { chosenFormat, clusterFlags, formatFlags, historyFlags, startFlags } from './flags.js';
import { answer, terminal } from './output.js';

export class RecordRun extends Command {
  static override summary = 'Note that the pending run is done.';
  static override description =
    'Does not ask the cluster; `kplan verify --record` does. With both --from-tag and --from, it sets the record to that state.';
  static override examples = [
    { description: 'After the playbook has finished', command: 'kplan record --cluster lab' },
    {
      description: 'Later, with its ticket',
      command: 'kplan record --cluster lab --at "yesterday 21:30" --note CHG-1042',
    },
    { description: 'Say what a cluster runs', command: 'kplan record --cluster prod --from-tag v2.27.1 --from 1.31.9' },
  ];
  static override flags = {
    ...clusterFlags,
    ...startFlags,
    ...historyFlags,

    ...formatFlags('terminal', 'json'),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(RecordRun);
    const format = chosenFormat(flags);
    const { openWorkspace } = await import('./workspace.js');
    const { recordCluster } = await import('../features/record/record.js');
    const { recordForTerminal } = await import('../features/record/render.js');
    const recorded = await recordCluster(await openWorkspace(flags), flags, new Date());
    await answer(recorded, format, { terminal: () => recordForTerminal(recorded, terminal()) });
  }
}
