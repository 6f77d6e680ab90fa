import { Command, Flags } from '@oclif/core';
import { jsonFlag } from '../flags.js';
import { answer, note, print } from '../output.js';
import { askingFlags, nodesFlag, splitArguments } from './flags.js';

export class TakeSnapshot extends Command {
  static override summary = 'Save what preflight and verify need to know of a cluster.';
  static override description =
    'Only reads, through kubectl. The file holds no Secret data, environment values or tokens.';
  static override examples = [
    { description: 'Before a run', command: 'kplan snapshot --cluster prod --output before.json' },
    {
      description: 'With what only the hosts know',
      command: 'kplan snapshot --nodes --output before.json -- --user ops',
    },
    {
      description: "Strip kubectl's output down to a snapshot",
      command: 'kplan snapshot --snapshot cluster.json -o safe.json.gz',
    },
  ];
  static override flags = {
    ...askingFlags,
    ...nodesFlag,
    output: Flags.string({
      char: 'o',
      helpValue: 'FILE',
      description: 'Defaults to stdout. A name in .gz is gzipped.',
    }),
    format: Flags.option({ options: ['playbook'] as const })({
      description: 'Print the playbook of --nodes, and ask nothing.',
    }),
    ...jsonFlag,
  };

  async run(): Promise<void> {
    const [own, ansibleArgs] = splitArguments(this.argv);
    const { flags } = await this.parse(TakeSnapshot, own);
    const { describeTaken, readPlaybook, requestFromFlags, saveSnapshot, takeSnapshot } = await import('./asking.js');
    if (flags.format === 'playbook') return print(readPlaybook('nodes.yml'));
    const [taken, text] = await takeSnapshot(await requestFromFlags(flags, ansibleArgs));
    const file = flags.output === '-' ? undefined : flags.output;
    if (file === undefined) print(text);
    else saveSnapshot(file, text);
    if (flags.json && file !== undefined) await answer({ file, ...taken }, 'json', {});
    else for (const line of describeTaken(taken, file)) note(line);
  }
}
