import { Command, Flags } from '@oclif/core';
import { createTerminal } from '../render/terminal.js';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answer, printAside, terminal } from './output.js';

export class Apply extends Command {
  static override summary = "Write the edits of the plan's first run.";
  static override description =
    'Changes only the characters of each value, in all files or in none, and notes the run as pending in the record. On a pending run it adds what is missing and goes no further. It runs no playbook and no git command.';
  static override examples = [
    { description: 'See the diff first', command: 'kplan apply --cluster lab --dry-run' },
    { description: 'Go ahead of the clusters that share the pin', command: 'kplan apply --cluster lab --own-pin' },
    {
      description: 'Move the pin for all of them',
      command: 'kplan apply --cluster lab --all',
    },
    { description: 'A new cluster to replace it', command: 'kplan apply --cluster prod --rebuild prod2' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('terminal', 'json'),
    'dry-run': Flags.boolean({ description: 'Print the unified diff, and write nothing.' }),
    'own-pin': Flags.boolean({
      exclusive: ['all'],
      description: 'Leave a shared pin where it is, and give this cluster its own in kplan.yaml.',
    }),
    all: Flags.boolean({ description: 'Edit every cluster on a shared pin; with no --cluster, every cluster.' }),
    rebuild: Flags.string({
      helpValue: 'NAME',
      exclusive: ['all', 'own-pin'],
      description: "Write a new cluster at the target beside this one, and leave this one's files alone.",
    }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Apply);
    const format = chosenFormat(flags);
    if (flags.rebuild !== undefined)
      return (await import('./rebuilding.js')).applyRebuild(flags, flags.rebuild, format, flags['dry-run']);
    const { openWorkspace, hintsFor } = await import('./workspace.js');
    const { apply } = await import('../features/apply/apply.js');
    const { applyForTerminal, applyJson } = await import('../features/apply/render.js');
    const { diffForTerminal } = await import('../render/diff.js');
    const workspace = await openWorkspace(flags);
    const { repository } = workspace;
    // V8 lets garbage grow to four times what is in use, which for a large fleet is gigabytes.
    if (flags.all && repository.clusters().length > 100)
      process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=15');
    const everyCluster = flags.all && flags.cluster === undefined && flags.inventory === undefined;
    const cluster = everyCluster ? undefined : repository.select();
    const applied = await apply(workspace, { cluster, all: flags.all, ownPin: flags['own-pin'] }, flags['dry-run']);

    // The record now holds the start and the run, so the commands that follow need neither.
    const later = {
      ...flags,
      'from-tag': undefined,
      from: undefined,
      'to-tag': undefined,
      to: undefined,
      patch: false,
    };
    const hintsOf = (name: string): ReturnType<typeof hintsFor> =>
      hintsFor(name === cluster?.name ? later : { ...later, inventory: undefined, cluster: name });
    const page = { applied, verbose: flags.verbose, inGit: repository.inGit, hintsFor: hintsOf };
    const isDryRun = applied.outcome === 'dry-run';
    await answer(
      applied,
      format,
      {
        terminal: () => (isDryRun ? diffForTerminal(applied.diff, terminal()) : applyForTerminal(page, terminal())),
        json: applyJson,
      },
      Number(applied.outcome === 'blocked'),
    );
    if (isDryRun && format !== 'json') printAside(applyForTerminal(page, createTerminal(false)));
  }
}
