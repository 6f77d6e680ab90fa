import { Command, Flags } from '@oclif/core';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answer, statusOf, terminal } from './output.js';

export class Path extends Command {
  static override summary = 'Plan an upgrade: the runs, component diffs, edits and findings.';
  static override description = 'Reads files only, and changes nothing. Exits 1 when a run has a blocker.';
  static override examples = [
    { description: 'To the newest release, from what the repository says', command: 'kplan path' },
    { description: 'One cluster, to a Kubernetes minor', command: 'kplan path --cluster prod --to 1.33' },
    { description: 'Where nothing names the release', command: 'kplan path -i inventory/prod --from-tag v2.27.1' },
    { description: 'Upgrade it, or replace it?', command: 'kplan path --cluster prod --rebuild' },
    { description: 'With no inventory', command: 'kplan path --from-tag v2.28.0 --from 1.31.3' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('terminal', 'markdown', 'json'),
    rebuild: Flags.boolean({
      description: 'Set a new cluster at the target beside the runs in place, and recommend one.',
    }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Path);
    const format = chosenFormat(flags);
    if (flags.rebuild) return (await import('./rebuilding.js')).compareRebuild(flags, format);
    const { openWorkspace, planForTerminal, planForMarkdown, planJson, reportOf, hintsFor } =
      await import('./planning.js');
    const workspace = await openWorkspace(flags);
    const { plan } = await workspace.plan(workspace.selectOrNone());
    const page = { plan, today: workspace.options.waivers.today, verbose: flags.verbose, hints: hintsFor(flags) };
    await answer(
      plan,
      format,
      {
        terminal: () => planForTerminal(page, terminal()),
        markdown: () => planForMarkdown(page),
        json: planJson,
      },
      statusOf(reportOf(plan)),
    );
  }
}
