import { Command, Flags } from '@oclif/core';
import { createTerminal } from '../render/terminal.js';
import { chosenFormat, clusterFlags, findingFlags, formatFlags, startFlags } from './flags.js';
import { answer, printAside, statusOf, terminal } from './output.js';

export class LintInventory extends Command {
  static override summary = 'Find what is misspelt, dead, stale or of the wrong type in the inventory.';
  static override description =
    'Judges every cluster, or the one that is named, at its own release. Exits 1 on a blocker.';
  static override examples = [
    { description: 'Every cluster', command: 'kplan lint' },
    { description: 'See what can go without changing a node', command: 'kplan lint --cluster prod --fix --dry-run' },
  ];
  static override flags = {
    ...clusterFlags,
    ...startFlags,
    ...findingFlags,
    ...formatFlags('terminal', 'markdown', 'github', 'json'),
    fix: Flags.boolean({ description: 'Remove the lines without which no node changes.' }),
    'dry-run': Flags.boolean({ description: 'Print the diff of --fix, and write nothing.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(LintInventory);
    const format = chosenFormat(flags) ?? 'terminal';
    const { openWorkspace } = await import('./workspace.js');
    const { lint } = await import('../features/lint/lint.js');
    const { lintForGithub, summariseLint } = await import('../features/lint/render.js');
    const { summaryRenderers } = await import('./summaries.js');
    const { summaryForTerminal } = await import('../render/summary.js');
    const { diffForTerminal } = await import('../render/diff.js');
    const { cluster, inventory, from, 'from-tag': fromTag, fix, 'dry-run': isDryRun, verbose } = flags;
    const isOne = (cluster ?? inventory ?? from ?? fromTag) !== undefined;
    const result = await lint(await openWorkspace(flags), isOne, isDryRun ? 'dry-run' : fix ? 'write' : undefined);
    const renderers = {
      ...summaryRenderers(() => summariseLint(result, verbose), verbose),
      github: () => lintForGithub(result, verbose),
    };
    if (!isDryRun || format !== 'terminal') return answer(result, format, renderers, statusOf(result));
    // As with `apply`, the standard output is then the diff alone.
    await answer(
      result,
      format,
      { terminal: () => diffForTerminal(result.fixed?.diff ?? '', terminal()) },
      statusOf(result),
    );
    printAside(summaryForTerminal(summariseLint(result, verbose), createTerminal(false), verbose));
  }
}
